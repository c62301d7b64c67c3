export class OverLimit extends Error {}

/** Parses a stream of JSON. It stops reading at the limit, so a small file cannot unpack to fill the memory. */
export async function readJSON(stream: ReadableStream<Uint8Array>, maxBytes: number): Promise<unknown> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, sink) {
      size += bytes.length;
      if (size > maxBytes) throw new RangeError();
      sink.enqueue(bytes);
    },
  });
  // A browser replaces the stream's own error with one that says nothing.
  const content = await new Response(stream.pipeThrough(bounded)).text().catch(() => {
    throw size > maxBytes
      ? new OverLimit(`it unpacks to more than ${maxBytes >> 20} MiB`)
      : new Error("it is cut short or damaged");
  });
  return JSON.parse(content);
}
