import type { EngineRequest, EngineResponse } from "../generated/protocol";
import { History } from "../state/history";
import { Outline } from "../state/outline";
import type { Answer } from "./answer";
import type { Engine } from "./engine";
import { Playback, RecordingFile } from "./playback";
import { TraceStore } from "./trace-store";

/** Something given to a run from outside. */
export type Action =
  | { op: "type" | "submit" | "act"; text: string }
  | { op: "interrupt" | "endInput" }
  /** The commands of a script are passed over once one of them has run `exit`. */
  | { op: "step"; step: number; commands: string[]; script?: boolean };

/** An action and when it was given. A run's inputs are all that it takes to make that run again. */
export type Input = Action & { t: number };

type TerminalState = Pick<EngineResponse, "busy" | "waiting" | "unfinished" | "queued">;
export const idleTerminal: TerminalState = { busy: false, waiting: false, unfinished: "", queued: "" };

/** At full speed a request is sized to bring about this many events, which the page folds within a frame or so. */
const eventsInStride = 5000;
/** Even quiet time is taken in short strides: a load may begin in one, and the engine never gives memory back. */
export const longestStride = 2_000_000;
const [shortestStride, firstStride] = [1000, 500_000];

let runsOpened = 0;

/** One run in the engine, with all that it has been given and all that it has reported. */
export class Run {
  readonly store = new TraceStore();
  readonly history = new History();
  readonly outline = new Outline();
  inputs: readonly Input[] = [];
  terminal = idleTerminal;
  /** The engine's time, or that of its last event if the store has put that a little later. */
  end = 0;
  /** The digest at `end`. It is unknown for a recording, and while an input is being given. */
  digest?: string;
  /** Why the last request could not move the clock, if the run is full. */
  limit?: string;
  /** How far one request moves the clock at full speed. Others get their turn in between. */
  stride = firstStride;
  /** The answer to a stride that was asked for early, and is not yet part of the run. */
  private ahead?: Promise<Answer>;
  private readonly id = ++runsOpened;
  private closed = false;

  /** Set if it is played from a recording. It can then be given only what was recorded. */
  readonly playback?: Playback;
  private readonly engine: Engine;

  constructor(source: Engine | RecordingFile, untraced = false) {
    this.playback = source instanceof RecordingFile ? new Playback(source) : undefined;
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
    if (this.ahead) await this.catchUp();
    this.stride = Math.min(this.stride, firstStride);
    this.inputs = [...this.inputs, { ...action, t: this.end }];
    this.digest = undefined;
    if (action.op !== "step") await this.ask({ op: action.op, text: "text" in action ? action.text : undefined });
    else for (const text of action.commands) await this.ask({ op: "submit", text, script: action.script });
    await this.advance(this.end);
  }

  /** It stops sooner when the terminal falls idle or waits, and with toEvent at whatever happens first. */
  async advance(until: number, toEvent = false): Promise<void> {
    await this.ask({ op: "advance", until: Math.floor(until), toEvent });
  }

  /** Whether the engine has gone past `end`. Any other request first catches up with it. */
  get isAhead(): boolean {
    return this.ahead !== undefined;
  }

  /** Goes one stride towards a time. If nothing stopped it, the engine works on the next while this one is folded. */
  async hurry(until: number): Promise<void> {
    if (this.closed) return;
    const strideFrom = (now: number): Promise<Answer> =>
      this.engine({
        op: "advance",
        until: Math.floor(Math.min(until, now + this.stride)),
        run: this.id,
      });
    const [start, answer] = [Math.floor(this.end), this.ahead ?? strideFrom(this.end)];
    this.ahead = undefined;
    const response = await answer;
    const { now, busy, waiting, error, events = [] } = response;
    const fitting = ((now - start) * eventsInStride) / (events.length || 1);
    if (now > start) this.stride = Math.max(Math.min(fitting, 2 * this.stride, longestStride), shortestStride);
    const goesOn = now < Math.floor(until) && busy === this.terminal.busy && !waiting && !error && !response.limit;
    if (goesOn && !this.playback && !this.closed) {
      this.ahead = strideFrom(now);
      // Whoever takes the answer reports its failure.
      this.ahead.catch(() => undefined);
      await nextTask();
    }
    this.take(response);
    // Drawing it in the same task would make a long one.
    if (events.length > eventsInStride / 4) await nextTask();
  }

  async catchUp(): Promise<void> {
    const answer = this.ahead;
    this.ahead = undefined;
    if (answer && !this.closed) this.take(await answer);
  }

  /** Gives each input at its time, and goes on to a later one. It says whether `goOn` let it get there. */
  async replay(inputs: readonly Input[], until: number, goOn: () => boolean): Promise<boolean> {
    const reach = async (time: number): Promise<boolean> => {
      while (this.end < Math.floor(time) && !this.terminal.waiting) {
        if (!goOn() || this.closed) return false;
        const [before, wasBusy] = [this.end, this.terminal.busy];
        await this.hurry(time);
        if (this.limit || (this.playback && this.end === before && !wasBusy)) break;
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
    if (this.ahead) await this.catchUp();
    return this.closed ? undefined : this.take(await this.engine({ ...request, run: this.id }));
  }

  private take(response: Answer): Answer {
    const { events = [], chunks = [], busy, waiting, unfinished, queued } = response;
    this.store.append(events, chunks);
    for (const event of events) {
      this.history.add(event);
      this.outline.add(event);
    }
    this.end = Math.max(this.end, response.now, events.at(-1)?.t ?? 0);
    this.terminal = { busy, waiting, unfinished, queued };
    this.limit = response.limit;
    if (response.digest && !this.playback) this.digest = response.digest;
    if (response.error) throw new Error(response.error);
    return response;
  }
}

/** Lets a request leave for the worker. A timer would do, but is slowed in a hidden tab. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}
