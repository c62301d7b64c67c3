// Checks a recording that comes from outside.
import * as v from "valibot";
import { type Recording, traceFormat } from "../generated/protocol";
import { gunzipped } from "../sources/bytes";
import { readJSON } from "./bounded";

const maxRecordingBytes = 256 << 20;

const [text, number] = [v.string(), v.number()];
const schema = v.object({
  story: v.object({
    name: text,
    title: text,
    path: text,
    source: text,
    steps: v.pipe(v.array(v.object({ title: text, prose: text, commands: v.optional(v.array(text)) })), v.nonEmpty()),
  }),
  end: number,
  digest: text,
  mismatches: v.optional(v.array(v.object({ step: number, line: number, diff: text }))),
  chunks: v.array(v.object({ events: v.array(v.object({ t: number, type: text })) })),
});

/** It throws the reason that the file is no use. */
export async function readRecording(content: Blob): Promise<Recording> {
  if (content.size > maxRecordingBytes)
    throw new Error(`it is over the limit of ${maxRecordingBytes >> 20} MiB for a recording`);
  const data = await readJSON((await gunzipped(content)).body ?? content.stream(), maxRecordingBytes);
  if (!v.is(v.object({ format: number }), data)) throw new Error("it is not a Raftarium recording");
  if (data.format > traceFormat)
    throw new Error(
      `it is a recording in format ${data.format}, from a newer release of Raftarium; upgrade to open it`,
    );
  const [issue] = v.safeParse(schema, data, { abortEarly: true }).issues ?? [];
  if (issue) throw new Error(`it is not a Raftarium recording: its ${v.getDotPath(issue)} is not valid`);
  return data as Recording;
}
