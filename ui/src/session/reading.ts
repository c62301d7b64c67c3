import { batch, computed, effect, signal } from "@preact/signals";
import type { Mismatch, ReportOutcome, Story } from "../generated/protocol";
import type { Input } from "../sources/source";
import type { SimulatedPlayer } from "./player";
import type { StorySteps } from "./simulation";
import { type Step, stepOfEachCommand, stepsOf } from "./steps";

/** The answer of a reader who did not want to guess. */
export const noGuess = -1;

interface Move {
  /** Show where the step ends, with no question and no animation. */
  instantly?: boolean;
  /** Play it on top of the reader's changes, and not as it was written. */
  keepChanges?: boolean;
  /** Play the step, even if the reader has already seen it. */
  again?: boolean;
}

/** How the layout on show wants the steps to be turned. */
interface Manner {
  /** A step's animation waits for this many milliseconds. */
  leadIn?: number;
  /** Next asks a question even if it has been answered. */
  asksAgain?: boolean;
  /** What Next does at the last step. */
  afterLast?: () => void;
}

type StepInput = Extract<Input, { op: "step" }>;

/** A reader's place in a story. Step 0 is the introduction, which builds the cluster at once. */
export class Reading implements StorySteps {
  readonly steps: Step[];
  /** The last step that Next leads to. A drill has only its introduction. */
  readonly last: number;
  readonly current = signal(0);
  /** The current step waits for the reader's prediction. */
  readonly asking = signal(false);
  readonly answers = signal<Readonly<Record<number, number>>>({});
  /** The run's digest at the end of the last step. */
  readonly digest = signal<string | undefined>(undefined);
  /** Where the story, played as written, fails as it would under `raftarium run`. Their steps are those on the page. */
  readonly mismatches = signal<Mismatch[]>([]);
  /** What has come of a bug report, as far as it has been played as written. */
  readonly outcome = signal<ReportOutcome | undefined>(undefined);
  /** The first step that does not run, once a script has exited before its end. */
  readonly firstSkipped = signal(Number.POSITIVE_INFINITY);
  /** Whether the cursor has reached the end of the current step, or with a question open, of the step before. */
  readonly hasPlayed = computed(() => {
    const { cursor, inputs, terminal } = this.player;
    // The span is not a signal, and changes with these two.
    void [inputs.value, terminal.value];
    const { end = Number.POSITIVE_INFINITY } = this.span(this.current.value - Number(this.asking.value));
    return cursor.value >= end;
  });
  manner: Manner = {};
  private moves: Promise<void> = Promise.resolve();
  private movesLeft = 0;
  private latestMove = 0;
  private compared = -1;

  constructor(
    readonly story: Story,
    readonly player: SimulatedPlayer,
  ) {
    this.steps = stepsOf(story);
    this.last = this.steps.some(({ part }) => part === "goal") ? 0 : this.steps.length - 1;
    player.simulation.story = this;
    effect(() => this.follow(player.cursor.value));
    effect(() => {
      const atRest = !player.terminal.value.busy && player.onFirstBranch && !player.busyAtEnd;
      const started = lastOf(player.inputs.value);
      // A review takes in the whole file, so the steps on the way to a later one do without.
      const hasArrived = started >= this.current.value - Number(this.asking.value);
      if (atRest && hasArrived && started > this.compared) void this.review(started);
    });
  }

  /** The clusters that the story is about at this step, if it has said. */
  get clusters(): string[] | undefined {
    const played = this.current.value - Number(this.asking.value);
    return this.steps.findLast(({ clusters }, step) => clusters && step <= played)?.clusters;
  }

  /** Whether the step on show is the last of a bug report, which says what came of it. */
  get isAtOutcome(): boolean {
    return this.story.report === true && this.current.value === this.last && this.player.onFirstBranch;
  }

  hasMore(): boolean {
    return this.started < this.last;
  }

  playNext(): Promise<void> {
    if (this.asking.value) this.answers.value = { ...this.answers.value, [this.current.value]: noGuess };
    return this.move(this.started + 1, {});
  }

  /** Plays the next step, or shows where any other ended. A step with a question asks it first. */
  goTo(step: number, how: Move = {}): Promise<void> {
    this.player.stepping.value = false;
    return this.move(step, how);
  }

  /** Next or Back. Next at a question reveals its answer. */
  async turn(by: 1 | -1): Promise<void> {
    const step = this.current.value + by;
    if (by > 0 && this.asking.value) await this.answer(noGuess);
    else if (step > this.last) this.manner.afterLast?.();
    else if (step >= 0) await this.goTo(step);
  }

  /** Plays the current step again from its start. */
  replay(): Promise<void> {
    // A reader who jumped past a question has seen its answer.
    if (this.steps[this.current.value]?.question) {
      this.answers.value = { [this.current.value]: noGuess, ...this.answers.value };
    }
    return this.goTo(this.current.value, { again: true });
  }

  /** Plays on from a pause, up to the end of the current step. */
  resume(): void {
    const { end = Number.POSITIVE_INFINITY } = this.span(this.current.value);
    this.player.stepping.value = false;
    void this.player.playBetween(this.player.cursor.value, end);
  }

  /** Forgets the current step's answer, and puts its question again. */
  askAgain(): Promise<void> {
    const { [this.current.value]: _, ...others } = this.answers.value;
    this.answers.value = others;
    return this.goTo(this.current.value, { again: true });
  }

  answer(choice: number): Promise<void> {
    this.answers.value = { ...this.answers.value, [this.current.value]: choice };
    return this.goTo(this.current.value);
  }

  /** When a step began and ended on the branch on show, as far as it has. */
  span(step: number): { start?: number; end?: number } {
    const played = this.player.inputs.peek().filter(isStep);
    const start = played.find((input) => input.step === step)?.t;
    const next = played.find((input) => input.step > step)?.t;
    if (start === undefined || next !== undefined || this.player.busyAtEnd) return { start, end: next };
    return { start, end: Math.max(start, this.player.scene.peek().outline.activity.at(-1)?.t ?? 0) };
  }

  /** All that a step has done on the branch on show comes after this time, which is infinite until it begins. */
  startOf(step: number): number {
    if (step === 0) return Number.NEGATIVE_INFINITY;
    const input = this.player.inputs.value.find((input) => isStep(input) && input.step === step);
    return input?.t ?? Number.POSITIVE_INFINITY;
  }

  /** Whether the reader did something on the branch on show before a step had ended. Its words may then not hold. */
  isChangedAt(step: number): boolean {
    const inputs = this.player.inputs.value;
    const own = inputs.find((input) => !isStep(input));
    if (!own) return false;
    const played = inputs.slice(0, inputs.indexOf(own)).find((input) => isStep(input) && input.step === step);
    if (!played) return true;
    const { activity } = this.player.scene.peek().outline;
    const ended = activity.filter(({ t, busy }) => !busy && t > played.t && t <= own.t);
    return ended.length < (this.steps[step]?.commands.length ?? 0);
  }

  private get started(): number {
    return lastOf(this.player.inputs.peek());
  }

  /** Whether the latest command is one that the reader typed. */
  private get isOwnCommand(): boolean {
    const last = this.player.inputs.peek().findLast((input) => input.op !== "act" && !("terminal" in input));
    const running = this.player.scene
      .peek()
      .history.terminal.findLast((block) => block.type === "command" && !block.action);
    return (
      (last?.op === "type" || last?.op === "submit") &&
      !this.steps[this.started]?.commands.includes(running?.text ?? "")
    );
  }

  private move(step: number, { instantly = false, keepChanges = false, again = false }: Move): Promise<void> {
    const isAhead = step > this.current.value;
    const isNext = isAhead || again || (step === this.current.value && this.asking.value);
    const isOpen = !(step in this.answers.value) || (isAhead && this.manner.asksAgain === true);
    // The answer that a story gives may be wrong once the reader has changed the run.
    const asks = isNext && !instantly && !keepChanges && !!this.steps[step]?.question && isOpen;
    batch(() => {
      this.current.value = step;
      this.asking.value = asks;
    });
    this.movesLeft++;
    const id = ++this.latestMove;
    this.moves = this.moves.then(async () => {
      const wanted = (): boolean => id === this.latestMove;
      const arrived =
        !wanted() ||
        ((keepChanges || (await this.player.simulation.switchTo(0))) &&
          (await this.reach(asks ? step - 1 : step, isNext && !asks && !instantly, wanted)));
      this.movesLeft--;
      if (!arrived && wanted()) this.settleOn(this.stepAt(this.player.cursor.value));
    });
    return this.moves;
  }

  /** It says false if the reader stopped it on the way. */
  private async reach(step: number, animated: boolean, wanted: () => boolean): Promise<boolean> {
    const { player } = this;
    const { start, end } = this.span(step);
    if (start !== undefined && animated) await player.playBetween(start, end ?? Number.POSITIVE_INFINITY);
    else if (end !== undefined) await player.seek(end);
    else {
      let performed = -1;
      while (wanted() && (this.started < step || (!animated && player.busyAtEnd))) {
        // A command of the reader's own may never end.
        if (player.busyAtEnd && !player.onFirstBranch && this.isOwnCommand) {
          await player.seek(player.end.value);
          await player.input({ op: "interrupt" });
        }
        if (!(await player.simulation.fastForward(wanted))) return false;
        const [next, before] = [this.started + 1, player.inputs.value];
        if (next > step || !wanted()) break;
        // A step that kills the engine is taken back out of the run.
        if (next <= performed) return false;
        performed = next;
        const { commands = [], copied } = this.steps[next] ?? {};
        await player.simulation.perform(next, commands, this.story.script, copied);
        if (player.inputs.value === before) return false;
      }
    }
    player.hold(animated ? (this.manner.leadIn ?? 0) : 0);
    return true;
  }

  /** Dragging the timeline moves the story too. */
  private follow(cursor: number): void {
    if (this.movesLeft > 0) return;
    const current = this.current.peek();
    const from = this.asking.peek() ? this.span(current - 1).end : this.span(current).start;
    const to = this.asking.peek() ? this.span(current).start : this.span(current + 1).start;
    if (from === undefined || cursor < from || (to !== undefined && cursor > to)) this.settleOn(this.stepAt(cursor));
  }

  private stepAt(time: number): number {
    return Math.max(0, lastOf(this.player.inputs.peek().filter(({ t }) => t < time)));
  }

  private settleOn(step: number): void {
    batch(() => {
      this.current.value = step;
      this.asking.value = false;
    });
  }

  private async review(step: number): Promise<void> {
    this.compared = step;
    const response = await this.player.simulation.ask({
      op: "compare",
      name: this.story.path,
      text: this.story.source,
    });
    if (!this.player.onFirstBranch) return;
    const { mismatches = [], endedAfter, outcome } = response ?? {};
    // The engine sees one step in a file with no headings, where the page has one for each command.
    const stepOf = stepOfEachCommand(this.steps);
    batch(() => {
      this.mismatches.value = mismatches.map((found) => ({
        ...found,
        step: stepOf[found.command ?? -1] ?? found.step,
      }));
      this.outcome.value = outcome;
      this.firstSkipped.value = stepOf[endedAfter ?? -1] ?? Number.POSITIVE_INFINITY;
    });
    if (step === this.steps.length - 1)
      this.digest.value = (await this.player.simulation.ask({ op: "digest" }))?.digest;
  }
}

function isStep(input: Input): input is StepInput {
  return input.op === "step";
}

function lastOf(inputs: readonly Input[]): number {
  return inputs.findLast(isStep)?.step ?? -1;
}
