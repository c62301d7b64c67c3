import { signal } from "@preact/signals";
import type { EngineRequest, EngineResponse } from "../generated/protocol";
import { Full } from "../sources/engine";
import type { Action, Input, Run } from "../sources/run";
import type { Subject } from "../state/moments";
import { countUpTo } from "../state/timed";
import { Deck } from "./deck";
import { Pace, type Speed } from "./pace";

/** A slow frame moves the clock no further than one of this many milliseconds would. */
const longestFrame = 100;
/** When the engine cannot keep up, a picture is drawn this often. The engine stands idle meanwhile. */
const hurriedFrame = 250;
/** How far one step looks for an event. */
const stepReach = 5_000_000;

/** A story. The first branch is kept for it, and there the clock does not run between its steps. */
export interface Script {
  hasMore(): boolean;
  goOn(): Promise<void>;
}

/** Plays a run: it keeps the engine's clock in step with the screen, and gives it the reader's input. */
export class Player extends Deck {
  readonly pace = new Pace();
  readonly speed = signal<Speed>("auto");
  readonly selection = signal<Subject | undefined>(undefined);
  /** Input that has not reached the run yet, as while the engine downloads. A saved run holds it too. */
  readonly accepted = signal<readonly Action[]>([]);
  script?: Script;
  /** Where playing the past is to pause. */
  private stopAt = Number.POSITIVE_INFINITY;
  /** True from when an input joins the run until the engine has answered it. */
  private giving = false;

  /** Whether a command is under way with the clock running, or is about to be. */
  get isRunning(): boolean {
    return this.giving ? !this.stepping.value : this.playing.value && this.busyAtEnd;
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
    this.accepted.value = [...this.accepted.peek(), action];
    await this.inTurn(() => this.giveAtCursor(action));
    this.release(action);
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
  async perform(step: number, commands: string[], script?: boolean): Promise<void> {
    await this.inTurn(async () => {
      this.pace.refresh();
      this.stopAt = Number.POSITIVE_INFINITY;
      await this.run.give({ op: "step", step, commands, script });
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
    this.release(action);
    this.giving = true;
    try {
      await run.give(action);
      // Input lands on the next millisecond. Going there shows its effect even while paused.
      await this.advance(this.stepping.value ? run.end - (run.end % 1000) + 1000 : run.end, false);
    } finally {
      this.giving = false;
    }
    this.stopAt = Number.POSITIVE_INFINITY;
    this.playing.value ||= !this.stepping.value;
  }

  private release(action: Action): void {
    const accepted = this.accepted.peek();
    if (accepted.includes(action)) this.accepted.value = accepted.filter((other) => other !== action);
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

  protected override async catchUp(): Promise<void> {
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
}
