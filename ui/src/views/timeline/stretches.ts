import type { Outline, Reign } from "../../state/outline";
import { countUpTo } from "../../state/timed";

/** A part of the track: one reign, or a crowd of them that lasts to `lastTerm`. */
export interface Stretch extends Reign {
  lastTerm?: number;
}

/** Reigns are a crowd if more than `mostInRoom` of them begin within this many pixels. */
export const crowdRoom = 12;
const mostInRoom = 3;

/**
 * All the reigns, in as few stretches as the track can show. The cost grows with the track, and not with the run.
 * @param room is `crowdRoom` in the outline's units.
 */
export function stretchesOf(reigns: readonly Reign[], outline: Outline, room: number): Stretch[] {
  const stretches: Stretch[] = [];
  let position = 0;
  for (let reign = reigns[0]; reign; reign = reigns[position]) {
    const beyond = countUpTo(reigns, outline.timeAt(outline.positionOf(reign.t) + room));
    if (beyond - position <= mostInRoom) {
      stretches.push(reign);
      position++;
      continue;
    }
    // The last of them may be long, so it is judged by itself.
    position = beyond - 1;
    const lastTerm = reigns[position - 1]?.term ?? reign.term;
    const previous = stretches.at(-1);
    if (previous?.lastTerm === undefined) stretches.push({ t: reign.t, term: reign.term, lastTerm });
    else previous.lastTerm = lastTerm;
  }
  return stretches;
}
