import type { FindingEvent } from "../../generated/protocol";
import type { MemberState } from "../../state/world";

export type Reading = (member: MemberState) => string | number | undefined;

interface Comparer {
  isBehind(member: MemberState): boolean;
  /** The class of a member's cell in a row of readings. */
  toneOf(member: MemberState, read: Reading): "odd" | "behind" | "";
}

/**
 * Tells a member that differs because it is wrong from one that has only not caught up. Where the members were not
 * all read in one instant, `behind` names those that are known to lag.
 */
export function comparerOf(members: MemberState[], findings: FindingEvent[], behind?: string[]): Comparer {
  const odd = findings.flatMap(({ members: named = [], repaired }) => (repaired ? [] : named));
  const furthest = Math.max(...members.map(({ log }) => log?.applied ?? 0));
  const isBehind = ({ name, log }: MemberState): boolean => behind?.includes(name) ?? (log?.applied ?? 0) < furthest;
  // A member that a check names is marked only where it differs from one that is not merely behind.
  const isOdd = (member: MemberState, read: Reading): boolean =>
    odd.includes(member.name) &&
    members.some((other) => read(other) !== read(member) && (odd.includes(other.name) || !isBehind(other)));
  return {
    isBehind,
    toneOf(member, read) {
      if (members.every((other) => read(other) === read(member))) return "";
      if (isOdd(member, read)) return "odd";
      return isBehind(member) ? "behind" : "";
    },
  };
}
