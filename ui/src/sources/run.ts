import type { EngineRequest, EngineResponse } from "../generated/protocol";
import { History } from "../state/history";
import { Outline } from "../state/outline";
import type { Engine } from "./engine";
import { Playback, Reel } from "./playback";
import { Tape } from "./tape";

/** Something given to a run from outside. */
export type Action =
  | { op: "type" | "submit" | "act"; text: string }
  | { op: "interrupt" | "endInput" }
  | { op: "step"; step: number; commands: string[] };

/** An action and when it was given. A run's inputs are all that it takes to make that run again. */
export type Input = Action & { t: number };

export type TerminalState = Pick<EngineResponse, "busy" | "waiting" | "unfinished" | "queued">;
export const idleTerminal: TerminalState = { busy: false, waiting: false, unfinished: "", queued: "" };

/** How far one request moves the clock at full speed. Others get their turn in between. */
export const longestStride = 2_000_000;

let runsOpened = 0;

/** One run in the engine, with all that it has been given and all that it has reported. */
export class Run {
  readonly tape = new Tape();
  readonly history = new History();
  readonly outline = new Outline();
  inputs: readonly Input[] = [];
  terminal = idleTerminal;
  /** The engine's time, or that of its last event if the tape has put that a little later. */
  end = 0;
  private readonly id = ++runsOpened;
  private closed = false;

  /** Set if it is played from a recording. It can then be given only what was recorded. */
  readonly playback?: Playback;
  private readonly engine: Engine;

  constructor(source: Engine | Reel, untraced = false) {
    this.playback = source instanceof Reel ? new Playback(source) : undefined;
    this.engine = this.playback?.ask ?? (source as Engine);
    // If this fails, so does the next request, which reports it.
    this.ask({ op: "new", untraced }).catch(() => undefined);
  }

  close(): void {
    if (!this.closed) this.engine({ op: "close", run: this.id }).catch(() => undefined);
    this.closed = true;
  }

  /** Gives an action, and lets this instant run out, as a replay will. */
  async give(action: Action): Promise<void> {
    this.inputs = [...this.inputs, { ...action, t: this.end }];
    if (action.op !== "step") await this.ask({ op: action.op, text: "text" in action ? action.text : undefined });
    else for (const text of action.commands) await this.ask({ op: "submit", text });
    await this.advance(this.end);
  }

  /** It stops sooner when the terminal falls idle or waits, and with toEvent at whatever happens first. */
  async advance(until: number, toEvent = false): Promise<void> {
    await this.ask({ op: "advance", until: Math.floor(until), toEvent });
  }

  /** Gives each input at its time, and goes on to a later one. It says whether `goOn` let it get there. */
  async replay(inputs: readonly Input[], until: number, goOn: () => boolean): Promise<boolean> {
    const reach = async (time: number): Promise<boolean> => {
      while (this.end < Math.floor(time) && !this.terminal.waiting) {
        if (!goOn() || this.closed) return false;
        const [before, wasBusy] = [this.end, this.terminal.busy];
        await this.advance(Math.min(time, this.end + longestStride));
        if (this.playback && this.end === before && !wasBusy) break;
      }
      return goOn();
    };
    for (const input of inputs) {
      if (!(await reach(input.t))) return false;
      await this.give(input);
    }
    return reach(until);
  }

  /** A closed run answers nothing. */
  async ask(request: EngineRequest): Promise<EngineResponse | undefined> {
    if (this.closed) return undefined;
    const response = await this.engine({ ...request, run: this.id });
    const { events = [], chunks = [], busy, waiting, unfinished, queued } = response;
    this.tape.append(events, chunks);
    for (const event of events) {
      this.history.add(event);
      this.outline.add(event);
    }
    this.end = Math.max(this.end, response.now, events.at(-1)?.t ?? 0);
    this.terminal = { busy, waiting, unfinished, queued };
    if (response.error) throw new Error(response.error);
    return response;
  }
}
