// What the player and the views need of anything that yields a trace: the engine, a recording or a socket.
import type { ReadonlySignal } from "@preact/signals";
import type { EngineResponse } from "../generated/protocol";
import type { History } from "../state/history";
import type { Outline } from "../state/outline";
import type { World } from "../state/world";

/** What a source can do and show. Views ask for these, and never for the source's class. */
export interface Capabilities {
  /** It has a terminal. Unless it is real, it takes faults too. */
  takesInput: boolean;
  /** More terminals can be opened beside the first. */
  hasTerminals: boolean;
  /** It can be replayed from its inputs, so the page runs its clock, and acting in the past starts a branch. */
  canBranch: boolean;
  /** Its trace has the messages, links and timers of members, and the requests of clients. */
  hasMessages: boolean;
  /** Its trace has the entries of each log, and not only how far each member has got. */
  hasEntries: boolean;
  /** It comes from a real cluster. Its worlds are `Observed`, and what is typed into it is never stored. */
  isReal: boolean;
}

/** What was typed or pasted before Enter. */
interface Typed {
  op: "type";
  text: string;
  terminal?: number;
  /** The lines, from 0, that are passwords. Only a prompt for one may read them. */
  hidden?: number[];
  /** It has been stored, so its passwords are no secrets. */
  standIns?: boolean;
}

/** What can be done to any terminal. The first has no number. */
export type Key = Typed | { op: "interrupt" | "endInput"; terminal?: number };

/** Something given to a source from outside. */
export type Action =
  | Key
  | { op: "hangUp"; terminal: number }
  | { op: "submit" | "act"; text: string }
  /** The commands of a script are passed over once one of them has run `exit`. */
  | { op: "step"; step: number; commands: string[]; script?: boolean; copied?: string[] }
  /** What real programs did, in the lines of `sim inputs`. Raw ones have their secrets, and are never stored. */
  | { op: "program"; lines: string; isRaw?: boolean };

/** An action and when it was given. A run's inputs are all that it takes to make that run again. */
export type Input = Action & { t: number };

/** The state of the first terminal, with that of any other which is doing something. */
export type TerminalState = Pick<
  EngineResponse,
  "busy" | "waiting" | "reading" | "secret" | "unfinished" | "queued" | "extras"
>;

/** How many terminals are running a command. */
export function countBusy({ busy, extras = [] }: TerminalState): number {
  return Number(busy) + extras.filter((extra) => extra.busy).length;
}

export const idleTerminal: TerminalState = { busy: false, waiting: false, unfinished: "", queued: "" };

/** How things stand with the server behind a source. */
export interface Remote {
  connected: boolean;
  allowsWrites: boolean;
  /** Sentences that say what the server cannot see. */
  unseen: readonly string[];
}

/** A trace that may still be growing. Times are in microseconds. */
export interface TraceSource {
  readonly capabilities: Capabilities;
  /** A source that forgets its oldest part replaces its history and its outline. */
  readonly history: History;
  readonly outline: Outline;
  /** The earliest time that the source still holds. */
  readonly start: number;
  readonly end: number;
  /** This number goes up whenever the history gains anything but heartbeats and timers. */
  readonly changes: number;
  /** The state of the terminal at `end`. */
  readonly terminal: TerminalState;
  /** The inputs that a replay would need, passwords and all. The array is replaced, and never changed. */
  readonly inputs: readonly Input[];
  /** It is set if the trace arrives from a server. */
  readonly remote?: ReadonlySignal<Remote>;

  /** The world at a time. It may be the world that was returned last, changed in place. */
  worldAt(time: number): Promise<World>;
  /** Gives an action at `end`. It rejects with the reason if the action could not be given. */
  give(action: Action): Promise<void>;
  /** Formats a time as the time of day. Only a source on the real clock has this. */
  timeOfDay?(time: number): string;
  close(): void;
}
