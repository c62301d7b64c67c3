import type { Moment } from "../../state/moments";
import { upTo } from "../../state/timed";

/** About as long as a screen reader takes over a sentence, in real milliseconds. */
const breath = 1500;
const mostWeighed = 2000;
const gravity: Record<Moment["weight"], number> = { detail: 0, news: 1, fault: 2, broken: 3 };

/** Chooses what a screen reader hears of a run that plays faster than it can speak. */
export class Announcer {
  private spokeAt = Number.NEGATIVE_INFINITY;

  constructor(private toldUpTo: number) {}

  /** The gravest thing not yet told. What came before it is dropped, so the telling stays in order and keeps up. */
  next(moments: readonly Moment[], time: number, realTime: number): string | undefined {
    this.toldUpTo = Math.min(this.toldUpTo, time);
    if (realTime - this.spokeAt < breath) return undefined;
    let chosen: Moment | undefined;
    for (const moment of upTo(moments, time, mostWeighed)) {
      if (moment.t > this.toldUpTo && gravity[moment.weight] >= gravity[chosen?.weight ?? "news"]) chosen = moment;
    }
    if (chosen) [this.toldUpTo, this.spokeAt] = [chosen.t, realTime];
    return chosen?.text;
  }
}
