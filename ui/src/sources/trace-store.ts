import type { TraceEvent } from "../generated/protocol";
import { World } from "../state/world";
import type { Chunk } from "./answer";

/** A stretch of trace that opens with a keyframe: events while it grows, then a chunk. */
interface Segment {
  start: number;
  content: TraceEvent[] | Chunk;
}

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
export class TraceStore {
  private readonly segments: Segment[] = [];
  private sealed = 0;
  private latest = 0;
  private reading?: { segment: Segment; events: TraceEvent[]; position: number; time: number; world: World };

  /** It may move the events' times on by less than a microsecond. */
  append(events: TraceEvent[], chunks: Chunk[]): void {
    for (const event of events) {
      this.latest = spread(event, this.latest);
      if (event.type === "keyframe") this.segments.push({ start: event.t, content: [] });
      const open = this.segments.at(-1)?.content;
      if (Array.isArray(open)) open.push(event);
    }
    for (const chunk of chunks) {
      const segment = this.segments[this.sealed++];
      if (segment) segment.content = chunk;
    }
  }

  /** Moving forward within a segment reuses the world returned last, and changes it in place. */
  async worldAt(time: number): Promise<World> {
    const segment = this.segments.findLast(({ start }) => start <= time);
    if (!segment) return new World();
    if (this.reading?.segment !== segment || time < this.reading.time) {
      const known = this.reading?.segment === segment ? this.reading.events : segment.content;
      const events = Array.isArray(known) ? known : await reopen(known, segment.start);
      this.reading = { segment, events, position: 0, time, world: new World() };
    }
    const reading = this.reading;
    reading.time = time;
    let next = reading.events[reading.position];
    while (next && next.t <= time) {
      reading.world.apply(next);
      reading.position++;
      next = reading.events[reading.position];
    }
    return reading.world;
  }
}

async function reopen(chunk: Chunk, start: number): Promise<TraceEvent[]> {
  const events = await chunk();
  let latest = start;
  for (const event of events) latest = spread(event, latest);
  return events;
}
