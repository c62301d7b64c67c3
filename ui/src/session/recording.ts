// Checks a recording that comes from outside.
import * as v from "valibot";
import { type Recording, traceFormat } from "../generated/protocol";
import { gunzipped } from "../sources/bytes";
import { readJSON } from "./bounded";

const maxRecordingBytes = 256 << 20;

const maxDays = 30;

const [text, number] = [v.string(), v.number()];
const time = v.pipe(number, v.minValue(0), v.maxValue(maxDays * 86_400_000_000));
const event = v.object({ t: time, type: text, repeat: v.optional(v.tuple([time, time])) });
const schema = v.object({
  story: v.object({
    name: text,
    title: text,
    path: text,
    source: text,
    steps: v.pipe(v.array(v.object({ title: text, prose: text, commands: v.optional(v.array(text)) })), v.nonEmpty()),
    script: v.optional(v.boolean()),
    notes: v.optional(v.array(v.object({ line: number, text }))),
  }),
  end: time,
  digest: text,
  mismatches: v.optional(v.array(v.object({ step: number, command: v.optional(number), line: number, diff: text, cause: v.optional(text) }))),
  chunks: v.array(v.object({ format: v.literal(traceFormat), events: v.array(event) })),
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
  const { success, output, issues } = v.safeParse(schema, data, { abortEarly: true });
  if (!success) throw new Error(`it is not a Raftarium recording: its ${v.getDotPath(issues[0])} is not valid`);
  // A player would wait for such an event for ever.
  const isLate = ({ t, repeat: [count, every] = [1, 0] }: v.InferOutput<typeof event>): boolean =>
    t + (count - 1) * every > output.end;
  if (output.chunks.some(({ events }) => events.some(isLate))) throw new Error("it has an event after its end");
  return data as Recording;
}
