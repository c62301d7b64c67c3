// What a card of My runs says about its run.
import type { RunRecord } from "../../session/my-runs/record";
import { hasDraft, ownInputs } from "../../session/my-runs/work";
import type { Saved } from "../../session/saved";
import type { Action } from "../../sources/source";
import { count } from "../../state/words";
import { hasEveryWord } from "./shelves";

const longestLine = 200;

/** What the reader typed or clicked on the branch that was last on show, or else on the latest one. */
function ownCommands(run: Saved): string[] {
  const onStory = run.story && run.branch === 0;
  const { inputs = [] } = (onStory ? run.branches.at(-1) : run.branches[run.branch]) ?? {};
  return [...inputs, ...(run.pending ?? [])].flatMap(textOf).filter((text) => text.trim());
}

function textOf(action: Action): string[] {
  return "text" in action ? [action.text] : [];
}

/** The line by which the reader can tell this run from another of the same name. */
export function lastLineOf(run: Saved): string {
  const draft = run.drafts?.story ?? run.drafts?.transcript;
  const text = ownCommands(run).at(-1) ?? draft?.name ?? run.story?.path ?? "";
  return text.trim().slice(0, longestLine).replaceAll("\n", "; ");
}

export function factsOf(run: Saved): string[] {
  const commands = ownCommands(run).length;
  return [
    ...(commands > 0 ? [count(commands, "command")] : []),
    ...(run.branches.length > 1 ? [`${run.branches.length} branches`] : []),
    ...(run.story && run.branches.length === 1 && !hasDraft(run) ? ["Story"] : []),
    ...(hasDraft(run) ? ["Draft"] : []),
  ];
}

/** The commands that build the run's clusters and harm them. */
export function scriptOf(run: Saved): string {
  const inputs = run.branches[run.branch]?.inputs ?? [];
  return inputs.flatMap((input) => (input.op === "step" ? input.commands : textOf(input))).join("\n");
}

/** The time of day for today, and the date for any other day. */
export function whenOf(changedAt: number, now: Date): string {
  const date = new Date(changedAt);
  if (date.toDateString() === now.toDateString()) return date.toLocaleTimeString("en-GB", { timeStyle: "short" });
  return date.toLocaleDateString("en-GB", { dateStyle: "medium" });
}

/** Whether every word of a filter is in a run's name, its file's name, its commands or its drafts. */
export function matchesRun({ name, run }: RunRecord, filter: string): boolean {
  if (!filter.trim()) return true;
  const drafts = [run.drafts?.story, run.drafts?.transcript].map((draft) => draft?.text ?? "");
  return hasEveryWord([name, run.story?.path ?? "", ...ownInputs(run).flat().flatMap(textOf), ...drafts], filter);
}
