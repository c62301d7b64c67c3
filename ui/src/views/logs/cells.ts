// What the cells of the log grid hold, and how they are worded.
import type { EntryEvent, LogEvent } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import type { EntryId } from "../../state/moments";
import { entryWordings, leafOf, writeOf } from "../../state/plain-words";
import { type MemberState, termAt } from "../../state/world";
import { fitting, smallestFont, textWidth } from "../shared/text";

export const entryStates = ["in memory", "stored", "committed", "applied", "differs"] as const;
export type EntryState = (typeof entryStates)[number];

/** An entry as one member holds it. */
export interface Holding {
  id: EntryId;
  entry: EntryEvent | undefined;
  state: EntryState;
  /** It is on the member's disk. A bug can let a member apply an entry before that. */
  isStored: boolean;
  /** The member counts it as applied, and lacks its effect. */
  isSkipped: boolean;
  /** From the fullest to the shortest. */
  wordings: string[];
}

export const cellFont = { size: smallestFont, mono: true };
/** The width of a cell that is not text: its margins, borders and padding. */
const cellEdges = 12;

export function holdingAt({ history, time }: Scene, member: MemberState, index: number): Holding | undefined {
  const { log, name, process } = member;
  const term = termAt(log, index);
  if (!log || term === undefined) return undefined;
  const id = { cluster: process.cluster, index, term };
  const entry = history.entry(id, time);
  const differs = history
    .findingsAt(time)
    .some((finding) => !finding.repaired && finding.index === index && finding.members?.includes(name));
  const isSkipped = history.applications.skipsOn(name, time).some((skip) => skip.index === index);
  const state = differs || isSkipped ? "differs" : stateOf(log, index);
  return { id, entry, state, isStored: index <= log.synced, isSkipped, wordings: entry ? entryWordings(entry) : [""] };
}

function stateOf({ applied, commit, synced }: LogEvent, index: number): EntryState {
  if (index <= applied) return "applied";
  if (index > synced) return "in memory";
  return index <= commit ? "committed" : "stored";
}

function shownWordings({ isSkipped, state, wordings }: Holding): string[] {
  if (isSkipped) return ["skipped"];
  return state === "differs" ? wordings.map((words) => `✕ ${words}`) : wordings;
}

function badgeWidth({ id }: Holding): number {
  return textWidth(String(id.term), cellFont) + 7;
}

/** The width of a column that holds each of its cells in full. */
export function fullWidth(column: readonly Holding[]): number {
  const widths = column.map((cell) => badgeWidth(cell) + textWidth(shownWordings(cell)[0] ?? "", cellFont));
  return Math.ceil(Math.max(0, ...widths)) + cellEdges;
}

export interface ColumnText {
  /** The key that every write in the column has, if it has moved to the heading to leave the cells their values. */
  key?: string;
  textOf(cell: Holding): string;
}

export function textFor(column: readonly Holding[], width: number): ColumnText {
  const roomIn = (cell: Holding): number => width - cellEdges - badgeWidth(cell);
  const fits = (cell: Holding): boolean =>
    shownWordings(cell).some((words) => textWidth(words, cellFont) <= roomIn(cell));
  const writeIn = (cell: Holding) => (cell.entry && !cell.isSkipped ? writeOf(cell.entry) : undefined);
  const writes = column.filter(writeIn);
  const keys = new Set(writes.map((cell) => writeIn(cell)?.key ?? ""));
  const [key] = keys.size === 1 && !writes.every(fits) ? keys : [];
  return {
    key: key && leafOf(key),
    textOf(cell) {
      const write = key === undefined ? undefined : writeIn(cell);
      const mark = cell.state === "differs" ? "✕" : "";
      const wordings = write ? [`${mark}= ${write.value}`, mark + write.value] : shownWordings(cell);
      return fitting(wordings, roomIn(cell), cellFont);
    },
  };
}
