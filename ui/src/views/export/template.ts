// Fills in the template of an offline page, as the command does.
import { toBase64 } from "../../sources/bytes";

/** It fills the placeholders in one pass, so that no part can bring in another. */
export function fillTemplate(template: string, parts: Record<string, string>): Blob {
  return new Blob(template.split(/(@@\w+@@)/).map((piece) => parts[piece] ?? piece));
}

export async function packed(content: Blob): Promise<string> {
  const stream = content.stream().pipeThrough(new CompressionStream("gzip"));
  return toBase64(new Uint8Array(await new Response(stream).arrayBuffer()));
}
