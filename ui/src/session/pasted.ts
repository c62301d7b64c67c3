// What pasted text is. The engine reads a file by its name, so this chooses one.
import { nameFor } from "./files";

/** The first line of a report is a sentence, or a heading. A script's comment has one #, and is neither. */
const opensWithProse = /^\s*(?:#{2,} |<!--|<details|[*_]*(?!PS |[A-Z]:\\)(?:[\p{Lu}\p{Lo}][\p{L}'’,]*|i)[ ?:：，。])/u;
const hasCommand = /^.{0,80}?\b(?:etcd|etcdctl|consul|curl)(?:\.exe)? +[-\w]/m;
const hasTemplate = /^[#* ]*(?:What happened|How can we reproduce|Steps to reproduce|Reproduction steps)/im;
const isOwnFile = /^# Raftarium scenario|(?:^|[$;&|] *)sim [a-z]/m;
/** A command that has Markdown in a here-document or in quotes. */
const quotesMarkdown = /^\s*(?:[$%] )?(?:cat|echo|printf|etcdctl|consul)\b.*(?:<<|['"])/;

/** A story opens with its title, and has console blocks. */
function isStory(text: string): boolean {
  return /^\s*(?:---|# )/.test(text) && /(?:```|~~~) *console/.test(text) && !hasTemplate.test(text);
}

/** Whether text is prose with commands in it, and not a session, a script or a story. */
export function isReport(text: string): boolean {
  if (isOwnFile.test(text) || quotesMarkdown.test(text)) return false;
  if (nameFor(text).endsWith(".md")) return !isStory(text);
  const afterFirstLine = text.trimStart().replace(/.*/, "");
  return opensWithProse.test(text) && (hasTemplate.test(text) || hasCommand.test(afterFirstLine));
}

export function pastedName(text: string): string {
  return isReport(text) ? "report.md" : nameFor(text);
}
