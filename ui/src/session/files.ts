import type { Mismatch, Story } from "../generated/protocol";
import { toBase64 } from "../sources/bytes";
import { type Engine, reasonOf } from "../sources/engine";
import { RecordingFile } from "../sources/playback";
import { Run } from "../sources/run";
import { hasRealMark } from "./real";
import { readChunk, readRecording } from "./recording";
import { markProblems } from "./steps";
import type { Origin } from "./workspace";

const maxFileBytes = 16 << 20;
/** How much of a file the editor plays to check its output, in simulated time and in real milliseconds. */
const checkedSpan = 3_600_000_000;
const checkingTime = 4000;

export interface ScenarioFile {
  name: string;
  text: string;
}

export interface Problem {
  /** From 1. A problem of the whole file has 0. */
  line: number;
  message: string;
  severity: "error" | "warning";
}

/** The engine gets the bytes, not text, so that it can name a wrong encoding. It throws the cause of a refusal. */
export async function parse(engine: Engine, name: string, content: Blob): Promise<Story> {
  if (content.size > maxFileBytes)
    throw new Error(`${name} is over ${maxFileBytes >> 20} MiB, the limit for a scenario file`);
  const text = toBase64(new Uint8Array(await content.arrayBuffer()));
  const { stories, error } = await engine({ op: "parse", name, text });
  if (!stories?.[0]) throw new Error(error);
  return stories[0];
}

/** The engine plays an incident on a release, and writes the story of that run. It throws the cause of a refusal. */
export async function moveOnto(engine: Engine, version: string, { name, source }: Story): Promise<Story> {
  const { stories, error } = await engine({ op: "move", name, text: source, version });
  if (!stories?.[0]) throw new Error(`This incident cannot be run on that version: ${error}.`);
  return stories[0];
}

/** Reads a scenario file, or an exported recording, which needs no engine. */
export async function readOrigin(engine: Engine, name: string, content: Blob): Promise<Origin> {
  const recording = /\.json(\.gz)?$/i.test(name) ? await readRecordingFile(name, content) : undefined;
  const story = recording ? recording.data.story : await parse(engine, name, content);
  return { story, recording, real: hasRealMark(story.source) };
}

async function readRecordingFile(name: string, content: Blob): Promise<RecordingFile> {
  try {
    const recording = new RecordingFile(await readRecording(content));
    recording.decompress = (chunk) => readChunk(chunk, recording.data.end);
    return recording;
  } catch (error) {
    throw new Error(`${name}: ${error instanceof SyntaxError ? "it is not JSON, or is cut short" : reasonOf(error)}`);
  }
}

const fencePattern = /^[ \t\u00a0\ufeff>]*(?:(?:[-*+]|\d+[.)]) +)?(?:`{3,}|~{3,})[ \t\u00a0]*(\w*)/gm;

/** A name for pasted text, whose ending says how to read it. */
export function nameFor(text: string, base = "pasted"): string {
  // A fence after a prompt may be a command's output, unless it names a shell.
  const firstPrompt = /^[ \t]*\$ /m.exec(text)?.index ?? text.length;
  const isMarkdown = [...text.matchAll(fencePattern)].some(
    ({ index, 1: language = "" }) => index < firstPrompt || /^(console|sh|bash|shell)$/i.test(language),
  );
  return `${base}.${isMarkdown ? "md" : "t"}`;
}

/** What stops a file from running, or else where it does not do as it says. */
export async function findProblems(engine: Engine, { name, text }: ScenarioFile): Promise<Problem[]> {
  let story: Story;
  try {
    story = await parse(engine, name, new Blob([text]));
  } catch (error) {
    const reason = reasonOf(error);
    const [, line = "0", message = reason] = /^(?::(\d+))?: (.*)$/s.exec(reason.slice(name.length)) ?? [];
    return [{ line: Number(line), message, severity: "error" }];
  }
  const warnings = /\.(md|markdown|mdx)$/i.test(name) ? markProblems(text) : [];
  const notes = (story.notes ?? []).map(({ line, text }) => ({ line, message: text }));
  return [...notes, ...warnings, ...(await wrongOutputs(engine, story))].map((found) => ({
    ...found,
    severity: "warning",
  }));
}

async function wrongOutputs(engine: Engine, story: Story): Promise<Omit<Problem, "severity">[]> {
  const run = new Run(engine, true);
  const deadline = performance.now() + checkingTime;
  const commands = story.steps.flatMap((step) => step.commands ?? []);
  const copied = story.steps.flatMap((step) => step.commands?.map((_, index) => step.copied?.[index] ?? "") ?? []);
  try {
    await run.give({ op: "step", step: 0, commands, script: story.script, copied });
    await run.replay([], checkedSpan, () => run.terminal.busy && performance.now() < deadline);
    const unchecked = run.terminal.busy;
    const { mismatches = [] } = (await run.ask({ op: "compare", name: story.path, text: story.source })) ?? {};
    const found = mismatches.map((mismatch) => ({ line: mismatch.line, message: describe(mismatch) }));
    return unchecked
      ? [...found, { line: 0, message: "It runs too long for all its output to be checked here." }]
      : found;
  } finally {
    run.close();
  }
}

function describe({ diff, cause }: Mismatch): string {
  if (!diff) return `The script fails here: ${cause}`;
  return `Not as expected (- expected, + actual):\n${diff}${cause ? `\nNote: ${cause}` : ""}`;
}
