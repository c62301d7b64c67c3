import { countUpTo } from "../../state/timed";

export interface Tick {
  t: number;
  x: number;
}

/** The pixels for a gap of so many microseconds: 0.3 ms gets about 30, and a second about 100. */
export function gapWidth(microseconds: number): number {
  return 9 * Math.log1p(microseconds / 10);
}

/** Time in which each gap between two happenings is drawn by its logarithm. The order is true; lengths are not. */
export class TimeAxis {
  readonly ticks: Tick[] = [];

  /** Place gives each instant its position, from the one before. */
  constructor(instants: Iterable<number>, place: (t: number, previous: Tick, axis: TimeAxis) => number) {
    for (const t of [...new Set(instants)].sort((a, b) => a - b)) {
      const previous = this.ticks.at(-1);
      this.ticks.push({ t, x: previous ? place(t, previous, this) : 0 });
    }
  }

  x(time: number): number {
    return this.convert(countUpTo(this.ticks, time), time, "t", "x");
  }

  time(x: number): number {
    return this.convert(this.ticks.findLastIndex((tick) => tick.x <= x) + 1, x, "x", "t");
  }

  /** Slides it so that a time is at a share of a width, but leaves no room empty that could be filled. */
  frame(time: number, width: number, share: number, margin: number): this {
    const length = this.ticks.at(-1)?.x ?? 0;
    const shift = Math.min(Math.max(width * share - this.x(time), width - margin - length), margin);
    for (const tick of this.ticks) tick.x += shift;
    return this;
  }

  private convert(passed: number, value: number, from: keyof Tick, to: keyof Tick): number {
    const [before, after] = [this.ticks[passed - 1], this.ticks[passed]];
    if (!before || !after) return (before ?? after)?.[to] ?? 0;
    return before[to] + ((value - before[from]) / (after[from] - before[from])) * (after[to] - before[to]);
  }
}
