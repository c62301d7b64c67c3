// Where text goes that is pasted outside the terminal or before there is one, and where a report or a log goes.
import { batch, effect, untracked } from "@preact/signals";
import type { App } from "../session/app";
import { nameFor } from "../session/files";
import { isReport, pastedName } from "../session/pasted";
import { hasRealMark } from "../session/real";
import { isServerLog } from "../session/server-log";
import { filesOf, openFiles, pastedLog } from "./files";
import { isTextField } from "./keys";
import { forPrompt } from "./terminal/prompt";

/** The text inside a code fence, if that is all there is. */
function unfenced(text: string): string {
  const inside = /^```.*\r?\n([\s\S]*)```$/.exec(text.trim())?.[1];
  return inside === undefined || inside.includes("```") ? text : inside;
}

/** A story, a saved run, or commands that make their own cluster. Other commands are meant for the cluster on show. */
function isScenario(text: string): boolean {
  return (
    nameFor(text).endsWith(".md") || hasRealMark(text) || /^# Raftarium scenario|\bsim (cluster|seed)\b/m.test(text)
  );
}

function acceptText(app: App, text: string, entered: boolean): void {
  const workspace = app.drawn;
  const commands = unfenced(text);
  if (app.inspection.value || isServerLog(commands)) {
    void openFiles(app, [pastedLog(commands)]);
    return;
  }
  if (!workspace || isScenario(commands) || isReport(commands)) {
    void app.openFile(pastedName(text), new Blob([text]));
    return;
  }
  batch(() => {
    workspace.views.show("terminal");
    forPrompt.value = { text: commands, entered };
  });
}

/** A field keeps what is pasted into it, but a bug report or a server's log is nothing to enter at an empty prompt. */
function staysInField(app: App, field: EventTarget | null, text: string): boolean {
  const isEmptyPrompt = field instanceof HTMLTextAreaElement && field.matches(".prompt *") && field.value === "";
  const isReading = app.drawn?.player.terminal.value.waiting;
  const isForPage = (): boolean => isServerLog(unfenced(text)) || isReport(unfenced(text));
  return isTextField(field) && (!isEmptyPrompt || isReading || !isForPage());
}

export function acceptPastes(app: App): void {
  // The HTML has a field with the focus, which takes input from before any script has run until a run is on show.
  const early = document.querySelector<HTMLTextAreaElement>("#early-input");
  effect(() => {
    const isReady = app.visit.value !== undefined;
    if (!isReady || !early?.isConnected) return;
    early.remove();
    const text = early.value;
    // A lone word in a story was meant for its keys, and a real cluster is never given what was typed blind.
    const isWanted = app.workspace?.reading ? /\S\s+\S/.test(text) : text.trim() !== "" && !app.bridged.value;
    if (isWanted) untracked(() => acceptText(app, text, text.endsWith("\n")));
  });
  addEventListener("paste", (event) => {
    const files = filesOf(event.clipboardData?.files);
    const text = event.clipboardData?.getData("text") ?? "";
    if (app.dialog.value || app.bridged.value) return;
    if (files.length === 0 && (!text.trim() || staysInField(app, event.target, text))) return;
    event.preventDefault();
    if (files.length > 0) void openFiles(app, files);
    else if (early?.isConnected) {
      early.value += text;
      early.focus();
    } else acceptText(app, text, false);
  });
}
