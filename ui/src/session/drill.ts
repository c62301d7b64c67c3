import { computed, effect, signal } from "@preact/signals";
import type { Judgement } from "../generated/protocol";
import { Run } from "../sources/run";
import type { Input } from "../sources/source";
import { countUpTo } from "../state/timed";
import type { Reading } from "./reading";
import type { Step } from "./steps";

/** A cluster can mend with no further command, so it is judged again this often, and for this long. */
const judgeEvery = 1_000_000;
const judgeFor = 120_000_000;

type NumberedStep = Step & { number: number };

/** A point on one branch. Each replay makes its own inputs, so their identity tells branches apart. */
interface Position {
  inputs: readonly Input[];
  /** How many commands, faults and broken checks came before it. */
  happenings: number;
  time: number;
}

/** How each goal stood at a position. With no `judgements`, the engine stopped before it could say. */
interface Standing {
  at: Position;
  judgements?: Judgement[];
}

/** Whether the goals have been judged at the cursor, and if not, why. */
export type JudgingState = "judged" | "judging" | "command running" | "engine failed";

/** Judges a reader's repair at the cursor. The goals' commands run on a copy, so that they leave no mark on the run. */
export class Drill {
  readonly goals: NumberedStep[];
  readonly hints: NumberedStep[];
  readonly solution?: NumberedStep;
  /** How many of the hints are open, with the solution as the last. */
  readonly helpShown = signal(0);
  private readonly latest = signal<Standing | undefined>(undefined);
  private readonly judging = signal(false);

  /** How each goal stood when last judged. It is unset unless that was on the way to the cursor. */
  readonly judgements = computed(() => {
    const latest = this.latest.value;
    return latest && leadsTo(latest.at, this.position()) ? latest.judgements : undefined;
  });

  /** Whether nothing that could change `judgements` has happened between its judging and the cursor. */
  readonly isCurrent = computed(() => {
    const latest = this.latest.value;
    return latest !== undefined && standsFor(latest.at, this.position());
  });

  readonly state = computed((): JudgingState => {
    if (this.isCurrent.value) return this.judgements.value ? "judged" : "engine failed";
    return this.reading.player.terminal.value.busy ? "command running" : "judging";
  });

  /** `recorded` is how the goals stand when the introduction ends, if the story's recording says. */
  constructor(
    private readonly reading: Reading,
    private readonly recorded?: Judgement[],
  ) {
    const numbered = reading.steps.map((step, number) => ({ ...step, number }));
    this.goals = numbered.filter(({ part }) => part === "goal");
    this.hints = numbered.filter(({ part }) => part === "hint");
    this.solution = numbered.find(({ part }) => part === "solution");
    effect(() => {
      if (!this.judging.value && this.isDue()) void this.judge();
    });
  }

  /** Whether every goal holds on the branch on show, at the cursor. */
  get solved(): boolean {
    return this.isCurrent.value && (this.judgements.value?.every(({ met }) => met) ?? false);
  }

  private position(): Position {
    const { player } = this.reading;
    const { outline, history } = player.scene.value;
    const time = player.cursor.value;
    const all = player.inputs.value;
    const lists = [outline.activity, history.terminals.extraActivity, history.landmarks];
    return {
      inputs: time === player.end.value ? all : all.filter(({ t }) => t < time),
      happenings: lists.reduce((sum, list) => sum + countUpTo(list, time), 0),
      time,
    };
  }

  private isDue(): boolean {
    const { player } = this.reading;
    const { inputs, time } = this.position();
    if (player.terminal.value.busy || inputs.length === 0) return false;
    const judgedAt = this.latest.value?.at.time;
    if (judgedAt === undefined || !this.isCurrent.value) return true;
    const { outline, history } = player.scene.value;
    const activities = [outline.activity, history.terminals.extraActivity];
    const idleSince = Math.max(...activities.map((activity) => activity[countUpTo(activity, time) - 1]?.t ?? 0));
    return !this.solved && time - judgedAt > judgeEvery && judgedAt - idleSince < judgeFor;
  }

  /** The recording's judgements, if they are for this position. They spare the reader the engine's download. */
  private recordedAt({ inputs, time }: Position): Judgement[] | undefined {
    const { goals, recorded } = this;
    const isStart = inputs.length === 1 && time === this.reading.span(0).end;
    const hasEveryGoal = recorded?.map(({ step }) => step).join() === goals.map(({ number }) => number).join();
    return isStart && hasEveryGoal ? recorded : undefined;
  }

  private async judge(): Promise<void> {
    const { player, story } = this.reading;
    const at = this.position();
    const recorded = this.recordedAt(at);
    if (recorded) {
      this.latest.value = { at, judgements: recorded };
      return;
    }
    this.judging.value = true;
    const copy = new Run(player.simulation.engine, true);
    try {
      if (!(await copy.replay(at.inputs, at.time, () => standsFor(at, this.position())))) return;
      const judgements: Judgement[] = [];
      for (const { number: step } of this.goals) {
        const response = await copy.ask({ op: "judge", name: story.path, text: story.source, step });
        judgements.push(response?.judgement ?? { step, met: false });
      }
      this.latest.value = { at, judgements };
    } catch {
      // The engine has stopped, or never came. The next command says why, and tries again.
      this.latest.value = { at };
    } finally {
      copy.close();
      this.judging.value = false;
    }
  }
}

function leadsTo(earlier: Position, later: Position): boolean {
  return earlier.time <= later.time && later.inputs[earlier.inputs.length - 1] === earlier.inputs.at(-1);
}

/** Whether only time has passed between two positions. */
function standsFor(earlier: Position, later: Position): boolean {
  const isUneventful = earlier.inputs.length === later.inputs.length && earlier.happenings === later.happenings;
  return isUneventful && leadsTo(earlier, later);
}
