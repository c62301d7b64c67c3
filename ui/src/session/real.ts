// The comment that marks a scenario file as holding a real cluster's data. It travels with the text,
// so a recording, an offline page and a draft that are made from the file have it too.
import { realMark } from "../generated/protocol";

export function hasRealMark(text: string): boolean {
  return text.includes(realMark);
}

/** Adds the mark to a file that lacks it. It keeps clear of the lines that give a file's format and a story's title. */
export function withRealMark(name: string, text: string): string {
  if (!text || hasRealMark(text)) return text;
  if (/\.(md|markdown|mdx)$/i.test(name)) return `${text}\n<!-- ${realMark} -->\n`;
  return text.replace(/^(#.*\n)?/, `$&# ${realMark}\n`);
}
