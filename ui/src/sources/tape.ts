import { type TraceEvent, traceFormat } from "../generated/protocol";
import { World } from "../state/world";
import { fromBase64 } from "./base64";

/** A stretch of trace that opens with a keyframe: events while it grows, then a gzipped chunk. */
interface Segment {
  start: number;
  content: TraceEvent[] | Blob;
}

type FoldedEvent = TraceEvent & { repeat?: [count: number, every: number] };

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
      if (segment) segment.content = new Blob([fromBase64(chunk)]);
    }
  }

  /** Moving forward within a segment reuses the world returned last, and changes it in place. */
  async worldAt(time: number): Promise<World> {
    const segment = this.segments.findLast(({ start }) => start <= time);
    if (!segment) return new World();
    if (this.reading?.segment !== segment || time < this.reading.time) {
      const known = this.reading?.segment === segment ? this.reading.events : segment.content;
      const events = known instanceof Blob ? await unpack(known, segment.start) : known;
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

async function unpack(packed: Blob, start: number): Promise<TraceEvent[]> {
  const text = new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
  const chunk = (await text.json()) as { format: number; events: FoldedEvent[] };
  if (chunk.format !== traceFormat) throw new Error(`trace format ${chunk.format} is not supported`);
  const events = chunk.events
    .flatMap(({ repeat: [count, every] = [1, 0], ...event }) =>
      Array.from({ length: count }, (_, turn): TraceEvent => ({ ...event, t: event.t + turn * every })),
    )
    .sort((a, b) => a.t - b.t);
  events.reduce((latest, event) => spread(event, latest), start);
  return events;
}
