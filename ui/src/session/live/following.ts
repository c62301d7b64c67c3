import { signal } from "@preact/signals";
import type { Engine } from "../../sources/engine";
import type { Action } from "../../sources/source";
import type { FeedEnd, UpFeed } from "../../sources/up-feed";
import type { OnFailure } from "../notice";
import type { Speed } from "../pace";
import { Simulation } from "../simulation";

/** While it catches up, the page draws a picture this often, in milliseconds. */
const catchUpFrame = 250;
/** A slow frame plays the past no further than one of this many milliseconds would. */
const longestFrame = 100;

/** Something that the reader wants done to a run. */
export type Deed = (simulation: Simulation) => Promise<void>;

/**
 * A simulation that follows the run of `raftarium up`. It has one branch, whose inputs and clock are the server's.
 * What the reader does goes to the server, wherever the cursor is.
 */
export class Following extends Simulation {
  /** Why the page has stopped, once it has shown all that it will. "limit" is the page's own. */
  readonly end = signal<FeedEnd | "limit" | undefined>(undefined);
  /** How many whole seconds the page's run is behind the real one. */
  readonly lag = signal(0);
  /** The first time at which the two runs were found to have different digests. */
  readonly differsAt = signal<number | undefined>(undefined);
  /** It is given what the reader does once the real run can no longer be followed. */
  onDeedAfterEnd?: (deed: Deed) => void;

  constructor(
    engine: Engine,
    private readonly complain: OnFailure,
    readonly feed: UpFeed,
  ) {
    super(engine, complain);
    this.setCanBranch();
  }

  override close(): void {
    this.feed.close();
    super.close();
  }

  /** Input takes a while to come back, so no terminal can be trusted to be idle. */
  override mayHoldPassword(): boolean {
    return true;
  }

  override async frame(speed: Speed, elapsed: number): Promise<void> {
    const { playhead, branches } = this;
    if (branches.closed) return;
    await this.inTurn(async () => {
      const wasAtEnd = playhead.cursor.value === playhead.end.value;
      const hasGrown = !this.end.value && (await this.catchUp());
      const now = playhead.cursor.value;
      const isOver = this.end.value !== undefined && wasAtEnd;
      if (playhead.playing.value && !wasAtEnd && now < playhead.stopAt) {
        const { world } = playhead.scene.value;
        return playhead.playOn(playhead.pace.next(speed, Math.min(elapsed, longestFrame), world, now, false));
      }
      const follows = playhead.playing.value && wasAtEnd;
      if (follows) playhead.pace.at(1, elapsed);
      if (hasGrown) await playhead.show(follows ? branches.run.end : now);
      if (isOver || !follows) playhead.playing.value = false;
    });
  }

  override async runToNextMoment(): Promise<void> {
    const { playhead } = this;
    await this.inTurn(() => playhead.show(playhead.momentAfter(playhead.cursor.value) ?? this.branches.run.end));
  }

  override async input(action: Action): Promise<void> {
    if (this.end.value) return this.onDeedAfterEnd?.((copy) => copy.input(action));
    const problem = this.feed.send(action);
    if (problem) return this.complain(`That was not sent: ${problem}.`);
    this.playhead.setPlaying(true);
    await this.inTurn(() => this.playhead.show(this.branches.run.end));
  }

  override async actBefore(time: number, text: string): Promise<void> {
    this.onDeedAfterEnd?.((copy) => copy.actBefore(time, text));
  }

  /** Gives the run what has arrived, for as long as one frame may take. It says whether anything has changed. */
  private async catchUp(): Promise<boolean> {
    const { feed } = this;
    const { run } = this.branches;
    const [before, inputsBefore] = [run.end, run.inputs];
    const due = performance.now() + catchUpFrame;
    while (!this.branches.closed && !run.limit) {
      const mark = feed.next;
      if (mark && mark.t <= run.end) {
        feed.take();
        if (mark.op !== "check") await run.give(mark);
        else if ((await run.ask({ op: "digest" }))?.digest !== mark.digest) this.differsAt.value ??= mark.t;
        continue;
      }
      const goal = Math.min(mark?.t ?? feed.horizon, feed.horizon);
      if (run.end >= goal || performance.now() > due) break;
      await run.advanceBatch(goal);
    }
    await run.takePrefetched();
    this.lag.value = Math.max(Math.floor((feed.clock - run.end) / 1e6), 0);
    if (run.limit) {
      feed.close();
      this.end.value = "limit";
    } else if (!feed.next && run.end >= feed.horizon) this.end.value = feed.end.value;
    this.setCanBranch();
    return run.end !== before || run.inputs !== inputsBefore;
  }

  /** After the end, acting in the past does start a branch, though in a copy. */
  private setCanBranch(): void {
    this.branches.run.capabilities.canBranch = this.end.peek() !== undefined;
  }
}
