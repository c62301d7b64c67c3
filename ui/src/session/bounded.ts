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
  const content = await new Response(stream.pipeThrough(bounded)).arrayBuffer().catch(() => {
    throw size > maxBytes
      ? new OverLimit(`it unpacks to more than ${maxBytes >> 20} MiB`)
      : new Error("it is cut short or damaged");
  });
  return JSON.parse(textOf(content));
}

/** JSON is always UTF-8. To read another encoding as if it were would damage the text unnoticed. */
function textOf(content: ArrayBuffer): string {
  const notUTF8 = new Error("it is not UTF-8, as JSON must be; save the file as UTF-8");
  let text: string;
  try {
    // With `stream`, a file that is cut in the middle of a character is reported as cut short.
    text = new TextDecoder("utf-8", { fatal: true }).decode(content, { stream: true });
  } catch {
    throw notUTF8;
  }
  if (text.includes("\0")) throw notUTF8;
  return text;
}
