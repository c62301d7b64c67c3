// A run of My runs as a file. A transcript holds one branch, and no prose or draft, so this has a format of its own.
import * as v from "valibot";
import { reasonOf } from "../../sources/engine";
import { readJSON } from "../bounded";
import type { ScenarioFile } from "../files";
import { readSaved, refuseNewer, type Saved, savedFormat } from "../saved";
import type { RunRecord } from "./record";
import { isChanged } from "./work";

const maxFileBytes = 64 << 20;
const longestFileName = 80;
const schema = v.object({ raftarium: v.literal("run"), format: v.number(), name: v.string(), run: v.unknown() });

/** A story to which nothing has been added is given as its own file, which `raftarium run` takes too. */
export function toFile({ name, run }: RunRecord): ScenarioFile {
  if (run.story && !run.real && !isChanged(run))
    return { name: run.story.path.replace(/.*\//, ""), text: run.story.source };
  const base = name
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, longestFileName)
    .replace(/^-|-$/g, "");
  const text = JSON.stringify({ raftarium: "run", format: savedFormat, name, run }, undefined, 1);
  return { name: `${base || "my"}.run.json`, text };
}

/** A run's file is known by how it starts, since a browser or a reader may have renamed it. */
export async function isRunFile(content: Blob): Promise<boolean> {
  return /^\s*\{\s*"raftarium"\s*:\s*"run"/.test(await content.slice(0, 256).text());
}

/** It throws the reason that the file is no use. */
export async function fromFile(fileName: string, content: Blob): Promise<{ name: string; run: Saved }> {
  try {
    const { success, output } = v.safeParse(schema, await readJSON(content.stream(), maxFileBytes));
    if (!success) throw new Error("it does not hold a run");
    refuseNewer(output.format);
    return { name: output.name, run: readSaved(output.run) };
  } catch (error) {
    throw new Error(`${fileName}: ${error instanceof SyntaxError ? "it is cut short or damaged" : reasonOf(error)}`);
  }
}
