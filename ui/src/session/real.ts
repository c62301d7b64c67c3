// The comment that marks a scenario file as holding a real cluster's data. It travels with the text,
// so a recording, an offline page and a draft that are made from the file have it too.
import { realMark } from "../generated/protocol";
import type { Saved } from "./saved";

export function hasRealMark(text: string): boolean {
  return text.includes(realMark);
}

/** Adds the mark to a file that lacks it. It keeps clear of the lines that give a file's format and a story's title. */
export function withRealMark(name: string, text: string): string {
  if (!text || hasRealMark(text)) return text;
  if (/\.(md|markdown|mdx)$/i.test(name)) return `${text}\n<!-- ${realMark} -->\n`;
  return text.replace(/^(#.*\n)?/, `$&# ${realMark}\n`);
}

/** Whether a run was cloned from a real cluster, or has the mark in its story, in a draft or in what was pasted. */
export function holdsRealData({ real, story, drafts, branches, pending = [] }: Saved): boolean {
  const actions = [...branches.flatMap(({ inputs }) => inputs), ...pending];
  const typed = actions.map((action) => ("text" in action ? action.text : ""));
  const texts = [story?.source, drafts?.story?.text, drafts?.transcript?.text, ...typed];
  return real === true || texts.some((text) => text !== undefined && hasRealMark(text));
}
