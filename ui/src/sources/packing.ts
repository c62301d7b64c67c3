import { toBase64 } from "./bytes";

/** What the WebAssembly defines. */
export type Core = (request: string, onChunk: (chunk: Uint8Array<ArrayBuffer>) => void) => string | undefined;

/** Adds to each response its chunks of trace, gzipped. Responses keep their order. */
export function withPackedChunks(core: Core): (request: string) => Promise<string> {
  let latest: Promise<unknown> = Promise.resolve();
  const answer = async (request: string): Promise<string> => {
    const packing: Promise<string>[] = [];
    const response = core(request, (chunk) => packing.push(pack(chunk)));
    // Go exits on a fatal error, such as running out of memory, and the call then returns nothing.
    if (typeof response !== "string") throw new Error("its program exited");
    if (packing.length === 0) return response;
    return `{"chunks":${JSON.stringify(await Promise.all(packing))},${response.slice(1)}`;
  };
  return (request) => {
    const answered = latest.then(() => answer(request));
    latest = answered.catch(() => undefined);
    return answered;
  };
}

async function pack(chunk: Uint8Array<ArrayBuffer>): Promise<string> {
  const packed = new Response(chunk).body?.pipeThrough(new CompressionStream("gzip"));
  return toBase64(new Uint8Array(await new Response(packed).arrayBuffer()));
}
