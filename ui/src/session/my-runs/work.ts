// Tells the reader's work in a run from their place in it. Only a change of work makes a new version of a record.
import type { Input } from "../../sources/source";
import type { Saved } from "../saved";

/** The inputs of each branch, without a story's own branch, which only follows the reader's place. */
export function ownInputs({ story, branches }: Saved): Input[][] {
  return branches.slice(story ? 1 : 0).map(({ inputs }) => inputs);
}

export function hasDraft({ drafts }: Saved): boolean {
  return (drafts?.story ?? drafts?.transcript) !== undefined;
}

/** Whether the reader has added anything to a story, or to the first input of a playground, which builds its cluster. */
export function isChanged(run: Saved): boolean {
  const given = ownInputs(run).flat().length + (run.pending?.length ?? 0);
  return hasDraft(run) || given > (run.story ? 0 : 1);
}

const isTyped = (input: Input): input is Input & { op: "type" } => input.op === "type";

/** A text that differs between two states of one run if the reader's work does. */
export function workOf(run: Saved): string {
  // Inputs are only ever added, so their number stands for them. A paste may be stored as its lines are read.
  const counts = ownInputs(run).map((inputs) => [inputs.length, inputs.findLast(isTyped)?.text.length]);
  return JSON.stringify([counts, run.pending ?? [], run.drafts?.story, run.drafts?.transcript]);
}

/** Whether two runs hold the same story and the same work. */
export function isSameWork(first: Saved, second: Saved): boolean {
  const whole = (run: Saved): string => JSON.stringify([run.story?.path, run.story?.source, ownInputs(run)]);
  return !first.real === !second.real && workOf(first) === workOf(second) && whole(first) === whole(second);
}
