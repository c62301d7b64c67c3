import { effect, signal } from "@preact/signals";
import { Run } from "../sources/run";
import type { Reading } from "./reading";
import type { Step } from "./steps";

/** A cluster can mend with no further command, so it is judged again this often, and for this long. */
const judgeEvery = 1_000_000;
const judgeFor = 120_000_000;

type NumberedStep = Step & { number: number };

/** Judges a reader's repair. The goals' commands run on a copy, so that they leave no mark on the run. */
export class Drill {
  readonly goals: NumberedStep[];
  readonly hints: NumberedStep[];
  readonly solution?: NumberedStep;
  /** For each goal, whether it held when last judged. */
  readonly met = signal<boolean[]>([]);
  private judged?: { inputs: unknown; end: number; commands: number };
  private readonly judging = signal(false);

  constructor(private readonly reading: Reading) {
    const numbered = reading.steps.map((step, number) => ({ ...step, number }));
    this.goals = numbered.filter(({ part }) => part === "goal");
    this.hints = numbered.filter(({ part }) => part === "hint");
    this.solution = numbered.find(({ part }) => part === "solution");
    effect(() => {
      if (this.isDue() && !this.judging.value) void this.judge();
    });
  }

  get solved(): boolean {
    return this.goals.every((_, index) => this.met.value[index]);
  }

  private isDue(): boolean {
    const { player } = this.reading;
    const [inputs, end, { activity }] = [player.inputs.value, player.end.value, player.scene.value.outline];
    // The first input only breaks the cluster, and is not worth loading the engine for.
    if (player.busyAtEnd || inputs.length < 2) return false;
    if (this.judged?.inputs !== inputs || this.judged.commands !== activity.length) return true;
    return end - this.judged.end > judgeEvery && end - (activity.at(-1)?.t ?? 0) < judgeFor && !this.solved;
  }

  private async judge(): Promise<void> {
    const { player, story } = this.reading;
    const [inputs, end] = [player.inputs.value, player.end.value];
    this.judged = { inputs, end, commands: player.scene.value.outline.activity.length };
    this.judging.value = true;
    const copy = new Run(player.engine, true);
    try {
      if (!(await copy.replay(inputs, end, () => player.inputs.value === inputs))) return;
      const met: boolean[] = [];
      for (const { number } of this.goals) {
        met.push((await copy.ask({ op: "judge", name: story.path, text: story.source, step: number }))?.met ?? false);
      }
      this.met.value = met;
    } catch {
      // The engine has stopped, which the player reports.
    } finally {
      copy.close();
      this.judging.value = false;
    }
  }
}
