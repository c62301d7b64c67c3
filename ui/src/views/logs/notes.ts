// Says in words how far each member has got with the entries that a step is about.
import type { Scene } from "../../session/scene";
import type { MemberState } from "../../state/world";
import { type Holding, holdingAt } from "./cells";
import type { Logs } from "./columns";

type Range = { from: number; to: number };

const differs = "differs from the others";

/** What has become of an entry on one member. That it is committed elsewhere is a fact of the trace. */
export function standingOf({ history, time }: Scene, { entry, state, isStored, isSkipped }: Holding): string {
  if (isSkipped) return "skipped";
  if (state === "differs") return differs;
  if (state === "in memory") return "in memory, not stored";
  if (!isStored) return "applied, but only in memory";
  if (state === "committed") return "committed, not applied";
  if (state === "applied") return "committed";
  const committed = history.lifecycles.of(entry)?.committed?.t ?? Number.POSITIVE_INFINITY;
  return committed <= time ? "committed, not told yet" : "stored, not committed";
}

function spanOf(from: number, to: number): string {
  return from < to ? `${from}–${to}` : String(to);
}

/** The note beside a member's row. It is about the last entries of the range, which are the ones in doubt. */
export function noteFor({ scene, members }: Logs, member: MemberState, { from, to }: Range): string {
  const { first = 1, last = 0 } = member.log ?? {};
  const committed = Math.min(Math.max(...members.map(({ log }) => log?.commit ?? 0)), to);
  const standings = Array.from({ length: Math.max(Math.min(last, to) - from + 1, 0) }, (_, offset) => {
    const holding = holdingAt(scene, member, from + offset);
    return holding ? standingOf(scene, holding) : "committed";
  });
  const fault = standings.findLastIndex((standing) => standing === "skipped" || standing === differs);
  if (fault >= 0) return `${standings.length > 1 ? `${from + fault}: ` : ""}${standings[fault]}`;
  const standing = standings.at(-1);
  if ((standing ?? "committed") === "committed" && committed >= Math.max(last + 1, from)) {
    return `lacks ${spanOf(Math.max(last + 1, from), committed)}`;
  }
  if (!standing) return "";
  if (first > to) return "in its snapshot";
  const same = standings.findLastIndex((other) => other !== standing) + 1;
  return same === 0 ? standing : `${spanOf(from + same, from + standings.length - 1)} ${standing}`;
}
