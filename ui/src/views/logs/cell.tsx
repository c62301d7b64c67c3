import type { JSX } from "preact";
import type { MemberState } from "../../state/world";
import { classes } from "../shared/classes";
import { termClass } from "../shared/terms";
import type { EntryState, Holding } from "./cells";
import type { Column } from "./columns";

export function stateClass(state: EntryState): string {
  return state.replace(" ", "-");
}

/** What makes a cell one of the grid's stops for the arrow keys. */
export interface Stop {
  "data-row": number;
  "data-column": number;
  tabIndex: number;
}

interface CellProps {
  member: string;
  holding: Holding;
  text: string;
  stop: Stop;
  isChosen: boolean;
  isLit: boolean;
  onChoose: () => void;
}

export function Cell({ member, holding, text, stop, isChosen, isLit, onChoose }: CellProps): JSX.Element {
  const { id, state, isSkipped, wordings } = holding;
  return (
    <button
      type="button"
      class={classes("cell", stateClass(state), termClass(id.term), isLit && "lit")}
      aria-label={`${member}, entry ${id.index}, term ${id.term}: ${wordings[0]}, ${isSkipped ? "skipped" : state}`}
      aria-pressed={isChosen}
      onClick={onChoose}
      {...stop}
    >
      <small>{id.term}</small>
      <span>{text}</span>
    </button>
  );
}

/** Whether a member holds or has held any entry of a column. */
export function reaches({ log }: MemberState, { from }: Column): boolean {
  return log !== undefined && log.last >= from;
}

interface FoldProps {
  member: MemberState;
  column: Column;
  /** With these it is a button, which shows the entries one by one. */
  stop?: Stop;
  onUnfold?: () => void;
}

/** A run of entries in one cell, or an entry that a snapshot has replaced. */
export function Fold({ member, column, stop, onUnfold }: FoldProps): JSX.Element | null {
  const { name, log } = member;
  if (!log || !reaches(member, column)) return null;
  let text: string = column.fold ?? "snapshot";
  if (log.first > column.to) text = column.width < 72 ? "snap." : "snapshot";
  else if (log.last < column.to) text = `to ${log.last}`;
  if (!onUnfold) return <span class="cell folded">{text}</span>;
  const label = `${name}, entries ${column.from} to ${column.to}: ${text}`;
  return (
    <button type="button" class="cell folded" aria-label={label} aria-expanded={false} onClick={onUnfold} {...stop}>
      {text}
    </button>
  );
}
