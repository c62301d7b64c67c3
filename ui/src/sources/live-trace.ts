import type { FindingEvent, KeyframeEvent, TraceEvent } from "../generated/protocol";
import { History } from "../state/history";
import type { Moment } from "../state/moments";
import { Observed } from "../state/observed";
import { Outline } from "../state/outline";
import { tellObserved } from "../state/tell-observed";
import { listIn, upTo } from "../state/timed";

/** The page's own mark in the trace, where the socket dropped. */
interface Gap {
  t: number;
  type: "gap";
}

interface Segment {
  keyframe: KeyframeEvent;
  events: (TraceEvent | Gap)[];
  /** The length of its events as JSON. */
  size: number;
}

/** This much of the terminal's text outlives the rest of its time. */
const keptCharacters = 100_000;

/** The history and outline of what has been observed since a keyframe. */
class ObservedHistory extends History {
  readonly outline: Outline;
  /** It outlasts a connection, so that what the next one repeats is not told again. */
  private readonly known = new Observed();
  private readonly connections: { t: number }[] = [];
  private telling = false;

  constructor({ t, state }: KeyframeEvent) {
    super();
    this.outline = new Outline(t);
    for (const event of state) this.add({ ...event, t });
    this.telling = true;
  }

  override add(event: TraceEvent): void {
    if (event.type === "keyframe") {
      if (event.state.length === 0) this.connections.push(event);
      return;
    }
    const repeated = event.type === "replicator" && this.known.replicators.get(event.route)?.running === event.running;
    if (!repeated) super.add(event);
    this.known.apply(event);
    // The outline would let a leader that has fallen silent reign on.
    if (event.type !== "role") this.outline.add(event);
    if (event.type !== "role" && event.type !== "member") return;
    const cluster = this.known.members.get(event.member)?.process.cluster ?? "";
    const leader = this.known.leaderOf(cluster);
    this.noteLeader(cluster, event.t, leader?.name, leader?.role?.term);
  }

  addGap({ t }: Gap): void {
    const text = "The page has lost the bridge. What happens until it is back is not seen.";
    const event: TraceEvent = { t, type: "keyframe", state: [] };
    this.moments.push({ t, text, weight: "fault", topic: "faults", members: [], event });
    this.landmarks.push({ t, kind: "fault" });
    for (const cluster of this.outline.reigns.keys()) this.noteLeader(cluster, t);
  }

  /** A new connection reports again whatever still stands. */
  override findingsAt(time: number): FindingEvent[] {
    const since = upTo(this.connections, time, 1)[0]?.t ?? 0;
    return super.findingsAt(time).filter(({ t }) => t >= since);
  }

  protected override tell(event: TraceEvent): Moment | undefined {
    const telling = this.telling ? tellObserved(event, this.known) : undefined;
    const member = "member" in event ? event.member : undefined;
    const about = member ? { members: [member], subject: { member } } : { members: [] };
    return telling && { t: event.t, event, topic: "faults", ...about, ...telling };
  }

  private noteLeader(cluster: string, t: number, leader?: string, term = 0): void {
    const last = this.outline.reigns.get(cluster)?.at(-1);
    if (last?.leader !== leader || (last?.term ?? 0) !== term)
      listIn(this.outline.reigns, cluster).push({ t, leader, term });
  }
}

/** The trace of real clusters. It has no end, so it keeps only its latest segments. */
export class LiveTrace {
  end = 0;
  /** This number goes up with each event that is kept. */
  changes = 0;
  private segments: Segment[] = [{ keyframe: { t: 0, type: "keyframe", state: [] }, events: [], size: 0 }];
  private observed = new ObservedHistory({ t: 0, type: "keyframe", state: [] });
  private present = new Observed();
  private reading?: { segment: Segment; position: number; time: number; world: Observed };

  constructor(
    private readonly segmentSize = 500_000,
    private readonly mostSegments = 24,
  ) {}

  /** It is replaced whenever the oldest part is forgotten. */
  get history(): History & { outline: Outline } {
    return this.observed;
  }

  /** The earliest time that is still held. */
  get start(): number {
    return this.segments[0]?.keyframe.t ?? 0;
  }

  /** A connection begins from nothing. */
  begin(time: number): void {
    this.end = Math.max(this.end, time);
    this.cut([]);
  }

  /** The times are moved on by an offset. The bridge's keyframes are passed over, as they hold no findings. */
  append(events: TraceEvent[], offset: number, now: number): void {
    for (const event of events) {
      if (event.type === "keyframe") continue;
      event.t = Math.max(event.t + offset, this.end);
      this.end = event.t;
      this.present.apply(event);
      this.observed.add(event);
      this.keep(event);
    }
    this.end = Math.max(this.end, now + offset);
  }

  markGap(): void {
    const gap: Gap = { t: ++this.end, type: "gap" };
    this.observed.addGap(gap);
    this.keep(gap);
  }

  /** Moving forward within a segment reuses the world returned last, and changes it in place. */
  worldAt(time: number): Observed {
    const segment = this.segments.findLast(({ keyframe }) => keyframe.t <= time);
    if (!segment) return new Observed();
    if (this.reading?.segment !== segment || time < this.reading.time) {
      this.reading = { segment, position: 0, time, world: new Observed() };
      this.reading.world.apply(segment.keyframe);
    }
    const { reading } = this;
    reading.time = time;
    let next = segment.events[reading.position];
    while (next && next.t <= time) {
      // A gap changes nothing in the world, but the caption must tell of it.
      if (next.type === "gap") reading.world.changes++;
      else reading.world.apply(next);
      reading.position++;
      next = segment.events[reading.position];
    }
    return reading.world;
  }

  private keep(event: TraceEvent | Gap): void {
    const segment = this.segments.at(-1);
    if (!segment) return;
    this.changes++;
    segment.events.push(event);
    segment.size += JSON.stringify(event).length;
    if (segment.size > this.segmentSize) this.cut(this.present.snapshot(this.end));
  }

  private cut(state: TraceEvent[]): void {
    const keyframe: KeyframeEvent = { t: this.end, type: "keyframe", state };
    this.segments.push({ keyframe, events: [], size: 0 });
    this.present = new Observed();
    this.present.apply(keyframe);
    this.observed.add(keyframe);
    if (this.segments.length > this.mostSegments) this.forget();
  }

  /** Drops the older half. A history cannot be cut, so it is told again from what is left. */
  private forget(): void {
    this.segments = this.segments.slice(-Math.ceil(this.mostSegments / 2));
    const [first] = this.segments;
    if (!first) return;
    const { terminal } = this.observed;
    this.observed = new ObservedHistory(first.keyframe);
    for (const { keyframe, events } of this.segments) {
      this.observed.add(keyframe);
      for (const event of events) event.type === "gap" ? this.observed.addGap(event) : this.observed.add(event);
    }
    const until = terminal.length - this.observed.terminal.length;
    let from = until;
    let room = keptCharacters;
    for (; from > 0; from--) {
      room -= (terminal[from - 1]?.text.length ?? 0) + 50;
      if (room < 0) break;
    }
    this.observed.terminal.unshift(...terminal.slice(from, until));
  }
}
