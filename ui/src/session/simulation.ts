import { signal } from "@preact/signals";
import type { EngineRequest, EngineResponse } from "../generated/protocol";
import { type Engine, Full, failureOf, Unavailable } from "../sources/engine";
import type { RecordingFile } from "../sources/playback";
import { inputsBefore, withoutLinesAfter } from "../sources/programs";
import { Run } from "../sources/run";
import { conceal, mayHoldPassword } from "../sources/secrets";
import { type Action, countBusy, type Input } from "../sources/source";
import { type Branch, Branches } from "./branches";
import type { OnFailure } from "./notice";
import type { Move, Speed } from "./pace";
import type { Playhead } from "./playhead";
import { Recovery } from "./recovery";
import { terminalNumbers } from "./terminal-tabs";

/** A slow frame moves the clock no further than one of this many milliseconds would. */
const longestFrame = 100;
/** When the engine cannot keep up, a picture is drawn this often, in milliseconds. The engine stands idle meanwhile. */
const fullSpeedFrame = 250;
/** How far one step looks for an event, in microseconds. */
const stepReach = 5_000_000;

/** A story's steps. The first branch is kept for them, and there the clock does not run between two steps. */
export interface StorySteps {
  hasMore(): boolean;
  playNext(): Promise<void>;
}

/** The part of a player that runs the engine: it keeps the run's clock in step with the screen, and gives it input. */
export class Simulation {
  readonly recovery: Recovery;
  readonly branches: Branches;
  readonly playhead: Playhead;
  /** Input that has not reached the run yet, as while the engine downloads. A saved run holds it too. */
  readonly pendingInput = signal<readonly Action[]>([]);
  story?: StorySteps;
  /** It is called when the playground's cluster has made way for one that a command makes. */
  onDisplaced?: () => void;
  private warmedUp = false;
  /** True from when an input joins the run until the engine has answered it. */
  private giving = false;

  constructor(
    readonly engine: Engine,
    private readonly onFailure: OnFailure,
    recording?: RecordingFile,
  ) {
    this.recovery = new Recovery(onFailure);
    this.branches = new Branches(engine, this.recovery, recording);
    this.playhead = this.branches.playhead;
  }

  /** The digest of the branch on show, at its end, if the engine has given it. */
  get digest(): string | undefined {
    return this.run.digest;
  }

  /** Whether a command is under way with the clock running, or is about to be. */
  get isRunning(): boolean {
    return this.giving
      ? !this.playhead.stepping.value
      : this.playhead.playing.value && countBusy(this.run.terminal) > 0;
  }

  /** The pending input as it may be stored, without what could turn out to be a password. */
  get storedPending(): Action[] {
    const { inputs, typing } = this.run;
    const stored = conceal([...inputs, ...this.pendingInput.value], typing);
    return stored.slice(inputs.length).filter((action) => action !== undefined);
  }

  /** Whether a password prompt could read some of a text, were it typed now into a terminal that looks idle or not. */
  mayHoldPassword(text: string, looksIdle: boolean): boolean {
    const pending = this.pendingInput.peek();
    const isIdle = looksIdle && !this.giving && pending.length === 0;
    return mayHoldPassword(text, [...this.run.inputs, ...pending], isIdle);
  }

  close(): void {
    this.branches.close();
  }

  /** Starts to load the engine, for a reader who is about to need it. */
  warmUp(): void {
    if (this.run.playback && !this.warmedUp) new Run(this.engine, true).close();
    this.warmedUp = true;
  }

  /** Moves the cursor on by one frame. At the end of the run, that moves the engine's clock. */
  async frame(speed: Speed, elapsed: number): Promise<void> {
    const { playhead } = this;
    if (playhead.terminal.value.waiting) return;
    if (!playhead.playing.value) {
      if (this.run.isPrefetching) await this.enqueue(() => this.takePrefetched());
      return;
    }
    await this.enqueue(async () => {
      const now = playhead.cursor.value;
      const isStep = this.run.inputs.findLast(({ t }) => t <= now)?.op === "step";
      playhead.pace.leisurely = isStep && playhead.terminal.value.busy;
      const busy = playhead.pace.leisurely || this.awaitsCommand(now);
      const move = playhead.pace.next(speed, Math.min(elapsed, longestFrame), playhead.scene.value.world, now, busy);
      if (now >= playhead.stopAt || this.isBetweenSteps) playhead.playing.value = false;
      else if (this.isAtEnd) await this.advanceBy(move, busy);
      else await playhead.playOn(move);
    });
  }

  /** Starts the story's next step, if the run is waiting for it. */
  async continueStory(): Promise<void> {
    if (this.isBetweenSteps) await this.story?.playNext();
  }

  /** Shows the next event that has a sentence, and runs the engine up to it if need be. */
  async runToNextMoment(): Promise<void> {
    const { playhead } = this;
    // Input that is still waiting its turn may move the cursor on, and a step must not undo that.
    const from = this.isBetweenSteps ? playhead.cursor.value : Number.POSITIVE_INFINITY;
    if (this.isBetweenSteps) await this.continueStory();
    await this.inTurn(async () => {
      const start = this.isAtEnd ? Math.min(from, playhead.cursor.value) : playhead.cursor.value;
      const wasBusy = this.isBusy;
      const canGoOn = (): boolean => !this.run.terminal.waiting && !this.storyWaits && !this.branches.closed;
      while (playhead.momentAfter(start) === undefined && this.run.end < Math.floor(start + stepReach) && canGoOn()) {
        const before = this.run;
        await this.advance(start + stepReach, true);
        if (wasBusy !== this.isBusy || before !== this.run || before.playback?.isOver) break;
      }
      await playhead.show(playhead.momentAfter(start) ?? this.run.end);
    });
  }

  /** Gives the terminal some input at the cursor. In the past, or in a story, that starts a branch. */
  async input(action: Action): Promise<void> {
    if (action.op === "interrupt" && this.branches.replaying.value !== undefined) return this.branches.cancelReplay();
    this.pendingInput.value = [...this.pendingInput.peek(), action];
    await this.inTurn(() => this.giveAtCursor(action));
    this.dropPending(action);
  }

  /** Runs a command early enough to act on something that happens at a time, and shows that time. */
  async actBefore(time: number, text: string): Promise<void> {
    this.playhead.setPlaying(false);
    await this.inTurn(async () => {
      // An action lands on the first whole millisecond after it is given.
      const latest = Math.ceil(Math.floor(time) / 1000) * 1000 - 1001;
      const at = Math.min(this.playhead.cursor.value, latest);
      const fork: Input = { op: "act", text, t: at };
      const before = this.run.inputs.filter(({ t }) => t <= at).map((input) => withoutLinesAfter(input, time));
      const after = this.run.inputs.filter(({ t }) => t > at && t < time);
      const run = await this.branches.replay([...before, fork, ...after], time);
      if (run) await this.branches.add(fork, run, run.end);
    });
  }

  /** Shows one of the run's own branches, or of a saved run's. It returns false if the replay was cancelled. */
  async switchTo(index: number, saved?: readonly Branch[]): Promise<boolean> {
    return (await this.inTurn(() => this.branches.switchTo(index, saved))) ?? false;
  }

  /** Queues a story's step. The clock stops the instant it ends, as between a file's commands. */
  async perform(step: number, commands: string[], script?: boolean, copied?: string[]): Promise<void> {
    const { playhead } = this;
    await this.inTurn(async () => {
      playhead.pace.refresh();
      playhead.stopAt = Number.POSITIVE_INFINITY;
      await this.run.give({ op: "step", step, commands, script, copied });
      playhead.playing.value = this.isBusy && !playhead.stepping.value;
      await playhead.show(this.run.end);
    });
  }

  /** Runs whatever is queued at full speed. It returns whether that ended before the reader paused. */
  async fastForward(wanted = (): boolean => true): Promise<boolean> {
    const runBatch = async (): Promise<boolean> => {
      const { busy, waiting } = this.run.terminal;
      const goOn = busy && !waiting && !this.playhead.stepping.value && !this.branches.closed && wanted();
      await (goOn ? this.advanceAtFullSpeed() : this.takePrefetched());
      return goOn;
    };
    // Each batch takes its own turn, so that Ctrl-C and Pause get in between.
    let more = true;
    while (more) more = (await this.enqueue(runBatch)) ?? false;
    return !this.isBusy;
  }

  /** The words that could finish the last one of a line. */
  async complete(text: string, number = 1): Promise<string[]> {
    const terminal = number === 1 ? undefined : number;
    return (await this.ask({ op: "complete", text, terminal }))?.completions ?? [];
  }

  /** Asks about the whole of the branch on show. Saving may move its clock to a whole millisecond. */
  ask(request: EngineRequest): Promise<EngineResponse | undefined> {
    return this.inTurn(async () => {
      const needsEngine = this.run.playback?.canAnswer(request) === false;
      if (needsEngine && !(await this.branches.moveToEngine())) return undefined;
      const wasAtEnd = this.isAtEnd;
      const response = await this.run.ask(request);
      await this.playhead.show(wasAtEnd ? this.run.end : this.playhead.cursor.value);
      return response;
    });
  }

  /** Queues a task, which finds the engine and the cursor at rest. A failure is reported, and gives undefined. */
  inTurn<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    return this.enqueue(async () => {
      if (this.run.isPrefetching) {
        await this.takePrefetched().catch((error: unknown) => {
          // That the run has filled up is told when the clock is next asked to move.
          if (!(error instanceof Full)) throw error;
        });
      }
      return task();
    });
  }

  private get run(): Run {
    return this.branches.run;
  }

  private get isBusy(): boolean {
    return this.run.terminal.busy;
  }

  /** Whether the reader is waiting for a command to end. The clock must not hurry for one that waits for the reader. */
  private awaitsCommand(now: number): boolean {
    const first = this.playhead.terminal.value;
    return terminalNumbers.some((number) => {
      const { command, isEndless } = this.run.history.terminals.standingAt(number, now);
      const state = number === 1 ? first : first.extras?.find(({ terminal }) => terminal === number);
      return (state?.busy ?? command !== undefined) && !isEndless && !state?.reading;
    });
  }

  private get isAtEnd(): boolean {
    return this.playhead.cursor.value === this.run.end;
  }

  private get storyWaits(): boolean {
    return this.branches.current.value === 0 && !this.isBusy && (this.story?.hasMore() ?? false);
  }

  private get isBetweenSteps(): boolean {
    return this.storyWaits && this.isAtEnd;
  }

  private async giveAtCursor(action: Action): Promise<void> {
    const { playhead, branches } = this;
    const at = playhead.cursor.value;
    const earlier = inputsBefore(this.run.inputs, at);
    // A playground's recording begins with its first input.
    if (this.isAtEnd && this.run.inputs.length > 0 && !(await branches.moveToEngine())) return;
    const run = at < this.run.end ? await branches.replay(earlier, at) : this.run;
    if (!run) return;
    const isInPast = run !== this.run;
    // Whoever types a command into the past wants to see what comes of it.
    if (isInPast && action.op === "type") playhead.stepping.value = false;
    if (isInPast || (this.story && branches.current.value === 0)) await branches.add({ ...action, t: at }, run, at);
    if (!this.awaitsCommand(at)) playhead.pace.refresh();
    this.dropPending(action);
    this.giving = true;
    try {
      await run.give(action);
      // Input lands on the next millisecond. Going there shows its effect even while paused.
      await this.advance(playhead.stepping.value ? run.end - (run.end % 1000) + 1000 : run.end, false);
    } finally {
      this.giving = false;
    }
    playhead.stopAt = Number.POSITIVE_INFINITY;
    playhead.playing.value ||= !playhead.stepping.value;
  }

  private dropPending(action: Action): void {
    const pending = this.pendingInput.peek();
    if (pending.includes(action)) this.pendingInput.value = pending.filter((other) => other !== action);
  }

  /** Runs the engine for one frame. A span of more than one batch is run at full speed. */
  private advanceBy({ span, toEvent }: Move, busy: boolean): Promise<void> {
    const { end, batchSpan, playback, isPrefetching } = this.run;
    if (playback) return this.advance(end + span, toEvent);
    if (busy && !toEvent && span > batchSpan) return this.advanceAtFullSpeed(span);
    if (isPrefetching) return this.takePrefetched();
    return this.advance(end + Math.min(span, batchSpan), toEvent);
  }

  private advance(until: number, toEvent: boolean): Promise<void> {
    return this.moveEnd(until, (run) => run.advance(until, toEvent));
  }

  /** Runs one batch, or as many as a span takes, if they can be done before the next picture is due. */
  private advanceAtFullSpeed(span = 0): Promise<void> {
    const { queue, playing } = this.playhead;
    return this.moveEnd(Number.POSITIVE_INFINITY, async (run) => {
      const goal = run.end + span;
      const due = performance.now() + fullSpeedFrame;
      const isWanted = (): boolean => queue.length === 1 && playing.value && performance.now() < due;
      do await run.advanceBatch(Number.POSITIVE_INFINITY);
      while (run.isPrefetching && run.end < goal && isWanted());
    });
  }

  /** Awaits the prefetched advance, if there is one, and shows its events. */
  private async takePrefetched(): Promise<void> {
    if (this.run.isPrefetching) await this.moveEnd(this.run.end, (run) => run.takePrefetched());
  }

  /** Moves the end of the run, and the cursor with it. The engine takes over from a recording that has run out. */
  private async moveEnd(until: number, move: (run: Run) => Promise<void>): Promise<void> {
    const { playhead } = this;
    const wasBusy = this.isBusy;
    const needsEngine = this.run.playback?.isOver && until > this.run.end;
    if (needsEngine && !(await this.branches.moveToEngine())) playhead.setPlaying(false);
    await move(this.run);
    if (this.run.isDisplaced && (await this.branches.dropStandIn())) this.onDisplaced?.();
    if (wasBusy && !this.isBusy && this.run.inputs.at(-1)?.op === "step") playhead.playing.value = false;
    await playhead.show(this.run.end);
    if (this.run.limit) throw new Full(this.run.limit);
  }

  /** Like inTurn, but the task may find an advance prefetched. */
  private enqueue<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    const { playhead, branches, recovery } = this;
    return playhead.queue.add(async () => {
      const given = this.run.inputs;
      try {
        const result = await this.withRecovery(task);
        if (recovery.halted) playhead.playing.value = false;
        if (!branches.closed) recovery.report();
        return result;
      } catch (error) {
        const gaveInput = given !== this.run.inputs;
        this.fail(error, gaveInput ? undefined : () => void this.inTurn(task));
        return undefined;
      } finally {
        recovery.endTask();
      }
    });
  }

  /** If the engine dies under a task, this restores the run, and tries again unless the task's input is in it. */
  private async withRecovery<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    const { playing, stepping } = this.playhead;
    const before = this.run.inputs;
    try {
      return await task();
    } catch (error) {
      const { inputs } = this.run;
      if (!(await this.branches.restoreAfter(error))) {
        this.recovery.endTask();
        playing.value = false;
        return undefined;
      }
      if (this.recovery.halted) return undefined;
      if (inputs.length === before.length && inputs.at(-1)?.t === before.at(-1)?.t) return this.withRecovery(task);
      playing.value ||= this.isBusy && !stepping.value;
      return undefined;
    }
  }

  /** Tells the reader of a failure. The run pauses if the engine may come back, and otherwise closes. */
  private fail(error: unknown, retry: (() => void) | undefined): void {
    const mayPass = error instanceof Unavailable && !(error instanceof Full);
    const message = failureOf(error, this.run.playback !== undefined);
    if (!this.branches.closed) this.onFailure(message, mayPass ? retry : undefined);
    if (error instanceof Unavailable) this.playhead.playing.value = false;
    else this.branches.close();
  }
}
