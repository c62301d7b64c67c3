// Chooses the columns of the log grid.
import type { Scene } from "../../session/scene";
import { isChore } from "../../state/plain-words";
import { countUpTo } from "../../state/timed";
import { type MemberState, termAt } from "../../state/world";
import { fullWidth, holdingAt } from "./cells";

/** One index, or with `fold` a run of them in one cell. Both ends are included. */
export interface Column {
  from: number;
  to: number;
  width: number;
  fold?: "start-up" | "earlier" | "later";
}

/** One cluster's logs. */
export interface Logs {
  scene: Scene;
  members: MemberState[];
  /** The highest index in any of them. */
  newest: number;
  /** The last of the entries that founded the cluster, or 0 if they are not to be folded. */
  startUp: number;
}

const foldWidth = 76;
const [narrowest, widest] = [62, 230];
const emptyWidth = 96;
/** A step shows no more entries than this, so that the eye finds the ones that it is about. */
const mostFramed = 6;
/** Of those, no more than this many lie before the ones that it is about, or after them. */
const context = 3;
/** It is enough for two entries from each server and client agent that a run can have. */
const mostChoresFolded = 400;

export function logsOf(scene: Scene, members: MemberState[]): Logs {
  const newest = Math.max(1, ...members.map(({ log }) => log?.last ?? 0));
  return { scene, members, newest, startUp: startUpEnd(scene, members) };
}

/**
 * The start-up entries are those that no client asked for, and that were committed while the command that made the
 * cluster ran, with any of Consul's chores that follow. They end where any two logs differ, so that a fold hides no fork.
 */
function startUpEnd({ history, outline, time }: Scene, members: MemberState[]): number {
  const cluster = members[0]?.process.cluster ?? "";
  const founded = history.committedAt({ cluster, index: 1 }, time)?.t ?? 0;
  const { activity } = outline;
  const ended = activity.slice(countUpTo(activity, founded)).find(({ busy }) => !busy)?.t ?? Number.POSITIVE_INFINITY;
  // Each member adds at most two, and the first leader and the cluster's version one each. Elections may add a few.
  let most = 2 * members.length + 6;
  for (let index = 1; ; index++) {
    const entry = history.committedAt({ cluster, index }, time);
    const isExtra = entry !== undefined && isChore(entry) && index <= mostChoresFolded;
    if (isExtra) most++;
    const isStartUp = isExtra || (entry && !entry.request && entry.t <= ended && index <= most);
    if (!entry || !isStartUp || members.some(({ log }) => (termAt(log, index) ?? entry.term) !== entry.term)) {
      return index > 2 ? index - 1 : 0;
    }
  }
}

function columnAt({ scene, members }: Logs, index: number): Column {
  const cells = members.flatMap((member) => holdingAt(scene, member, index) ?? []);
  const width = cells.length > 0 ? Math.min(Math.max(fullWidth(cells), narrowest), widest) : emptyWidth;
  return { from: index, to: index, width };
}

function widthOf(columns: readonly Column[]): number {
  return columns.reduce((total, { width }) => total + width, 0);
}

/** The console's columns: as many as fit, ending at an index or filling up from the start. */
export function columnsUpTo(logs: Logs, last: number, room: number): Column[] {
  const { startUp } = logs;
  // One long value must not push the rest of the log out of sight.
  const at = (index: number): Column => {
    if (index <= startUp) return { from: 1, to: startUp, width: foldWidth, fold: "start-up" };
    const column = columnAt(logs, index);
    return { ...column, width: Math.min(column.width, room / 2, 150) };
  };
  const columns = [at(last)];
  const fits = (column: Column): boolean => columns.length < 2 || widthOf(columns) + column.width <= room;
  for (let index = (columns[0]?.from ?? 1) - 1; index >= 1 && fits(at(index)); index = (columns[0]?.from ?? 1) - 1) {
    columns.unshift(at(index));
  }
  if (columns[0]?.from !== 1) return columns;
  for (let index = (columns.at(-1)?.to ?? 0) + 1; fits(at(index)); index++) columns.push(at(index));
  return columns;
}

/** The width that a range of entries needs, with a fold before it. */
export function widthFor(logs: Logs, range: { from: number; to: number }): number {
  return widthOf(rangeOf(logs, range)) + foldWidth;
}

function rangeOf(logs: Logs, { from, to }: { from: number; to: number }): Column[] {
  return Array.from({ length: to - from + 1 }, (_, offset) => columnAt(logs, from + offset));
}

/** A step's columns: the whole of a range, whatever the room, and then as much of what lies round it as fits. */
export function columnsAround(logs: Logs, range: { from: number; to: number }, room: number): Column[] {
  const columns = rangeOf(logs, range);
  if (widthOf(columns) > room) return squeezed(columns, room);
  let { from, to } = range;
  const foldsFor = (first: number, last: number): number =>
    (Number(first > 1) + Number(last < logs.newest)) * foldWidth;
  const fits = (column: Column, folds: number): boolean =>
    columns.length < mostFramed && widthOf(columns) + column.width + folds <= room;
  while (to < Math.min(logs.newest, range.to + context) && fits(columnAt(logs, to + 1), foldsFor(from, to + 1))) {
    to++;
    columns.push(columnAt(logs, to));
  }
  while (
    from > Math.max(logs.startUp + 1, range.from - context) &&
    fits(columnAt(logs, from - 1), foldsFor(from - 1, to))
  ) {
    from--;
    columns.unshift(columnAt(logs, from));
  }
  if (from > 1 && widthOf(columns) + foldWidth <= room) {
    columns.unshift({
      from: 1,
      to: from - 1,
      width: foldWidth,
      fold: from - 1 <= logs.startUp ? "start-up" : "earlier",
    });
  }
  if (to < logs.newest && widthOf(columns) + foldWidth <= room) {
    columns.push({ from: to + 1, to: logs.newest, width: foldWidth, fold: "later" });
  }
  return columns;
}

/** Narrows the widest columns, and leaves alone those that need less than their share. */
function squeezed(columns: Column[], room: number): Column[] {
  let left = room;
  let limit = 0;
  for (const [place, { width }] of columns.toSorted((a, b) => a.width - b.width).entries()) {
    limit = left / (columns.length - place);
    if (width > limit) break;
    left -= width;
  }
  return columns.map((column) => ({ ...column, width: Math.min(column.width, Math.floor(limit)) }));
}
