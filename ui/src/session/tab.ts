// Ties the app to its browser tab: the URL's fragment, and what is kept across a reload.
import { effect, untracked } from "@preact/signals";
import * as v from "valibot";
import { reasonOf } from "../sources/engine";
import type { App } from "./app";
import { Comparison } from "./comparison";
import { readSaved, refuseNewer, type Saved } from "./saved";
import { keep, recall } from "./storage";

const keptShape = v.object({
  fragment: v.string(),
  stage: v.optional(v.unknown()),
  aside: v.optional(v.unknown()),
  row: v.optional(v.number(), 0),
  editing: v.optional(v.boolean(), false),
});

function fragment(): string {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

/** Opens a fragment, even if it is the present one. */
export function go(app: App, name: string): void {
  if (fragment() === name) void app.open(name);
  else location.hash = name;
}

/** Changes the fragment without opening it. */
export function setFragment(name: string): void {
  history.replaceState(history.state, "", location.pathname + location.search + (name && `#${name}`));
}

export async function attach(app: App): Promise<void> {
  await app.start();
  // An entry of the history that has been marked is one that Back or Forward has returned to.
  const mark = (): void => history.replaceState("seen", "");
  mark();
  addEventListener("hashchange", () => {
    void app.open(fragment(), history.state === "seen");
    mark();
  });
  // A link to the present fragment fires no event, though a file or a sandbox may be on show under it.
  addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
    const link = target instanceof Element && !(ctrlKey || metaKey || shiftKey) && target.closest("a[href^='#']");
    if (link && link.getAttribute("href") === (location.hash || "#") && !link.ariaCurrent) void app.open(fragment());
  });
  await resume(app);
  if (!app.shown.value && !app.arriving.value && !app.bridged.value) await app.open(fragment());
  try {
    refuseNewer((recall("sessionStorage", "tab") as { stage?: { format?: unknown } } | undefined)?.stage?.format);
  } catch (error) {
    // Nothing is stored over it, so a newer release can still open it.
    app.notice.value = {
      text: `This tab’s last run cannot be opened: ${reasonOf(error)}. Work here is not kept across a reload.`,
      bad: true,
    };
    return;
  }

  let warned = false;
  const save = (): void => {
    const shown = app.shown.value;
    const kept = {
      fragment: fragment(),
      stage: app.stage?.save(),
      row: shown instanceof Comparison ? shown.current.value : undefined,
      editing: app.dialog.value === "editor",
    };
    if (keep("sessionStorage", "tab", { ...kept, aside: app.aside }) || keep("sessionStorage", "tab", kept)) return;
    if (warned || !app.stage?.isChanged) return;
    warned = true;
    app.notice.value = { text: "The browser will not store this run, so a reload would lose it. Save it first." };
  };
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save);
  // A tab that crashes gets neither event.
  effect(() => {
    if (app.stage?.player.inputs.value) untracked(save);
  });
}

const unmark = (): boolean => keep("sessionStorage", "replaying", undefined);

/** After a reload, goes back to where the reader was. */
async function resume(app: App): Promise<void> {
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const crashed = recall("sessionStorage", "replaying");
  unmark();
  const { success, output: kept } = v.safeParse(keptShape, recall("sessionStorage", "tab"));
  if (!success) return;
  const [stage, aside] = [readIfAny(kept.stage), readIfAny(kept.aside)];
  app.aside = aside;
  if (visit?.type === "navigate" || kept.fragment !== fragment()) return;
  if (stage && crashed) {
    app.aside = stage;
    setFragment("");
    await app.open("");
    app.notice.value = {
      text: "This tab crashed while it was replaying your run, so the run has been put aside.",
      bad: true,
      action: { label: "Try it again", run: () => void app.restore(stage) },
    };
  } else if (stage) {
    // The mark outlives only a crash, which the next reload must not repeat.
    keep("sessionStorage", "replaying", true);
    addEventListener("pagehide", unmark);
    await app.restore(stage).catch(() => undefined);
    unmark();
    // The replay was cancelled. The run is still to be had.
    if (!app.shown.value) app.aside = stage;
  } else await app.open(fragment());
  if (app.shown.value instanceof Comparison) await app.shown.value.goTo(kept.row);
  if (kept.editing) app.dialog.value = "editor";
}

function readIfAny(data: unknown): Saved | undefined {
  try {
    return readSaved(data);
  } catch {
    return undefined;
  }
}
