import type { TraceEvent } from "../generated/protocol";
import { nameSlots, readers } from "../generated/readers";
import type { Chunk } from "./answer";
import { Fields } from "./fields";

type Bytes = Uint8Array<ArrayBuffer>;

/** Turns a run's packed trace into events, and keeps each finished stretch of it compressed. */
export class Unpacker {
  private readonly fields = new Fields(nameSlots);
  /** The latest event of each type, by tag. Another leaves out the fields that it has in common with that one. */
  private readonly last: TraceEvent[] = [];
  private time = 0;
  /** The bytes since the last keyframe. */
  private open: Bytes[] = [];

  take(bytes: Bytes): { events: TraceEvent[]; chunks: Chunk[] } {
    const { fields } = this;
    const [events, chunks]: [TraceEvent[], Chunk[]] = [[], []];
    let start = 0;
    for (fields.bytes = bytes, fields.at = 0; fields.at < bytes.length; events.push(this.next())) {
      if (bytes[fields.at] !== 0) continue;
      if (fields.at > 0 || this.open.length > 0) chunks.push(seal([...this.open, bytes.subarray(start, fields.at)]));
      [this.open, start] = [[], fields.at];
    }
    this.open.push(bytes.subarray(start));
    return { events, chunks };
  }

  private next(): TraceEvent {
    const { fields } = this;
    const tag = fields.byte();
    const read = readers[tag - 1];
    const t = fields.signed() + (read ? this.time : 0);
    this.time = t;
    if (!read) {
      fields.forgetNames();
      return { t, type: "keyframe", state: fields.list(() => this.next()) };
    }
    const event = read(fields, t, this.last[tag] as never);
    this.last[tag] = event;
    return event;
  }
}

function seal(pieces: Bytes[]): Chunk {
  const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return reopener(through(new CompressionStream("deflate"), whole));
}

/** It stands apart so that the closure holds nothing else. */
function reopener(sealed: Promise<Bytes>): Chunk {
  return async () => new Unpacker().take(await through(new DecompressionStream("deflate"), await sealed)).events;
}

async function through(stream: CompressionStream, bytes: Bytes): Promise<Bytes> {
  return new Uint8Array(await new Response(new Response(bytes).body?.pipeThrough(stream)).arrayBuffer());
}
