import { type TraceEvent, traceFormat } from "../generated/protocol";
import { World } from "../state/world";
import { fromBase64 } from "./bytes";

/** A stretch of trace that opens with a keyframe: events while it grows, then a gzipped chunk. */
interface Segment {
  start: number;
  content: TraceEvent[] | Uint8Array<ArrayBuffer>;
}

type FoldedEvent = TraceEvent & { repeat?: [count: number, every: number] };

const mostEventsInChunk = 2_000_000;
const tick = 1 / 1024;

/**
 * Commands can follow each other in one instant. Each is put a fraction of a microsecond after
 * what came before, so that the cursor can stand between them.
 */
function spread(event: TraceEvent, latest: number): number {
  const time = Math.max(event.t, latest);
  const isInput = event.type === "command" || (event.type === "output" && event.stream === "input");
  event.t = isInput && time % 1 < 1 - tick ? time + tick : time;
  return event.t;
}

/** The whole trace of a run. It can give the world as it was at any time. */
export class Tape {
  private readonly segments: Segment[] = [];
  private sealed = 0;
  private latest = 0;
  private reading?: { segment: Segment; events: TraceEvent[]; position: number; time: number; world: World };

  /** It may move the events' times on by less than a microsecond. */
  append(events: TraceEvent[], chunks: string[]): void {
    for (const event of events) {
      this.latest = spread(event, this.latest);
      if (event.type === "keyframe") this.segments.push({ start: event.t, content: [] });
      const open = this.segments.at(-1)?.content;
      if (Array.isArray(open)) open.push(event);
    }
    for (const chunk of chunks) {
      const segment = this.segments[this.sealed++];
      if (segment) segment.content = fromBase64(chunk);
    }
  }

  /** Moving forward within a segment reuses the world returned last, and changes it in place. */
  async worldAt(time: number): Promise<World> {
    const segment = this.segments.findLast(({ start }) => start <= time);
    if (!segment) return new World();
    if (this.reading?.segment !== segment || time < this.reading.time) {
      const known = this.reading?.segment === segment ? this.reading.events : segment.content;
      const events = Array.isArray(known) ? known : await unpack(known, segment.start);
      this.reading = { segment, events, position: 0, time, world: new World() };
    }
    const reading = this.reading;
    reading.time = time;
    for (
      let next = reading.events[reading.position];
      next && next.t <= time;
      next = reading.events[++reading.position]
    ) {
      reading.world.apply(next);
    }
    return reading.world;
  }
}

async function unpack(packed: Uint8Array<ArrayBuffer>, start: number): Promise<TraceEvent[]> {
  const text = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  const events = unfold(await new Response(text).json());
  events.reduce((latest, event) => spread(event, latest), start);
  return events;
}

/** The events of a chunk, in order, with each run of heartbeats written out. */
export function unfold(chunk: unknown): TraceEvent[] {
  const { format, events } = chunk as { format: number; events: FoldedEvent[] };
  if (format !== traceFormat) throw new Error(`trace format ${format} is not supported`);
  if (events.reduce((sum, { repeat }) => sum + (repeat?.[0] ?? 1), 0) > mostEventsInChunk) {
    throw new Error(`a chunk of the trace has over ${mostEventsInChunk} events`);
  }
  const unfolded: TraceEvent[] = [];
  for (const event of events) {
    // Each is a copy, since the tape moves times and a recording can be played again.
    if (!event.repeat) unfolded.push({ ...event });
    else {
      const { repeat, ...first } = event;
      for (let turn = 0; turn < repeat[0]; turn++) unfolded.push({ ...first, t: first.t + turn * repeat[1] });
    }
  }
  return unfolded.sort((a, b) => a.t - b.t);
}
