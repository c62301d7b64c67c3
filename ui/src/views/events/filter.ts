import { isOnTrail, type Trail } from "../../state/journey";
import type { Moment, Topic } from "../../state/moments";
import { countUpTo } from "../../state/timed";

export interface Filter {
  topic: Topic | "";
  member: string;
  text: string;
  details: boolean;
  onlyChosen: boolean;
}

export const noFilter: Filter = { topic: "", member: "", text: "", details: false, onlyChosen: false };

/** The details of the chosen write are shown even when others are not. */
export function matcher(filter: Filter, trail: Trail | undefined): (moment: Moment) => boolean {
  const { topic, member, details, onlyChosen } = filter;
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean);
  return (moment) => {
    if ((topic && moment.topic !== topic) || (member && !moment.members.includes(member))) return false;
    const needsTrail = (onlyChosen && trail) || (!details && moment.weight === "detail");
    if (needsTrail && !(trail && isOnTrail(trail, moment))) return false;
    return words.every((word) => moment.text.toLowerCase().includes(word));
  };
}

/** So many matching moments on each side of a time, and whether there are more. */
export function around(
  moments: readonly Moment[],
  time: number,
  matches: (moment: Moment) => boolean,
  most: number,
): { shown: Moment[]; hasEarlier: boolean; hasLater: boolean } {
  const gather = (from: number, step: number): Moment[] => {
    const found: Moment[] = [];
    for (let at = from, moment = moments[at]; moment; at += step, moment = moments[at]) {
      // One instant is never cut in two, or paging could not get past a crowded one.
      if (matches(moment) && found.push(moment) > most && moment.t !== found.at(-2)?.t) break;
    }
    return found;
  };
  const cut = (found: Moment[]): boolean => found.length > most && found.at(-1)?.t !== found.at(-2)?.t && !!found.pop();
  const passed = countUpTo(moments, time);
  const [before, after] = [gather(passed - 1, -1), gather(passed, 1)];
  const [hasEarlier, hasLater] = [cut(before), cut(after)];
  return { shown: [...before.reverse(), ...after], hasEarlier, hasLater };
}
