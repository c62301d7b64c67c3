export function toBase64(bytes: Uint8Array): string {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += 8192) pieces.push(String.fromCharCode(...bytes.subarray(at, at + 8192)));
  return btoa(pieces.join(""));
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** A host may or may not have undone the gzip already. */
export async function gunzipped(content: Blob): Promise<Response> {
  const [first, second] = new Uint8Array(await content.slice(0, 2).arrayBuffer());
  const isPacked = first === 0x1f && second === 0x8b;
  return new Response(isPacked ? content.stream().pipeThrough(new DecompressionStream("gzip")) : content);
}

/** It throws a reason that names the file. */
export async function fetchOk(url: string): Promise<Response> {
  const response = await fetch(url).catch(() => {
    throw new Error(
      `${url} could not be fetched: the network, this page’s policy or that host’s CORS rules refused it`,
    );
  });
  if (!response.ok) throw new Error(`${url} could not be fetched: HTTP ${response.status}`);
  return response;
}
