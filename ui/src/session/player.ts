import { batch, signal } from "@preact/signals";
import type { EngineRequest, EngineResponse } from "../generated/protocol";
import type { Engine } from "../sources/engine";
import { Tape } from "../sources/tape";
import { History } from "../state/history";
import { countUpTo } from "../state/timed";
import { World } from "../state/world";
import { Pace, type Speed } from "./pace";
import type { Selection } from "./selection";

/** A slow frame moves the clock no further than one of this many milliseconds would. */
const longestFrame = 100;
/** How far one step looks for an event, and one request of a fast-forward goes. */
const stepReach = 5_000_000;

export type TerminalState = Pick<EngineResponse, "busy" | "waiting" | "unfinished" | "queued">;

/** What changes only when something happens. Views that read it skip the frames between. */
export interface Scene {
  world: World;
  history: History;
  time: number;
}

/** Plays one run: it keeps the engine's clock in step with the screen, and one cursor on its trace. */
export class Player {
  readonly pace = new Pace();
  readonly cursor = signal(0);
  /** The engine's time. The cursor is here unless the user has gone back. */
  readonly end = signal(0);
  readonly playing = signal(true);
  /** The user has paused, and not a story at the end of a step. Input then does not start the clock. */
  readonly stepping = signal(false);
  /** The user has given input, so a story may no longer go as written. */
  readonly touched = signal(false);
  readonly selection = signal<Selection | undefined>(undefined);
  readonly speed = signal<Speed>("auto");
  readonly terminal = signal<TerminalState>({ busy: false, waiting: false, unfinished: "", queued: "" });
  readonly scene = signal<Scene>({ world: new World(), history: new History(), time: 0 });

  private readonly tape = new Tape();
  private work: Promise<unknown> = Promise.resolve();
  private pending = 0;
  private closed = false;
  private changesShown = 0;
  /** Set while a story wants the clock stopped at the end of its commands. */
  private onIdle?: () => void;

  constructor(
    private readonly engine: Engine,
    private readonly onFailure: (reason: string) => void,
  ) {
    void this.inTurn(() => this.send({ op: "new" }));
  }

  close(): void {
    this.closed = true;
  }

  /** Moves the run on by one frame that took so many real milliseconds. */
  async frame(elapsed: number): Promise<void> {
    const live = this.cursor.value === this.end.value;
    if (!this.playing.value || this.pending > 0 || (live && this.terminal.value.waiting)) return;
    await this.inTurn(async () => {
      const [now, { world, history }] = [this.cursor.value, this.scene.value];
      const busy = live && this.terminal.value.busy;
      const { span, toEvent } = this.pace.stride(this.speed.value, Math.min(elapsed, longestFrame), world, now, busy);
      if (live) return this.advance(now + span, toEvent);
      const next = toEvent ? history.moments[countUpTo(history.moments, now)]?.t : undefined;
      return this.show(Math.min(now + span, next ?? Number.POSITIVE_INFINITY));
    });
  }

  setPlaying(playing: boolean): void {
    this.playing.value = playing;
    this.stepping.value = !playing;
  }

  /** Pauses at the next event that has a sentence. */
  async stepForward(): Promise<void> {
    this.setPlaying(false);
    await this.inTurn(async () => {
      const from = this.cursor.value;
      const { moments } = this.scene.value.history;
      const upcoming = (): number | undefined => moments[countUpTo(moments, from)]?.t;
      const wasBusy = this.terminal.value.busy;
      while (upcoming() === undefined && this.end.value < from + stepReach && !this.terminal.value.waiting) {
        await this.advance(from + stepReach, true);
        if (this.closed || wasBusy !== this.terminal.value.busy) break;
      }
      await this.show(upcoming() ?? this.end.value);
    });
  }

  async stepBack(): Promise<void> {
    this.setPlaying(false);
    await this.inTurn(() => {
      const { moments } = this.scene.value.history;
      return this.show(moments[countUpTo(moments, this.cursor.value - 1) - 1]?.t ?? 0);
    });
  }

  async seek(time: number): Promise<void> {
    this.playing.value = false;
    await this.inTurn(() => this.show(time));
  }

  /** Gives the terminal some input. It always acts on the present. */
  async input(request: EngineRequest): Promise<void> {
    await this.inTurn(async () => {
      if (!this.terminal.value.busy) this.pace.refresh();
      this.touched.value = true;
      await this.send(request);
      // Input lands on the next millisecond. Going there shows its effect even while paused.
      await this.advance(this.stepping.value ? this.end.value - (this.end.value % 1000) + 1000 : this.end.value, false);
      this.playing.value ||= !this.stepping.value;
    });
  }

  /** Runs a command early enough to act on something that happens at a time, such as a message's arrival. */
  actBefore(_time: number, text: string): Promise<void> {
    return this.input({ op: "act", text });
  }

  /** The words that could finish the last one of a line. */
  async complete(text: string): Promise<string[]> {
    return (await this.inTurn(() => this.send({ op: "complete", text })))?.completions ?? [];
  }

  /** Queues commands and plays them. The clock stops the instant they end, as between a file's commands. */
  async perform(commands: readonly string[], onDone: (time: number) => void): Promise<void> {
    await this.inTurn(async () => {
      for (const text of commands) await this.send({ op: "submit", text });
      this.pace.refresh();
      this.setPlaying(true);
      this.onIdle = () => onDone(this.end.value);
      await this.advance(this.end.value, false);
    });
  }

  /** Runs whatever is queued at full speed. It reports whether that ended before the user paused. */
  async fastForward(): Promise<boolean> {
    const stretch = async (): Promise<boolean> => {
      const { busy, waiting } = this.terminal.value;
      const goOn = busy && !waiting && this.playing.value && !this.closed;
      if (goOn) await this.advance(this.end.value + stepReach, false);
      return goOn;
    };
    // Each stretch takes its own turn, so that Ctrl-C and Pause get in between.
    for (let more = true; more; ) more = (await this.inTurn(stretch)) ?? false;
    return !this.terminal.value.busy;
  }

  async ask(op: "save" | "digest"): Promise<EngineResponse | undefined> {
    return this.inTurn(async () => {
      const live = this.cursor.value === this.end.value;
      const response = await this.send({ op });
      if (live) await this.show(this.end.value);
      return response;
    });
  }

  private async advance(until: number, toEvent: boolean): Promise<void> {
    await this.send({ op: "advance", until, toEvent });
    await this.show(this.end.value);
    if (!this.terminal.value.busy) this.release();
  }

  private release(): void {
    const notify = this.onIdle;
    this.onIdle = undefined;
    if (notify) this.playing.value = false;
    notify?.();
  }

  private async send(request: EngineRequest): Promise<EngineResponse | undefined> {
    if (this.closed) return undefined;
    const response = await this.engine(request);
    const { events = [], chunks = [], busy, waiting, unfinished, queued } = response;
    this.tape.append(events, chunks);
    for (const event of events) this.scene.value.history.add(event);
    this.end.value = response.now;
    const terminal = { busy, waiting, unfinished, queued };
    if (JSON.stringify(terminal) !== JSON.stringify(this.terminal.value)) this.terminal.value = terminal;
    if (response.error) throw new Error(response.error);
    return response;
  }

  private async show(wanted: number): Promise<void> {
    const time = Math.min(Math.max(wanted, 0), this.end.value);
    const world = await this.tape.worldAt(time);
    batch(() => {
      this.cursor.value = time;
      if (world !== this.scene.value.world || world.changes !== this.changesShown) {
        this.scene.value = { ...this.scene.value, world, time };
        this.changesShown = world.changes;
      }
    });
  }

  /** Runs tasks one at a time, so that each sees the engine and the cursor at rest. */
  private inTurn<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    this.pending++;
    const result = this.work
      .then(task)
      .catch((error: unknown) => {
        if (!this.closed) this.onFailure(error instanceof Error ? error.message : String(error));
        this.closed = true;
        return undefined;
      })
      .finally(() => this.pending--);
    this.work = result;
    return result;
  }
}
