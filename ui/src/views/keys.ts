import type { Workspace } from "../session/workspace";
import { showFirstViolation } from "./timeline/violation";

export interface Shortcut<Target> {
  keys: string[];
  /** Further keys in presenter mode, which are those that clickers send. */
  clicker?: string[];
  does: string;
  run: (target: Target, event: KeyboardEvent) => unknown;
}

/** The keys that act on one run, in the page and in a player. */
export const workspaceKeys: Shortcut<Workspace>[] = [
  { keys: ["n"], clicker: ["PageDown", "ArrowRight"], does: "Next step", run: (workspace) => turn(workspace, 1) },
  { keys: ["b"], clicker: ["PageUp", "ArrowLeft"], does: "Step before", run: (workspace) => turn(workspace, -1) },
  { keys: ["1", "2", "3", "4"], does: "Answer a question", run: answer },
  { keys: ["k"], does: "Play or pause", run: ({ player }) => player.setPlaying(!player.playing.value) },
  { keys: ["l"], does: "Next event", run: ({ player }) => player.stepForward() },
  { keys: ["j"], does: "Event before", run: ({ player }) => player.stepBack() },
  { keys: ["v"], does: "First violation", run: ({ player }) => showFirstViolation(player) },
  { keys: ["t"], does: "Type in the terminal", run: focusTerminal },
];

export function isTextField(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest("textarea, input:not([type=range]), [contenteditable]") !== null;
}

/** Runs the shortcut that a key stands for, unless something else has a use for the key. */
export function pressKey<Target>(event: KeyboardEvent, among: Shortcut<Target>[], on: Target, clicking = false): void {
  const { key, target } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  // Escape is for closing an open menu, even while the focus is still on the button that opened it.
  if (key === "Escape" && (target as Element).ownerDocument?.querySelector(":popover-open")) return;
  // A clicker must work wherever the focus was left.
  const isTaken = isTextField(target) || (target instanceof Element && target.closest("select, [popover]"));
  if (isTaken && !key.startsWith("Page")) return;
  const match = among.find(({ keys, clicker }) => keys.includes(key) || (clicking && clicker?.includes(key)));
  if (!match) return;
  event.preventDefault();
  match.run(on, event);
}

/** Next or Back. With no story to turn, it steps by event. */
function turn({ player, reading }: Workspace, by: 1 | -1): Promise<void> {
  if (reading?.last) return reading.turn(by);
  return by > 0 ? player.stepForward() : player.stepBack();
}

function answer({ reading }: Workspace, { key }: KeyboardEvent): void {
  const choice = Number(key) - 1;
  if (reading?.asking.value && reading.steps[reading.current.value]?.question?.options[choice]) {
    void reading.answer(choice);
  }
}

function focusTerminal(workspace: Workspace, { target }: KeyboardEvent): void {
  const root = (target as Node).getRootNode() as ParentNode;
  workspace.views.show("terminal");
  requestAnimationFrame(() => root.querySelector<HTMLElement>(".screen[data-chosen=true] textarea")?.focus());
}
