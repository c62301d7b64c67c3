import { batch, effect, signal, untracked } from "@preact/signals";
import * as v from "valibot";
import type { QuizExercise, QuizQuestion } from "../generated/protocol";
import { type Engine, reasonOf } from "../sources/engine";
import type { Input } from "../sources/source";
import { Keeper } from "./my-runs/keeper";
import type { MyRuns } from "./my-runs/my-runs";
import { noGuess } from "./reading";
import { keep, recall } from "./storage";
import type { RunWorkspace } from "./workspace";

export const exercisePrefix = "quiz=";

/** The option that the reader chose, by the number of the question. */
type Guesses = Readonly<Record<number, number>>;

const keptGuesses = v.object({ seed: v.number(), guesses: v.record(v.string(), v.number()) });

/** Has the engine make the exercise of a seed. It throws a sentence that says why it could not. */
export async function fetchExercise(engine: Engine, seed: string): Promise<QuizExercise> {
  const { exercise, error } = await engine({ op: "exercise", text: seed }).catch((failure: unknown) => ({
    exercise: undefined,
    error: reasonOf(failure),
  }));
  if (!exercise) throw new Error(`This exercise cannot be opened: ${error}.`);
  return exercise;
}

/**
 * Questions about a run at its cursor. Their answers are played on a copy, so the reader's run is never touched, and
 * nothing goes to My runs unless the reader gives the copy a command of their own.
 */
export class Quiz {
  /** They are empty until the engine has made them, and the copy is ready. */
  readonly questions = signal<readonly QuizQuestion[]>([]);
  /** Why there are no questions, if there will be none. */
  readonly problem = signal<string | undefined>(undefined);
  /** The number of the question on show, from 0. The score comes after the last. */
  readonly current = signal(0);
  readonly guesses = signal<Guesses>({});
  /** Which of the question's plays the copy shows, once it is answered. */
  readonly play = signal<number | undefined>(undefined);
  /** Keeps the copy in My runs, from the reader's first input to it until it is reset. */
  readonly keeper = signal<Keeper | undefined>(undefined);
  /** The moment that is asked about, in whole microseconds. */
  readonly time: number;
  private readonly inputs: readonly Input[];
  private readonly stopWatching: () => void;
  private showing: Promise<void> = Promise.resolve();
  private latestShow = 0;
  private closed = false;

  constructor(
    private readonly original: RunWorkspace,
    readonly copy: RunWorkspace,
    myRuns: MyRuns,
    readonly exercise?: QuizExercise,
  ) {
    const { cursor, end, inputs } = original.player;
    const given = cursor.value === end.value ? inputs.value : inputs.value.filter(({ t }) => t < cursor.value);
    this.time = Math.floor(cursor.value);
    this.inputs = given.map((input) => ({ ...input, t: Math.floor(input.t) }));
    copy.player.playing.value = false;
    const { pendingInput, branches } = copy.player.simulation;
    this.stopWatching = effect(() => {
      // Input that is given during a reset lands on the new copy, which must then be kept too.
      void copy.player.inputs.value;
      if (pendingInput.value.length === 0 && branches.all.value.length === 1) return;
      untracked(() => (this.keeper.value ??= new Keeper(copy, myRuns, { name: "Changed in a quiz" })));
    });
    void this.load();
  }

  /** The workspace to draw: the reader's own, until the copy is ready. */
  get workspace(): RunWorkspace {
    return this.questions.value.length > 0 ? this.copy : this.original;
  }

  /** The question on show. There is none while they are being made, nor at the score. */
  get question(): QuizQuestion | undefined {
    return this.questions.value[this.current.value];
  }

  get isAnswered(): boolean {
    return this.current.value in this.guesses.value;
  }

  /** The point of the play on show, once the copy has reached its end unchanged. */
  get caption(): string | undefined {
    const { inputs, terminal, cursor, end } = this.copy.player;
    const play = this.question?.plays?.[this.play.value ?? -1];
    const last = inputs.value.at(-1);
    const hasPlayed = last?.op === "step" && last.commands === play?.commands && !terminal.value.busy;
    return hasPlayed && cursor.value === end.value ? play?.caption : undefined;
  }

  get score(): number {
    return this.questions.value.filter(({ answer }, number) => this.guesses.value[number] === answer).length;
  }

  /** Takes the reader's guess at the question on show, and plays the answer. */
  async answer(choice: number): Promise<void> {
    const { question } = this;
    if (!question || this.isAnswered || choice >= question.options.length) return;
    this.setGuesses({ ...this.guesses.value, [this.current.value]: choice });
    await this.show(0);
  }

  /** Next or Back. Next at an open question reveals its answer. */
  async turn(by: 1 | -1): Promise<void> {
    if (by > 0 && this.question && !this.isAnswered) await this.answer(noGuess);
    else await this.goTo(this.current.value + by);
  }

  /** Shows a question, and plays its answer again if it has been answered. */
  async goTo(number: number): Promise<void> {
    if (number < 0 || number > this.questions.value.length || this.questions.value.length === 0) return;
    this.current.value = number;
    await this.show(this.isAnswered ? 0 : undefined);
  }

  /** Gives up the questions that are still open, and lists every answer. */
  revealAll(): Promise<void> {
    const passed = Object.fromEntries(this.questions.value.map((_, number) => [number, noGuess]));
    this.setGuesses({ ...passed, ...this.guesses.value });
    return this.goTo(this.questions.value.length);
  }

  restart(): Promise<void> {
    this.setGuesses({});
    return this.goTo(0);
  }

  /** Puts the copy back at the moment asked about, and starts one of the question's plays from there. */
  show(play: number | undefined): Promise<void> {
    const { question } = this;
    const { player } = this.copy;
    const commands = play === undefined ? undefined : question?.plays?.[play]?.commands;
    const id = ++this.latestShow;
    const isWanted = (): boolean => id === this.latestShow && !this.closed;
    this.play.value = play;
    this.showing = this.showing.then(async () => {
      if (!isWanted() || !(await this.reset()) || !isWanted()) return;
      player.stepping.value = false;
      if (commands) await player.simulation.perform(0, commands);
    });
    return this.showing;
  }

  /** Stops keeping the copy, if its record has been deleted. */
  abandon(id: string): void {
    if (this.keeper.value?.id.value === id) this.keeper.value.abandon();
  }

  close(): void {
    this.closed = true;
    this.stopWatching();
    this.stopKeeping();
    this.copy.player.close();
  }

  private async load(): Promise<void> {
    try {
      const questions = this.exercise?.questions ?? (await this.ask());
      if (this.closed) return;
      if (!(await this.reset())) throw new Error("the run was not replayed");
      const guesses = this.recallGuesses();
      const firstOpen = questions.findIndex((_, number) => !(number in guesses));
      batch(() => {
        this.guesses.value = guesses;
        this.questions.value = questions;
        void this.goTo(firstOpen < 0 ? questions.length : firstOpen);
      });
    } catch (error) {
      this.problem.value = `No question could be made: ${reasonOf(error)}.`;
    }
  }

  private async ask(): Promise<QuizQuestion[]> {
    const { engine } = this.copy.player.simulation;
    const { questions, error } = await engine({ op: "quiz", inputs: [...this.inputs], until: this.time });
    if (!questions) throw new Error(error);
    return questions;
  }

  /** It returns false if the replay was cancelled. */
  private async reset(): Promise<boolean> {
    const { player } = this.copy;
    // The engine gave its own copies a Ctrl-C, so that no command would be in the way of a play.
    const inputs: Input[] = [...this.inputs, { op: "interrupt", t: this.time }];
    player.playing.value = false;
    const isUntouched = await player.simulation.inTurn(
      async () =>
        !this.keeper.value && player.inputs.value.length === inputs.length && player.end.value < this.time + 1,
    );
    if (isUntouched) {
      await player.seek(player.end.value);
      return true;
    }
    this.stopKeeping();
    return player.simulation.switchTo(0, [{ inputs, end: this.time, cursor: this.time }]);
  }

  private stopKeeping(): void {
    this.keeper.value?.save();
    this.keeper.value?.stop();
    this.keeper.value = undefined;
  }

  private setGuesses(guesses: Guesses): void {
    this.guesses.value = guesses;
    if (this.exercise) keep("sessionStorage", "exercise", { seed: this.exercise.seed, guesses });
  }

  /** The guesses at an exercise outlast a reload. */
  private recallGuesses(): Guesses {
    const kept = recall("sessionStorage", "exercise");
    return v.is(keptGuesses, kept) && kept.seed === this.exercise?.seed ? kept.guesses : {};
  }
}
