import { batch, signal } from "@preact/signals";
import { type Engine, Full, failureOf, Unavailable } from "../sources/engine";
import { Died } from "../sources/failures";
import type { RecordingFile } from "../sources/playback";
import { type Input, idleTerminal, Run } from "../sources/run";
import type { History } from "../state/history";
import type { Outline } from "../state/outline";
import { World } from "../state/world";
import type { Plan, Revival } from "./revival";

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

/** Keeps one of a run's branches loaded and on show, by replaying it whenever it is wanted or lost. */
export abstract class Deck {
  readonly cursor = signal(0);
  /** The engine's time. The cursor is here unless the user has gone back. */
  readonly end = signal(0);
  readonly playing = signal(true);
  /** The user has paused, and not a story at the end of a step. Input then does not start the clock. */
  readonly stepping = signal(false);
  /** As it was at the cursor. */
  readonly terminal = signal(idleTerminal);
  readonly inputs = signal<readonly Input[]>([]);
  /** The entry of the branch on show is out of date; `allBranches` brings it up to date. */
  readonly branches = signal<readonly Branch[]>([{ inputs: [], end: 0, cursor: 0 }]);
  readonly branch = signal(0);
  /** The share of a replay that is done, while one is under way. */
  readonly replaying = signal<number | undefined>(undefined);
  readonly scene;
  /** Set once the engine has died under it. */
  revival?: Revival;

  protected run: Run;
  /** How many tasks are under way or waiting. */
  protected pending = 0;
  protected closed = false;
  private work: Promise<unknown> = Promise.resolve();
  private warm = false;
  private revived = false;
  private changesShown = 0;

  constructor(
    readonly engine: Engine,
    private readonly onFailure: (message: string, retry?: () => void) => void,
    /** With this, the engine is left alone until the reader does something that was not recorded. */
    private readonly recording?: RecordingFile,
  ) {
    this.run = new Run(recording ?? engine);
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

  /** Of the branch on show, at its end, if the engine has said. */
  get digest(): string | undefined {
    return this.run.digest;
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
      const run =
        branch && (await this.replay(branch.inputs, branch.end, branch.recorded ? this.recording : undefined));
      if (!branch || !run) return false;
      this.playing.value = false;
      // A corrected model may end a replay a little later. A cursor that was at the end must not be left in the past.
      await this.adopt(branches, index, run, branch.cursor >= branch.end ? run.end : branch.cursor);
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

  /** Puts the engine in a recording's place, by replaying what has been shown. It says false if that is cancelled. */
  protected async handOver(): Promise<boolean> {
    if (!this.run.playback) return true;
    const run = await this.replay(this.run.inputs, this.run.end);
    if (run) await this.adopt(this.branches.value, this.branch.value, run, this.cursor.value);
    return run !== undefined;
  }

  protected async replay(inputs: readonly Input[], until: number, recording?: RecordingFile): Promise<Run | undefined> {
    const run = new Run(recording ?? this.engine);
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

  protected split(fork: Input, run: Run, cursor: number): Promise<void> {
    const branches = [...this.allBranches(), { inputs: run.inputs, end: run.end, cursor, fork }];
    return this.adopt(branches, branches.length - 1, run, cursor);
  }

  private async adopt(branches: readonly Branch[], index: number, run: Run, cursor: number): Promise<void> {
    const world = await run.store.worldAt(Math.min(cursor, run.end));
    if (run !== this.run) this.run.close();
    this.run = run;
    batch(() => {
      this.branches.value = branches;
      this.branch.value = index;
      this.publish(world, Math.min(cursor, run.end));
    });
  }

  /** Takes in the stride that the engine is ahead by, if it is. */
  protected abstract catchUp(): Promise<void>;

  protected async show(wanted: number): Promise<void> {
    const time = Math.min(Math.max(wanted, 0), this.run.end);
    const world = await this.run.store.worldAt(time);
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
  protected inTurn<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    // That the run has filled up is told when the clock is next asked to move.
    const unlessFull = (error: unknown): Promise<void> | undefined =>
      error instanceof Full ? undefined : Promise.reject(error);
    return this.enqueue(() => (this.run.isAhead ? this.catchUp().catch(unlessFull).then(task) : task()));
  }

  /** Like inTurn, but the engine may be a stride ahead. */
  protected enqueue<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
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
