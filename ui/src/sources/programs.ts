// What real programs did to a run of `raftarium up`. One input holds many lines, each with a later time of its own.
import type { Input } from "./source";

/** The inputs that a branch from a time inherits. As with any other input, what programs did later is left behind. */
export function inputsBefore(inputs: readonly Input[], time: number): Input[] {
  return inputs.filter(({ t }) => t < time).map((input) => withoutLinesAfter(input, time));
}

export function withoutLinesAfter(input: Input, time: number): Input {
  if (input.op !== "program") return input;
  const isInTime = (line: string): boolean => Math.round(Number.parseFloat(line) * 1000) * 1000 <= time;
  const kept = input.lines.split("\n").filter(isInTime);
  return { ...input, lines: kept.map((line) => `${line}\n`).join("") };
}
