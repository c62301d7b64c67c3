import { signal } from "@preact/signals";
import { mostTerminals } from "../generated/protocol";
import { type Action, idleTerminal, type Key, type TerminalState } from "../sources/source";
import type { TerminalStanding } from "../state/terminals";
import type { Playhead } from "./playhead";

export const terminalNumbers = Array.from({ length: mostTerminals }, (_, index) => index + 1);

/** A terminal as it is at the cursor. */
export type TerminalTab = TerminalState & TerminalStanding & { number: number };

/**
 * The terminals that have a tab, and the reader's choice among them. A new tab is no input to the run: the engine
 * opens its terminal when something is typed there.
 */
export class TerminalTabs {
  /** The tabs that the reader has chosen, the latest first. */
  readonly recent = signal([1]);
  /** They stand side by side where there is room. */
  readonly sideBySide = signal(true);
  /** The terminal whose prompt is to take the focus. */
  readonly wantsFocus = signal<number | undefined>(undefined);
  /** The cursor's time when each terminal was last drawn. */
  readonly seenAt = new Map<number, number>();

  constructor(
    private readonly playhead: Playhead,
    private readonly input: (action: Action) => Promise<void>,
  ) {}

  get chosen(): number {
    return this.recent.value[0] ?? 1;
  }

  /** The terminals that the reader has chosen or the run has opened, in order. */
  get all(): TerminalTab[] {
    return terminalNumbers
      .map((number) => this.get(number))
      .filter(({ number, isOpen }) => isOpen || this.recent.value.includes(number));
  }

  /** The number of the next new terminal, unless there is no room for one. */
  get unused(): number | undefined {
    if (!this.playhead.source.capabilities.hasTerminals) return undefined;
    const { all } = this;
    return terminalNumbers.find((number) => !all.some((tab) => tab.number === number));
  }

  get(number: number): TerminalTab {
    const { history, time } = this.playhead.scene.value;
    const standing = history.terminals.standingAt(number, time);
    const first = this.playhead.terminal.value;
    if (number === 1) return { ...standing, ...first, number };
    const extra = first.extras?.find(({ terminal }) => terminal === number);
    const busy = standing.command !== undefined;
    return { ...idleTerminal, ...standing, busy, ...extra, number, isOpen: standing.isOpen || extra !== undefined };
  }

  /** A terminal for what is typed into a busy one: an idle one on the operator's machine, or else a new one. */
  get spare(): number | undefined {
    return this.all.find(({ busy, unfinished, host }) => !busy && !unfinished && !host)?.number ?? this.unused;
  }

  /** Brings a terminal to the front, and gives it a tab if it has none. */
  choose(number: number, withFocus = false): void {
    if (number !== this.chosen) this.recent.value = [...new Set([number, ...this.recent.value])];
    if (withFocus) this.wantsFocus.value = number;
  }

  /** The first terminal's inputs have no number, as in runs from before there were others. */
  press(number: number, key: Key): Promise<void> {
    return this.input(number === 1 ? key : { ...key, terminal: number });
  }

  /** Closes any terminal but the first. */
  async close(number: number): Promise<void> {
    if (number === 1) return;
    this.recent.value = this.recent.value.filter((other) => other !== number);
    if (this.get(number).isOpen) await this.input({ op: "hangUp", terminal: number });
  }
}
