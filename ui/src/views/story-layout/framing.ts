import type { Reading } from "../../session/reading";
import { emptySubject } from "../../session/subject";
import type { Framing, Mention } from "../framing";

/** What the views are to frame. While a question is open they keep the step before, which gives no answer away. */
export function framingOf(reading: Reading, lit?: Mention): Framing {
  const asking = reading.asking.value;
  const number = reading.current.value - Number(asking);
  const step = reading.steps[number];
  const holds = reading.player.onFirstBranch && reading.hasPlayed.value;
  return {
    subject: step?.subject ?? emptySubject(),
    show: step?.show ?? [],
    start: reading.startOf(number),
    caption: holds ? step?.caption : undefined,
    lit,
  };
}
