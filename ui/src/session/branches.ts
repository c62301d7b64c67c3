import { batch, signal } from "@preact/signals";
import type { Typing } from "../generated/protocol";
import type { Engine } from "../sources/engine";
import type { RecordingFile } from "../sources/playback";
import { Run } from "../sources/run";
import { conceal } from "../sources/secrets";
import type { Input } from "../sources/source";
import { withoutStandIn } from "../sources/stand-in";
import { Playhead } from "./playhead";
import type { Plan, Recovery } from "./recovery";

/** One way that a run went. */
export interface Branch {
  inputs: readonly Input[];
  end: number;
  cursor: number;
  /** The input with which it left its parent. The first branch has none. */
  fork?: Input;
  /** It has only been played from a recording. */
  recorded?: boolean;
  /** How to store its inputs. A branch that has only been read from storage needs nothing. */
  typing?: Typing;
}

/** A branch as it may be stored, without its passwords. */
export function storedForm({ typing, ...branch }: Branch): Omit<Branch, "typing"> & { inputs: Input[] } {
  const { inputs, fork } = branch;
  if (!typing) return { ...branch, inputs: [...inputs] };
  const stored = conceal(inputs, typing);
  const kept = stored.filter((input) => input !== undefined);
  if (fork?.op !== "type") return { ...branch, inputs: kept };
  const index = inputs.findIndex((input) => input.op === "type" && input.t === fork.t && input.text === fork.text);
  return { ...branch, inputs: kept, fork: stored[index] ?? { ...fork, text: "" } };
}

/**
 * The histories that the reader has made by acting in the past. Only the branch on show is in the engine, and the
 * others are replayed when they are wanted. The asynchronous methods must be called from the playhead's queue.
 */
export class Branches {
  /** The entry of the branch on show is out of date, but for its fork. `snapshot` gives it up to date. */
  readonly all = signal<readonly Branch[]>([{ inputs: [], end: 0, cursor: 0 }]);
  /** The index of the branch on show. */
  readonly current = signal(0);
  /** The share of a replay that is done, while one is under way. */
  readonly replaying = signal<number | undefined>(undefined);
  readonly playhead: Playhead;
  /** The run of the branch on show, which is the playhead's source. */
  run: Run;
  closed = false;

  constructor(
    private readonly engine: Engine,
    private readonly recovery: Recovery,
    private readonly recording?: RecordingFile,
  ) {
    this.run = new Run(recording ?? engine);
    this.playhead = new Playhead(this.run);
  }

  close(): void {
    this.closed = true;
    this.run.close();
  }

  /** Every branch as it now stands. */
  snapshot(): Branch[] {
    const { inputs, typing, end, playback } = this.run;
    const shown = { inputs, typing, end, cursor: this.playhead.cursor.value, recorded: playback !== undefined };
    return this.all.value.map((branch, index) => (index === this.current.value ? { ...branch, ...shown } : branch));
  }

  /** Shows one of its own branches, or of a saved run's. It returns false if the replay was cancelled. */
  async switchTo(index: number, saved?: readonly Branch[]): Promise<boolean> {
    if (!saved && index === this.current.value) return true;
    const branches = saved ?? this.snapshot();
    const branch = branches[index];
    if (!branch) return false;
    const run = await this.replay(branch.inputs, branch.end, branch.recorded ? this.recording : undefined);
    if (!run) return false;
    this.playhead.playing.value = false;
    // A corrected model may end a replay a little later. A cursor that was at the end must not be left in the past.
    await this.show(branches, index, run, branch.cursor >= branch.end ? run.end : branch.cursor);
    return true;
  }

  /** Adds a run as a new branch, and shows it. */
  add(fork: Input, run: Run, cursor: number): Promise<void> {
    const branches = [...this.snapshot(), { inputs: run.inputs, end: run.end, cursor, fork }];
    return this.show(branches, branches.length - 1, run, cursor);
  }

  /** Puts the engine in a recording's place, by replaying what has been shown. It returns false if that is cancelled. */
  async moveToEngine(): Promise<boolean> {
    if (!this.run.playback) return true;
    const run = await this.replay(this.run.inputs, this.run.end);
    if (run) await this.show(this.all.value, this.current.value, run, this.playhead.cursor.value);
    return run !== undefined;
  }

  /** Replays the branch on show without the playground's cluster. It returns false if it has left it as it was. */
  async dropStandIn(): Promise<boolean> {
    this.run.isDisplaced = false;
    const [first, ...rest] = this.run.inputs;
    const text = withoutStandIn(first);
    // Steps are a quiz's, which are written for the cluster on show.
    if (!first || !text || rest.some(({ op }) => op === "step")) return false;
    const run = await this.replay([{ op: "submit", text, t: first.t }, ...rest], this.run.end);
    if (run) await this.show(this.all.value, this.current.value, run, run.end);
    return run !== undefined;
  }

  /** Replays the branch on show if an error is the engine's death, and throws any other. False means cancelled. */
  async restoreAfter(error: unknown): Promise<boolean> {
    const plan = this.planAfter(error, this.run, { inputs: this.run.inputs, until: this.run.end });
    const run = await this.replay(plan.inputs, plan.until);
    if (!run) return false;
    const { cursor, end } = this.playhead;
    await this.show(this.all.value, this.current.value, run, cursor.value === end.value ? run.end : cursor.value);
    return true;
  }

  /** Makes a run from inputs, and outlasts the engine's death. It returns undefined if the replay is cancelled. */
  async replay(inputs: readonly Input[], until: number, recording?: RecordingFile): Promise<Run | undefined> {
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
      const plan = this.planAfter(error, run, { inputs, until });
      return await this.replay(plan.inputs, plan.until);
    } finally {
      if (!done) run.close();
      this.replaying.value = undefined;
    }
  }

  cancelReplay(): void {
    this.replaying.value = undefined;
  }

  private planAfter(error: unknown, run: Run, wanted: Plan): Plan {
    if (this.closed) throw error;
    return this.recovery.planAfter(error, run, wanted);
  }

  private async show(branches: readonly Branch[], index: number, run: Run, cursor: number): Promise<void> {
    const time = Math.min(cursor, run.end);
    const world = await run.worldAt(time);
    if (run !== this.run) this.run.close();
    this.run = run;
    batch(() => {
      this.all.value = branches;
      this.current.value = index;
      this.playhead.publish(run, world, time);
    });
  }
}
