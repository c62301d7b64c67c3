import type { AppliedEvent, EntryEvent } from "../generated/protocol";
import type { History } from "./history";
import { storingsOf } from "./lifecycles";
import { type MemberState, termAt } from "./world";

/** Why a member has no result of its own for an entry. Each is a fact of the trace, or says that there is none. */
export type Absence =
  "absent" | "other entry" | "not yet" | "not applied" | "skipped" | "by snapshot" | "by recovery" | "unknown";

/** What an entry had done on a member by a time, or why it had done nothing there. */
export function resultOn(
  history: History,
  time: number,
  entry: EntryEvent,
  { name, log, process }: MemberState,
): AppliedEvent | Absence {
  if (time < entry.t) return "absent";
  const held = termAt(log, entry.index);
  if (held !== undefined && (held !== entry.term || history.entry(entry, time) !== entry)) return "other entry";
  const lifecycle = history.lifecycles.of(entry);
  const isSuperseded = (lifecycle?.superseded?.t ?? Number.POSITIVE_INFINITY) <= time;
  if (!log || log.applied < entry.index) {
    if (held === undefined) return "absent";
    const isAlive = process.status === "running" || process.status === "paused";
    return isAlive && !isSuperseded ? "not yet" : "not applied";
  }
  const result = history.applications.resultOf(name, entry, time);
  if (typeof result === "object" || result === "skipped") return result;
  // A snapshot or a recovery names only its last index, so the entry must be known to be the one below it.
  if (result === "recovery") {
    const wasStored = lifecycle && storingsOf(lifecycle).some(({ member }) => member === name);
    if (wasStored && !lifecycle.removed?.some(({ member, t }) => member === name && t <= time)) return "by recovery";
  }
  if (isSuperseded) return "other entry";
  return result === "snapshot" && history.committedAt(entry, time) === entry ? "by snapshot" : "unknown";
}
