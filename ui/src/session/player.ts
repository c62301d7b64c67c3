import { batch, signal } from "@preact/signals";
import type { EngineRequest, EngineResponse } from "../generated/protocol";
import { type Engine, Full, failureOf, Unavailable } from "../sources/engine";
import { Died } from "../sources/failures";
import type { Reel } from "../sources/playback";
import { type Action, type Input, idleTerminal, Run } from "../sources/run";
import type { History } from "../state/history";
import type { Outline } from "../state/outline";
import { countUpTo } from "../state/timed";
import { World } from "../state/world";
import { Pace, type Speed } from "./pace";
import type { Plan, Revival } from "./revival";
import type { Selection } from "./selection";

/** A slow frame moves the clock no further than one of this many milliseconds would. */
const longestFrame = 100;
/** When the engine cannot keep up, a picture is drawn this often. The engine stands idle meanwhile. */
const hurriedFrame = 250;
/** How far one step looks for an event. */
const stepReach = 5_000_000;

/** What changes only when something happens. Views that read it skip the frames between. */
export interface Scene {
  world: World;
  history: History;
  outline: Outline;
  time: number;
}

/** One way that the run went. Only the branch on show is in the engine; the others are replayed when wanted. */
export interface Branch {
  inputs: readonly Input[];
  end: number;
  cursor: number;
  /** The input with which it left its parent. The first branch has none. */
  fork?: Input;
  /** It has only been played from a recording. */
  recorded?: boolean;
}

/** A story. The first branch is kept for it, and there the clock does not run between its steps. */
export interface Script {
  hasMore(): boolean;
  goOn(): Promise<void>;
}

/** Plays a run and its branches: it keeps the engine's clock in step with the screen, and one cursor on the trace. */
export class Player {
  readonly pace = new Pace();
  readonly cursor = signal(0);
  /** The engine's time. The cursor is here unless the user has gone back. */
  readonly end = signal(0);
  readonly playing = signal(true);
  /** The user has paused, and not a story at the end of a step. Input then does not start the clock. */
  readonly stepping = signal(false);
  readonly speed = signal<Speed>("auto");
  readonly selection = signal<Selection | undefined>(undefined);
  /** As it was at the cursor. */
  readonly terminal = signal(idleTerminal);
  readonly inputs = signal<readonly Input[]>([]);
  /** The entry of the branch on show is out of date; `allBranches` brings it up to date. */
  readonly branches = signal<readonly Branch[]>([{ inputs: [], end: 0, cursor: 0 }]);
  readonly branch = signal(0);
  /** The share of a replay that is done, while one is under way. */
  readonly replaying = signal<number | undefined>(undefined);
  readonly scene;
  script?: Script;
  /** Set once the engine has died under it. */
  revival?: Revival;

  private run: Run;
  private work: Promise<unknown> = Promise.resolve();
  private pending = 0;
  private closed = false;
  private warm = false;
  private revived = false;
  private changesShown = 0;
  /** Where playing the past is to pause. */
  private stopAt = Number.POSITIVE_INFINITY;

  constructor(
    readonly engine: Engine,
    private readonly onFailure: (message: string, retry?: () => void) => void,
    /** With this, the engine is left alone until the reader does something that was not recorded. */
    private readonly reel?: Reel,
  ) {
    this.run = new Run(reel ?? engine);
    this.scene = signal<Scene>({ world: new World(), history: this.run.history, outline: this.run.outline, time: 0 });
  }

  close(): void {
    this.closed = true;
    this.run.close();
  }

  /** Whether a command is running at the end of the run, wherever the cursor is. */
  get busyAtEnd(): boolean {
    return this.run.terminal.busy;
  }

  /** Moves the run on by one frame that took so many real milliseconds. */
  async frame(elapsed: number): Promise<void> {
    if (this.pending > 0 || this.terminal.value.waiting) return;
    if (!this.playing.value) return this.run.isAhead ? this.enqueue(() => this.catchUp()) : undefined;
    await this.enqueue(async () => {
      const [now, { world, history }, { busy }] = [this.cursor.value, this.scene.value, this.terminal.value];
      this.pace.leisurely = busy && this.run.inputs.findLast(({ t }) => t <= now)?.op === "step";
      const { span, toEvent } = this.pace.stride(this.speed.value, Math.min(elapsed, longestFrame), world, now, busy);
      if (now >= this.stopAt || this.isBetweenSteps) this.playing.value = false;
      else if (now === this.run.end) {
        const { stride, playback } = this.run;
        if (playback) await this.advance(now + span, toEvent);
        else if (busy && !toEvent && span > stride) await this.hurry(span);
        else if (this.run.isAhead) await this.catchUp();
        else await this.advance(now + Math.min(span, stride), toEvent);
      } else {
        const next = toEvent ? history.moments[countUpTo(history.moments, now)]?.t : undefined;
        await this.show(Math.min(now + span, next ?? Number.POSITIVE_INFINITY, this.stopAt));
      }
    });
  }

  setPlaying(playing: boolean): void {
    this.stopAt = Number.POSITIVE_INFINITY;
    this.playing.value = playing;
    this.stepping.value = !playing;
    if (playing && this.isBetweenSteps) void this.script?.goOn();
  }

  /** Pauses at the next event that has a sentence. */
  async stepForward(): Promise<void> {
    this.setPlaying(false);
    // Input that is still waiting its turn may move the cursor on, and a step must not undo that.
    const from = this.isBetweenSteps ? this.cursor.value : Number.POSITIVE_INFINITY;
    if (this.isBetweenSteps) await this.script?.goOn();
    await this.inTurn(async () => {
      const { moments } = this.run.history;
      const start = this.cursor.value === this.run.end ? Math.min(from, this.cursor.value) : this.cursor.value;
      const upcoming = (): number | undefined => moments[countUpTo(moments, start)]?.t;
      const wasBusy = this.busyAtEnd;
      const canGoOn = (): boolean => !this.run.terminal.waiting && !this.storyWaits && !this.closed;
      while (upcoming() === undefined && this.run.end < Math.floor(start + stepReach) && canGoOn()) {
        const before = this.run;
        await this.advance(start + stepReach, true);
        if (wasBusy !== this.busyAtEnd || before !== this.run || before.playback?.isOver) break;
      }
      await this.show(upcoming() ?? this.run.end);
    });
  }

  async stepBack(): Promise<void> {
    this.setPlaying(false);
    // Catching up moves the cursor on from what was on screen.
    const seen = this.run.isAhead ? this.cursor.value : undefined;
    await this.inTurn(() => {
      const { moments } = this.run.history;
      return this.show(moments[countUpTo(moments, (seen ?? this.cursor.value) - 1e-4) - 1]?.t ?? 0);
    });
  }

  async seek(time: number): Promise<void> {
    this.playing.value = false;
    await this.inTurn(() => this.show(time));
  }

  /** Plays again a stretch that has already happened. */
  async playBetween(from: number, to: number): Promise<void> {
    await this.seek(from);
    this.pace.refresh();
    this.stopAt = to;
    this.playing.value = !this.stepping.value;
  }

  /** Gives the terminal some input at the cursor. In the past, or in a story, that starts a branch. */
  async input(action: Action): Promise<void> {
    if (action.op === "interrupt" && this.replaying.value !== undefined) return this.cancelReplay();
    await this.inTurn(() => this.giveAtCursor(action));
  }

  /** Runs a command early enough to act on something that happens at a time, and shows that time. */
  async actBefore(time: number, text: string): Promise<void> {
    this.setPlaying(false);
    await this.inTurn(async () => {
      // An action lands on the first whole millisecond after it is given.
      const latest = Math.ceil(Math.floor(time) / 1000) * 1000 - 1001;
      const at = Math.min(this.cursor.value, latest);
      const fork: Input = { op: "act", text, t: at };
      const before = this.run.inputs.filter(({ t }) => t <= at);
      const after = this.run.inputs.filter(({ t }) => t > at && t < time);
      const run = await this.replay([...before, fork, ...after], time);
      if (run) await this.split(fork, run, run.end);
    });
  }

  /** Queues a story's step. The clock stops the instant it ends, as between a file's commands. */
  async perform(step: number, commands: string[]): Promise<void> {
    await this.inTurn(async () => {
      this.pace.refresh();
      this.stopAt = Number.POSITIVE_INFINITY;
      await this.run.give({ op: "step", step, commands });
      this.playing.value = this.busyAtEnd && !this.stepping.value;
      await this.show(this.run.end);
    });
  }

  /** Runs whatever is queued at full speed. It reports whether that ended before the user paused. */
  async fastForward(wanted = (): boolean => true): Promise<boolean> {
    const stretch = async (): Promise<boolean> => {
      const { busy, waiting } = this.run.terminal;
      const goOn = busy && !waiting && !this.stepping.value && !this.closed && wanted();
      await (goOn ? this.hurry() : this.catchUp());
      return goOn;
    };
    // Each stretch takes its own turn, so that Ctrl-C and Pause get in between.
    for (let more = true; more; ) more = (await this.enqueue(stretch)) ?? false;
    return !this.busyAtEnd;
  }

  allBranches(): Branch[] {
    const now = {
      inputs: this.run.inputs,
      end: this.run.end,
      cursor: this.cursor.value,
      recorded: this.run.playback !== undefined,
    };
    return this.branches.value.map((branch, index) => (index === this.branch.value ? { ...branch, ...now } : branch));
  }

  /** Shows one of its own branches, or of a saved run's. It says false if the replay was cancelled. */
  async switchTo(index: number, saved?: readonly Branch[]): Promise<boolean> {
    const switched = await this.inTurn(async () => {
      if (!saved && index === this.branch.value) return true;
      const branches = saved ?? this.allBranches();
      const branch = branches[index];
      const run = branch && (await this.replay(branch.inputs, branch.end, branch.recorded ? this.reel : undefined));
      if (!branch || !run) return false;
      this.playing.value = false;
      await this.adopt(branches, index, run, branch.cursor);
      return true;
    });
    return switched ?? false;
  }

  /** Starts to load the engine, for a reader who is about to need it. */
  warmUp(): void {
    if (this.run.playback && !this.warm) new Run(this.engine, true).close();
    this.warm = true;
  }

  cancelReplay(): void {
    this.replaying.value = undefined;
  }

  /** The words that could finish the last one of a line. */
  async complete(text: string): Promise<string[]> {
    return (await this.ask({ op: "complete", text }))?.completions ?? [];
  }

  /** Asks about the whole of the branch on show. Saving may move its clock to a whole millisecond. */
  async ask(request: EngineRequest): Promise<EngineResponse | undefined> {
    return this.inTurn(async () => {
      if (this.run.playback?.canAnswer(request) === false && !(await this.handOver())) return undefined;
      const live = this.cursor.value === this.run.end;
      const response = await this.run.ask(request);
      await this.show(live ? this.run.end : this.cursor.value);
      return response;
    });
  }

  private get storyWaits(): boolean {
    return this.branch.value === 0 && !this.busyAtEnd && (this.script?.hasMore() ?? false);
  }

  private get isBetweenSteps(): boolean {
    return this.storyWaits && this.cursor.value === this.run.end;
  }

  private async giveAtCursor(action: Action): Promise<void> {
    const at = this.cursor.value;
    const earlier = this.run.inputs.filter(({ t }) => t < at);
    // A playground's recording begins with its first input.
    if (at === this.run.end && this.run.inputs.length > 0 && !(await this.handOver())) return;
    const run = at < this.run.end ? await this.replay(earlier, at) : this.run;
    if (!run) return;
    // Whoever types a command into the past wants to see what comes of it.
    if (run !== this.run && action.op === "type") this.stepping.value = false;
    if (run !== this.run || (this.script && this.branch.value === 0)) await this.split({ ...action, t: at }, run, at);
    if (!this.busyAtEnd) this.pace.refresh();
    await run.give(action);
    // Input lands on the next millisecond. Going there shows its effect even while paused.
    await this.advance(this.stepping.value ? run.end - (run.end % 1000) + 1000 : run.end, false);
    this.stopAt = Number.POSITIVE_INFINITY;
    this.playing.value ||= !this.stepping.value;
  }

  /** Puts the engine in a recording's place, by replaying what has been shown. It says false if that is cancelled. */
  private async handOver(): Promise<boolean> {
    if (!this.run.playback) return true;
    const run = await this.replay(this.run.inputs, this.run.end);
    if (run) await this.adopt(this.branches.value, this.branch.value, run, this.cursor.value);
    return run !== undefined;
  }

  private async replay(inputs: readonly Input[], until: number, reel?: Reel): Promise<Run | undefined> {
    const run = new Run(reel ?? this.engine);
    let done = false;
    this.replaying.value = 0;
    try {
      done = await run.replay(inputs, until, () => {
        if (this.replaying.value === undefined || this.closed) return false;
        this.replaying.value = run.end / (until || 1);
        return true;
      });
      return done ? run : undefined;
    } catch (error) {
      const plan = await this.planAfter(error, run, { inputs, until });
      return await this.replay(plan.inputs, plan.until);
    } finally {
      if (!done) run.close();
      this.replaying.value = undefined;
    }
  }

  /** What to replay if the error is the engine's death. It throws any other. */
  private async planAfter(error: unknown, run: Run, wanted: Plan): Promise<Plan> {
    if (!(error instanceof Died) || this.closed) throw error;
    this.revival ??= new (await import("./revival")).Revival();
    this.revived = true;
    // A long run takes a while to replay.
    this.onFailure(`The engine stopped (${error.message}). The run is being restored…`);
    return this.revival.plan(error, run, wanted);
  }

  /** If the engine dies under a task, this restores the run, and tries again unless the task's input is in it. */
  private async surviving<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    const before = this.run.inputs;
    try {
      return await task();
    } catch (error) {
      const { inputs, end } = this.run;
      const plan = await this.planAfter(error, this.run, { inputs, until: end });
      const run = await this.replay(plan.inputs, plan.until);
      if (!run) {
        this.revived = this.playing.value = false;
        return undefined;
      }
      const cursor = this.cursor.value === this.end.value ? run.end : this.cursor.value;
      await this.adopt(this.branches.value, this.branch.value, run, cursor);
      if (this.revival?.halted) return undefined;
      if (inputs.length === before.length && inputs.at(-1)?.t === before.at(-1)?.t) return this.surviving(task);
      this.playing.value ||= this.busyAtEnd && !this.stepping.value;
      return undefined;
    }
  }

  private split(fork: Input, run: Run, cursor: number): Promise<void> {
    const branches = [...this.allBranches(), { inputs: run.inputs, end: run.end, cursor, fork }];
    return this.adopt(branches, branches.length - 1, run, cursor);
  }

  private async adopt(branches: readonly Branch[], index: number, run: Run, cursor: number): Promise<void> {
    const world = await run.tape.worldAt(Math.min(cursor, run.end));
    if (run !== this.run) this.run.close();
    this.run = run;
    batch(() => {
      this.branches.value = branches;
      this.branch.value = index;
      this.publish(world, Math.min(cursor, run.end));
    });
  }

  private advance(until: number, toEvent: boolean): Promise<void> {
    return this.goOn(until, (run) => run.advance(until, toEvent));
  }

  /** Goes at full speed for one stride, or for a frame's span if that can be done before the next picture is due. */
  private hurry(span?: number): Promise<void> {
    return this.goOn(Number.POSITIVE_INFINITY, async (run) => {
      const [goal, due] = [run.end + (span ?? 0), performance.now() + hurriedFrame];
      const isWanted = (): boolean => this.pending === 1 && this.playing.value && performance.now() < due;
      do await run.hurry(Number.POSITIVE_INFINITY);
      while (run.isAhead && run.end < goal && isWanted());
    });
  }

  private async catchUp(): Promise<void> {
    if (this.run.isAhead) await this.goOn(this.run.end, (run) => run.catchUp());
  }

  /** Moves the end of the run, and the cursor with it. */
  private async goOn(until: number, move: (run: Run) => Promise<void>): Promise<void> {
    const wasBusy = this.busyAtEnd;
    if (this.run.playback?.isOver && until > this.run.end && !(await this.handOver())) this.setPlaying(false);
    await move(this.run);
    if (wasBusy && !this.busyAtEnd && this.run.inputs.at(-1)?.op === "step") this.playing.value = false;
    await this.show(this.run.end);
    if (this.run.limit) throw new Full(this.run.limit);
  }

  private async show(wanted: number): Promise<void> {
    const time = Math.min(Math.max(wanted, 0), this.run.end);
    const world = await this.run.tape.worldAt(time);
    batch(() => this.publish(world, time));
  }

  private publish(world: World, time: number): void {
    const { history, outline, inputs, end } = this.run;
    const terminal = time === end ? this.run.terminal : { ...idleTerminal, busy: outline.isBusyAt(time) };
    this.cursor.value = time;
    this.end.value = end;
    this.inputs.value = inputs;
    if (JSON.stringify(terminal) !== JSON.stringify(this.terminal.value)) this.terminal.value = terminal;
    if (world !== this.scene.value.world || world.changes !== this.changesShown) {
      this.scene.value = { world, history, outline, time };
      this.changesShown = world.changes;
    }
  }

  /** Runs tasks one at a time, so that each sees the engine and the cursor at rest. */
  private inTurn<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    // That the run has filled up is told when the clock is next asked to move.
    const unlessFull = (error: unknown): Promise<void> | undefined =>
      error instanceof Full ? undefined : Promise.reject(error);
    return this.enqueue(() => (this.run.isAhead ? this.catchUp().catch(unlessFull).then(task) : task()));
  }

  /** Like inTurn, but the engine may be a stride ahead. */
  private enqueue<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    this.pending++;
    let before: readonly Input[];
    const result = this.work
      .then(async () => {
        before = this.run.inputs;
        const result = await this.surviving(task);
        if (this.revived && this.revival && !this.closed) {
          if (this.revival.halted) this.playing.value = false;
          this.onFailure(this.revival.news);
        }
        return result;
      })
      .catch((error: unknown) => {
        const canRetry = error instanceof Unavailable && !(error instanceof Full) && before === this.run.inputs;
        const retry = canRetry ? () => void this.inTurn(task) : undefined;
        if (!this.closed) this.onFailure(failureOf(error, this.run.playback !== undefined), retry);
        if (error instanceof Unavailable) this.playing.value = false;
        else this.close();
        return undefined;
      })
      .finally(() => {
        this.pending--;
        this.revived = false;
        this.revival?.rest();
      });
    this.work = result;
    return result;
  }
}
