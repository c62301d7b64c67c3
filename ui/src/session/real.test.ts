import { expect, test } from "vitest";
import { realMark } from "../generated/protocol";
import { hasRealMark, withRealMark } from "./real";

test("the mark is added once, and leaves a file's format and a story's title first", () => {
  const transcript = withRealMark("run.t", "# Raftarium scenario, format 1\n$ true\n");
  expect(transcript).toBe(`# Raftarium scenario, format 1\n# ${realMark}\n$ true\n`);
  expect(withRealMark("run.t", transcript)).toBe(transcript);
  expect(withRealMark("run.sh", "true\n")).toBe(`# ${realMark}\ntrue\n`);
  expect(withRealMark("story.md", "# Title\n")).toBe(`# Title\n\n<!-- ${realMark} -->\n`);
  expect([hasRealMark(transcript), hasRealMark("$ true\n")]).toEqual([true, false]);
});
