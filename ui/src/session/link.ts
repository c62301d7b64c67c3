import { fromBase64, toBase64 } from "../sources/bytes";
import { OverLimit, readJSON } from "./bounded";
import { programsFormat, readSaved, refuseNewer, type Saved } from "./saved";

const linkPattern = /^run=(\d+)\.(.*)$/s;
const maxUnpackedBytes = 32 << 20;

export function isLink(fragment: string): boolean {
  return fragment.startsWith("run=");
}

/** The fragment of a URL that holds a whole run: `run=FORMAT.DATA`, with JSON deflated into base64url. */
export async function toLink(saved: Saved): Promise<string> {
  const packed = new Blob([JSON.stringify(saved)]).stream().pipeThrough(new CompressionStream("deflate"));
  const data = toBase64(new Uint8Array(await new Response(packed).arrayBuffer()));
  return `run=${saved.format}.${data.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** It throws the reason that the link is no use. */
export async function fromLink(fragment: string): Promise<Saved> {
  const [, format, data = ""] = linkPattern.exec(fragment) ?? [];
  refuseNewer(format, programsFormat);
  let unpacked: unknown;
  try {
    // A link pasted into prose picks up line breaks and a full stop.
    const bytes = fromBase64(
      data
        .replace(/[^\w-]/g, "")
        .replaceAll("-", "+")
        .replaceAll("_", "/"),
    );
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    unpacked = await readJSON(stream, maxUnpackedBytes);
  } catch (error) {
    throw error instanceof OverLimit ? error : new Error("it is cut short or damaged; copy the whole of it again");
  }
  return readSaved(unpacked);
}
