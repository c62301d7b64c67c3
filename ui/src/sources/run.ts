import type { EngineRequest, EngineResponse } from "../generated/protocol";
import { History } from "../state/history";
import { Outline } from "../state/outline";
import { isIdle, type World } from "../state/world";
import type { Answer } from "./answer";
import type { Engine } from "./engine";
import { Playback, RecordingFile } from "./playback";
import { idOf, nothingTyped, withPasswordsMarked } from "./secrets";
import { type Action, type Capabilities, countBusy, type Input, idleTerminal, type TraceSource } from "./source";
import { withoutStandIn } from "./stand-in";
import { TraceStore } from "./trace-store";

/** At full speed a request is sized to bring about this many events, which the page folds within a frame or so. */
const eventsInBatch = 5000;
/** Even quiet time is taken in short batches: a load may begin in one, and the engine never gives memory back. */
export const longestBatch = 2_000_000;
const shortestBatch = 1000;
const firstBatch = 500_000;

let runsOpened = 0;

/** One simulated run, from the engine or from a recording, with all that it has been given and has reported. */
export class Run implements TraceSource {
  /** A recording can do all this too, since the engine takes its place at the first input that it does not hold. */
  readonly capabilities: Capabilities = {
    takesInput: true,
    hasTerminals: true,
    canBranch: true,
    hasMessages: true,
    hasEntries: true,
    isReal: false,
  };
  readonly history = new History();
  readonly outline = new Outline();
  inputs: readonly Input[] = [];
  /** How to store the inputs without their passwords. */
  typing = nothingTyped;
  terminal = idleTerminal;
  changes = 0;
  readonly start = 0;
  /** The engine's time, or that of its last event if the store has put that a little later. */
  end = 0;
  /** The digest at `end`. It is unknown for a recording, and while an input is being given. */
  digest?: string;
  /** Why the last request could not move the clock, if the run is full. */
  limit?: string;
  /** The engine has found, and not in a replay, that a command would have made its own cluster but for the stand-in. */
  isDisplaced = false;
  /** How far one request moves the clock at full speed. Others get their turn in between. */
  batchSpan = firstBatch;
  private readonly store = new TraceStore();
  /** The answer to an advance that was asked for early, whose events are not yet part of the run. */
  private prefetched?: Promise<Answer>;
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

  worldAt(time: number): Promise<World> {
    return this.store.worldAt(time);
  }

  close(): void {
    if (!this.closed) this.engine({ op: "close", run: this.id }).catch(() => undefined);
    this.closed = true;
  }

  /** Gives an action, and lets this instant run out, as a replay will. */
  async give(action: Action): Promise<void> {
    if (this.prefetched) await this.takePrefetched();
    this.batchSpan = Math.min(this.batchSpan, firstBatch);
    this.inputs = [...this.inputs, { ...action, t: this.end }];
    this.digest = undefined;
    if (action.op === "program") await this.ask({ op: "program", text: action.lines, standIns: !action.isRaw });
    else if (action.op !== "step") {
      const text = "text" in action ? action.text : undefined;
      const terminal = "terminal" in action ? action.terminal : undefined;
      const instead = this.inputs.length === 1 ? withoutStandIn(action) : undefined;
      const typed =
        action.op === "type"
          ? { id: idOf(this.inputs.length - 1), hidden: action.hidden, standIns: action.standIns }
          : {};
      await this.ask({ op: action.op, text, terminal, instead, ...typed });
    } else {
      for (const [index, text] of action.commands.entries())
        await this.ask({ op: "submit", text, script: action.script, copied: action.copied?.[index] });
    }
    await this.advance(this.end);
  }

  /** It stops sooner when a terminal falls idle or the clock waits, and with toEvent at whatever happens first. */
  async advance(until: number, toEvent = false): Promise<void> {
    await this.ask({ op: "advance", until: Math.floor(until), toEvent });
  }

  /** Whether the engine has gone past `end`. Any other request first takes in the prefetched events. */
  get isPrefetching(): boolean {
    return this.prefetched !== undefined;
  }

  /** Advances by one batch towards a time. If nothing stopped it, the next is prefetched while this one is folded. */
  async advanceBatch(until: number): Promise<void> {
    if (this.closed) return;
    const batchFrom = (now: number): Promise<Answer> =>
      this.engine({
        op: "advance",
        until: Math.floor(Math.min(until, now + this.batchSpan)),
        run: this.id,
      });
    const start = Math.floor(this.end);
    const answer = this.prefetched ?? batchFrom(this.end);
    this.prefetched = undefined;
    const response = await answer;
    const { now, waiting, error, events = [] } = response;
    const fitting = ((now - start) * eventsInBatch) / (events.length || 1);
    if (now > start) this.batchSpan = Math.max(Math.min(fitting, 2 * this.batchSpan, longestBatch), shortestBatch);
    const isAsBusy = countBusy(response) === countBusy(this.terminal);
    const goesOn = now < Math.floor(until) && isAsBusy && !waiting && !error && !response.limit;
    if (goesOn && !this.playback && !this.closed) {
      this.prefetched = batchFrom(now);
      // Whoever takes the answer reports its failure.
      this.prefetched.catch(() => undefined);
      await nextTask();
    }
    this.take(response);
    // Drawing it in the same task would make a long one.
    if (events.length > eventsInBatch / 4) await nextTask();
  }

  /** Awaits the prefetched advance, if there is one, and appends its events. */
  async takePrefetched(): Promise<void> {
    const answer = this.prefetched;
    this.prefetched = undefined;
    if (answer && !this.closed) this.take(await answer);
  }

  /** Gives each input at its time, and goes on to a later one. It says whether `goOn` let it get there. */
  async replay(inputs: readonly Input[], until: number, goOn: () => boolean): Promise<boolean> {
    const reach = async (time: number): Promise<boolean> => {
      while (this.end < Math.floor(time) && !this.terminal.waiting) {
        if (!goOn() || this.closed) return false;
        const before = this.end;
        const wasBusy = this.terminal.busy;
        await this.advanceBatch(time);
        if (this.limit || (this.playback && this.end === before && !wasBusy)) break;
      }
      return goOn();
    };
    for (const input of inputs) {
      if (!(await reach(input.t))) return false;
      await this.give(input);
    }
    const isThere = await reach(until);
    // A run that was stored with its stand-in must stay as it was.
    this.isDisplaced = false;
    return isThere;
  }

  /** A closed run answers nothing. */
  async ask(request: EngineRequest): Promise<EngineResponse | undefined> {
    if (this.prefetched) await this.takePrefetched();
    return this.closed ? undefined : this.take(await this.engine({ ...request, run: this.id }));
  }

  private take(response: Answer): Answer {
    const { events = [], chunks = [], busy, waiting, reading, secret, unfinished, queued, extras } = response;
    this.store.append(events, chunks);
    for (const event of events) {
      this.history.add(event);
      this.outline.add(event);
    }
    if (!events.every(isIdle)) this.changes++;
    this.end = Math.max(this.end, response.now, events.at(-1)?.t ?? 0);
    this.terminal = { busy, waiting, reading, secret, unfinished, queued, extras };
    this.typing = response.typing ?? this.typing;
    this.inputs = withPasswordsMarked(this.inputs, this.typing);
    this.limit = response.limit;
    if (response.displaced) this.isDisplaced = true;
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
