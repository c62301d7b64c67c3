import type { App } from "../session/app";
import { Comparison } from "../session/comparison";
import { present, presenting } from "../session/preferences";
import { isTextField } from "./files";
import { showFirstViolation } from "./timeline/violation";

interface Shortcut {
  keys: string[];
  /** Further keys in presenter mode, which are those that clickers send. */
  clicker?: string[];
  does: string;
  run: (app: App, key: string) => void;
}

export const shortcuts: Shortcut[] = [
  { keys: ["n"], clicker: ["PageDown", "ArrowRight"], does: "Next step", run: (app) => turn(app, 1) },
  { keys: ["b"], clicker: ["PageUp", "ArrowLeft"], does: "Step before", run: (app) => turn(app, -1) },
  { keys: ["1", "2", "3", "4"], does: "Answer a question", run: answer },
  {
    keys: ["k"],
    does: "Play or pause",
    run: ({ stage }) => stage?.player.setPlaying(!stage.player.playing.value),
  },
  { keys: ["l"], does: "Next event", run: ({ stage }) => void stage?.player.stepForward() },
  { keys: ["j"], does: "Event before", run: ({ stage }) => void stage?.player.stepBack() },
  { keys: ["v"], does: "First violation", run: ({ stage }) => stage && void showFirstViolation(stage.player) },
  { keys: ["t"], does: "Type in the terminal", run: focusTerminal },
  { keys: ["g"], does: "Gallery", run: (app) => (app.dialog.value = "gallery") },
  { keys: ["p"], clicker: ["Escape"], does: "Presenter mode on or off", run: () => present(!presenting.value) },
  { keys: ["?"], does: "This list", run: (app) => (app.dialog.value = "keys") },
];

export function listenForKeys(app: App): void {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || app.dialog.value) return;
    // A clicker must work wherever the focus was left.
    const isTaken = isTextField(target) || (target instanceof Element && target.closest("select, [popover]"));
    if (isTaken && !key.startsWith("Page")) return;
    const match = shortcuts.find(
      ({ keys, clicker }) => keys.includes(key) || (presenting.value && clicker?.includes(key)),
    );
    if (!match) return;
    event.preventDefault();
    match.run(app, key);
  });
}

/** With no story to turn, a clicker steps through events. */
function turn(app: App, by: 1 | -1): void {
  const shown = app.shown.value;
  if (shown instanceof Comparison) void shown.goTo(shown.current.value + by);
  else if (shown?.reading?.last) void shown.reading.turn(by);
  else void (by > 0 ? shown?.player.stepForward() : shown?.player.stepBack());
}

function answer({ stage }: App, key: string): void {
  const reading = stage?.reading;
  const choice = Number(key) - 1;
  if (reading?.asking.value && reading.steps[reading.current.value]?.question?.options[choice]) {
    void reading.answer(choice);
  }
}

function focusTerminal({ stage }: App): void {
  stage?.show("terminal");
  requestAnimationFrame(() => document.querySelector<HTMLElement>(".prompt textarea")?.focus());
}
