import { type Aligned, align, likeness } from "../state/align";
import type { Step } from "./steps";

/** Steps that share less than this part of their words are about different things. */
const leastLikeness = 0.6;

/**
 * Pairs the steps of an incident and its twin, in order, and gives their numbers. Steps with the same `pair` mark
 * always go together. Others do if their titles and commands are alike, and a step that is like none stands alone.
 */
export function pairSteps(incident: Step[], twin: Step[]): Aligned[] {
  const score = (a: Step, b: Step): number => {
    // One marked pair outweighs any number of pairs by likeness, which score under 1 each.
    if (a.pair && b.pair) return a.pair === b.pair ? incident.length : -1;
    return likeness(wordsOf(a), wordsOf(b)) - leastLikeness;
  };
  const numberOf = (index: number | undefined): number | undefined => (index === undefined ? undefined : index + 1);
  const pairs = align(incident.slice(1), twin.slice(1), score);
  return [[0, 0], ...pairs.map(([left, right]): Aligned => [numberOf(left), numberOf(right)])];
}

function wordsOf({ title, commands }: Step): string {
  return [title, ...commands].join(" ");
}
