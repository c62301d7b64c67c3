import type { TraceEvent } from "../generated/protocol";
import { countUpTo, countWhile } from "./timed";
import { isIdle } from "./world";

/** From this time on, a cluster's newest leader is this member, or it has none. */
export interface Reign {
  t: number;
  leader?: string;
  term: number;
}

/** Events closer than this share a knot of the scale. */
const finestGap = 200;
/** A gap's length on the timeline is its duration to this power, so that a write shows beside a minute's wait. */
const squeeze = 0.4;

/** The shape of a whole run, for its timeline. */
export class Outline {
  readonly reigns = new Map<string, Reign[]>();
  /** When the first terminal became busy, and when it fell idle. */
  readonly activity: { t: number; busy: boolean; status?: number }[] = [];
  /** The scale's knots, twice: as times, and as positions. */
  private readonly times;
  private readonly positions = [0];
  private readonly clusterOf = new Map<string, string>();

  /** @param longestGap is the most microseconds for which a gap gets room, however long it is. */
  constructor(
    start = 0,
    private readonly longestGap = Number.POSITIVE_INFINITY,
  ) {
    this.times = [start];
  }

  add(event: TraceEvent): void {
    if (isIdle(event) || event.type === "keyframe") return;
    this.addKnot(event.t);
    if (event.type === "member") this.clusterOf.set(event.member, event.cluster);
    else if (event.type === "exit" && !event.terminal)
      this.activity.push({ t: event.t, busy: false, status: event.status });
    else if (event.type === "command" && !event.action && !event.terminal)
      this.activity.push({ t: event.t, busy: true });
    else if (event.type === "role") {
      const { t, member, role, term } = event;
      const cluster = this.clusterOf.get(member) ?? "";
      const reigns = this.reigns.get(cluster) ?? [];
      this.reigns.set(cluster, reigns);
      if (role === "leader") reigns.push({ t, leader: member, term });
      else if (reigns.at(-1)?.leader === member) reigns.push({ t, term });
    }
  }

  /** Gives a time its own place on the scale. Times must come in order. */
  addKnot(time: number): void {
    const gap = time - (this.times.at(-1) ?? 0);
    if (gap < finestGap) return;
    this.positions.push((this.positions.at(-1) ?? 0) + Math.min(gap, this.longestGap) ** squeeze);
    this.times.push(time);
  }

  isBusyAt(time: number): boolean {
    return this.activity[countUpTo(this.activity, time) - 1]?.busy ?? false;
  }

  /** Where a time lies on the timeline, in units of its own. */
  positionOf(time: number): number {
    return convert(time, this.times, this.positions, squeeze);
  }

  timeAt(position: number): number {
    return Math.round(convert(position, this.positions, this.times, 1 / squeeze));
  }
}

function convert(value: number, from: number[], to: number[], power: number): number {
  const knot = countWhile(from.length, (position) => (from[position] ?? 0) <= value) - 1;
  const [fromKnot = 0, fromNext] = [from[knot], from[knot + 1]];
  const [toKnot = 0, toNext] = [to[knot], to[knot + 1]];
  const past = Math.max(value - fromKnot, 0);
  if (knot < 0 || fromNext === undefined || toNext === undefined) return toKnot + past ** power;
  return toKnot + (toNext - toKnot) * (past / (fromNext - fromKnot)) ** power;
}
