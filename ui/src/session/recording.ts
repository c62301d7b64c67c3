// Checks a recording that comes from outside.
import * as v from "valibot";
import { type Recording, traceFormat } from "../generated/protocol";
import { fromBase64, gunzipped } from "../sources/bytes";
import { addMissingFacts } from "../sources/first-edition/migrate";
import { OverLimit, readJSON } from "./bounded";

const maxRecordingBytes = 256 << 20;

const maxDays = 30;

/** Format 2 is a recording whose chunks are compressed. */
const newestFormat = 2;

const [text, number] = [v.string(), v.number()];
const time = v.pipe(number, v.minValue(0), v.maxValue(maxDays * 86_400_000_000));
const event = v.object({ t: time, type: text, repeat: v.optional(v.tuple([time, time])) });
const chunk = v.object({ format: v.literal(traceFormat), events: v.array(event) });
const judgement = v.object({
  step: number,
  met: v.boolean(),
  command: v.optional(text),
  expected: v.optional(text),
  printed: v.optional(text),
});
const texts = v.optional(v.array(text));
const difference = v.object({ line: number, command: text, diff: text });
const block = v.object({
  line: number,
  step: number,
  label: text,
  state: text,
  verdict: text,
  notes: texts,
  differences: v.optional(v.array(difference)),
});
const schema = v.object({
  story: v.object({
    name: text,
    title: text,
    path: text,
    source: text,
    steps: v.pipe(v.array(v.object({ title: text, prose: text, commands: texts, copied: texts })), v.nonEmpty()),
    script: v.optional(v.boolean()),
    notes: v.optional(v.array(v.object({ line: number, text }))),
  }),
  end: time,
  digest: text,
  mismatches: v.optional(
    v.array(v.object({ step: number, command: v.optional(number), line: number, diff: text, cause: v.optional(text) })),
  ),
  outcome: v.optional(v.object({ summary: text, verdict: text, assumed: texts, blocks: v.optional(v.array(block)) })),
  goals: v.optional(v.array(judgement)),
  chunks: v.array(v.lazy((item) => (typeof item === "string" ? text : chunk))),
});

/** It throws the reason that the file is no use. */
export async function readRecording(content: Blob): Promise<Recording> {
  if (content.size > maxRecordingBytes)
    throw new Error(`it is over the limit of ${maxRecordingBytes >> 20} MiB for a recording`);
  const data = await readJSON((await gunzipped(content)).body ?? content.stream(), maxRecordingBytes);
  if (!v.is(v.object({ format: number }), data)) throw new Error("it is not a Raftarium recording");
  if (data.format > newestFormat)
    throw new Error(
      `it is a recording in format ${data.format}, from a newer release of Raftarium; upgrade to open it`,
    );
  const { success, output, issues } = v.safeParse(schema, data, { abortEarly: true });
  if (!success) throw new Error(`it is not a Raftarium recording: its ${v.getDotPath(issues[0])} is not valid`);
  if (output.chunks.some((item) => typeof item !== "string" && goesPast(item, output.end)))
    throw new Error("it has an event after its end");
  const recording = data as Recording;
  try {
    addMissingFacts(recording);
  } catch {
    throw new Error("it is not a Raftarium recording: its trace is damaged");
  }
  return recording;
}

/** A compressed chunk is checked when it is played, since all of them together may not fit in memory. */
export async function readChunk(compressed: string, end: number): Promise<unknown> {
  let data: unknown;
  try {
    const stream = new Blob([fromBase64(compressed)]).stream().pipeThrough(new DecompressionStream("gzip"));
    data = await readJSON(stream, maxRecordingBytes);
  } catch (error) {
    if (error instanceof OverLimit) throw new Error(`a chunk of the trace is too long: ${error.message}`);
  }
  if (!v.is(chunk, data) || goesPast(data, end)) throw new Error("a chunk of the trace is damaged");
  return data;
}

/** A player would wait for ever for an event after the end. */
function goesPast({ events }: v.InferOutput<typeof chunk>, end: number): boolean {
  return events.some(({ t, repeat: [count, every] = [1, 0] }) => t + (count - 1) * every > end);
}
