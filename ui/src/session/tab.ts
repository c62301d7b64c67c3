// Ties the app to its browser tab. The address follows what is on show, and a change of address opens what it names.
import { effect, untracked } from "@preact/signals";
import * as v from "valibot";
import { reasonOf } from "../sources/engine";
import type { App } from "./app";
import { newId } from "./my-runs/record";
import { takeOver } from "./my-runs/takeover";
import { keepPlace, type Place, recallPlace } from "./places";
import { forget, keep, recall } from "./storage";
import type { Visit } from "./visit";

/** Counts the changes of address, so that a slow opening can tell that another has come after it. */
let navigations = 0;

export async function attach(app: App): Promise<void> {
  followLayout(app);
  await app.start();
  const problem = await takeOverTab(app);
  followVisits(app);
  addEventListener("popstate", () => void openAddress(app));
  addEventListener("click", stayIfCurrent);
  const save = (): void => {
    const visit = app.visit.value;
    visit?.save();
    if (visit) keepPlace(visit.key, { ...visit.place, editing: app.dialog.value === "editor" });
  };
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save);
  addEventListener("beforeunload", (event) => {
    if (app.myRuns.atRisk) event.preventDefault();
  });
  await openFirst(app);
  if (problem) app.notice.value = { text: `This tab’s last run cannot be opened: ${problem}.`, bad: true };
}

/** Keeps the choice of layout in the address's query, where a change of fragment leaves it alone. */
function followLayout(app: App): void {
  const isInAddress = (): boolean => new URLSearchParams(location.search).get("layout") === "console";
  const read = (): void => {
    app.wantsConsole.value = isInAddress();
  };
  read();
  addEventListener("popstate", read);
  effect(() => {
    if (app.wantsConsole.value === isInAddress()) return;
    const url = new URL(location.href);
    if (app.wantsConsole.value) url.searchParams.set("layout", "console");
    else url.searchParams.delete("layout");
    history.replaceState(history.state, "", url);
  });
}

/** A link to what is already on show would open it afresh, and lose the reader's place. */
function stayIfCurrent(event: MouseEvent): void {
  const opensTab = event.ctrlKey || event.metaKey || event.shiftKey;
  const link = event.target instanceof Element && event.target.closest("a[aria-current]:not([aria-current=false])");
  if (link && !opensTab && link.getAttribute("href") === location.hash) event.preventDefault();
}

function fragment(): string {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

function urlOf(address: string): string {
  return location.pathname + location.search + (address && `#${address}`);
}

/** The key of the visit that the history's present entry is for. An entry that the browser has just made has none. */
function entryKey(): string | undefined {
  const state: unknown = history.state;
  return v.is(v.object({ key: v.string() }), state) ? state.key : undefined;
}

function setEntry({ key, address }: Pick<Visit, "key" | "address">): void {
  history.replaceState({ key }, "", urlOf(address));
}

/** Gives what the page opens by itself an entry of the history, and keeps that entry's address true. */
function followVisits(app: App): void {
  let last: Visit | undefined;
  effect(() => {
    const visit = app.visit.value;
    if (!visit) return;
    const { key, address } = visit;
    const earlier = last;
    const isNew = visit !== earlier;
    last = visit;
    if (isNew && earlier) untracked(() => keepPlace(earlier.key, earlier.place));
    if (key === entryKey() || (isNew && address === fragment())) setEntry(visit);
    else if (isNew) history.pushState({ key }, "", urlOf(address));
  });
}

/** Opens what the address names, at the place where the reader left it. */
async function openAddress(app: App): Promise<Place | undefined> {
  const navigation = ++navigations;
  const key = entryKey() ?? newId();
  history.replaceState({ key }, "");
  const place = recallPlace(key, fragment());
  await app.open(fragment(), { key, place });
  // If that failed or was cancelled, something else is still on show.
  const visit = app.visit.value;
  if (visit && navigation === navigations && entryKey() === key) setEntry(visit);
  return place;
}

/** A replay can crash the tab. The mark that it sets outlives only a crash, which the next reload must not repeat. */
async function openFirst(app: App): Promise<void> {
  const unmark = (): void => forget("sessionStorage", "replaying");
  const address = fragment();
  if (recall("sessionStorage", "replaying")) {
    unmark();
    history.replaceState(null, "", urlOf(""));
    await openAddress(app);
    app.notice.value = {
      text: "This tab crashed while it was replaying your run, so the run has not been opened. Nothing is lost.",
      bad: true,
      action: { label: "Try it again", run: () => void app.open(address) },
    };
    return;
  }
  addEventListener("pagehide", unmark);
  const stopMarking = effect(() => {
    if (app.arriving.value) keep("sessionStorage", "replaying", true);
  });
  const place = await openAddress(app);
  stopMarking();
  removeEventListener("pagehide", unmark);
  unmark();
  if (place?.editing) app.dialog.value = "editor";
}

/** Takes over what a tab of the first release holds. It returns the reason if some of that cannot be read. */
async function takeOverTab(app: App): Promise<string | undefined> {
  try {
    const earlier = await takeOver(app.myRuns, app.library);
    if (earlier?.fragment !== fragment()) return undefined;
    const key = newId();
    keepPlace(key, earlier.place);
    setEntry({ key, address: earlier.place.address });
    return undefined;
  } catch (error) {
    return reasonOf(error);
  }
}
