// Tells what the files are that a reader has given the page. Like the command, it goes by content.
import { gunzipped } from "../../sources/bytes";
import type { LogFile } from "../../sources/inspection/log-reader";
import { isServerLog } from "../server-log";

export type InputKind = "log" | "document" | "data" | "archive" | "other";
export interface Input extends LogFile {
  kind: InputKind;
}

export const mostFiles = 2000;
const headBytes = 1 << 16;

/** The first bytes, with any gzip undone, as one character each. It has fewer if the file cannot be read that far. */
async function headOf(content: Blob): Promise<string> {
  let head = "";
  try {
    const reader = (await gunzipped(content)).body?.getReader();
    while (reader && head.length < headBytes) {
      const { done, value } = await reader.read();
      if (done) break;
      head += Array.from(value.subarray(0, headBytes), (byte) => String.fromCharCode(byte)).join("");
    }
    await reader?.cancel();
  } catch {
    // The reader of logs says what is wrong with it.
  }
  return head;
}

export async function classify(file: LogFile): Promise<Input> {
  const head = await headOf(file.content);
  const as = (kind: InputKind): Input => ({ ...file, kind });
  if (/^\s*\{\s*"raftarium"\s*:\s*"inspection"/.test(head)) return as("document");
  if (head.startsWith("ustar", 257) || head.startsWith("PK\x03\x04")) return as("archive");
  const isOfMember = /\.(wal|snap)$|(^|\/)member\/(wal|snap)\//.test(file.name);
  if (head.startsWith("\xed\xda\x0c\xed", 16) || isOfMember) return as("data");
  // A log that is taken for a script would be kept in My runs, so little will do if the name suggests one.
  const leastShare = /\.log\b|\.gz$/i.test(file.name) ? 0.01 : undefined;
  // PowerShell writes UTF-16, and rotation by truncating leaves zeros.
  return as(isServerLog(head.replaceAll("\0", ""), leastShare) ? "log" : "other");
}

/** The files of what was dropped, with their paths. It stops after one more than the limit. */
export async function filesIn(entries: FileSystemEntry[]): Promise<LogFile[]> {
  const files: LogFile[] = [];
  // The loop reaches the entries that it adds.
  const waiting = [...entries];
  for (const entry of waiting) {
    if (files.length > mostFiles) break;
    if (entry.isFile) {
      const content = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
      files.push({ name: entry.fullPath.slice(1), content });
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const nextBatch = (): Promise<FileSystemEntry[]> => new Promise((done, fail) => reader.readEntries(done, fail));
    for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) waiting.push(...batch);
  }
  return files;
}

/** One sentence for the inputs that only the command can read, if there are any. */
export function pointToCommand(inputs: Input[]): string | undefined {
  const unread = inputs.filter(({ kind }) => kind === "data" || kind === "archive");
  // The files of a data folder are named by the folder.
  const names = [...new Set(unread.map(({ name }) => name.replace(/(?:^|\/)member\/.*/, "") || "member"))];
  if (names.length === 0) return undefined;
  const listed = `${names.slice(0, 3).join(", ")}${names.length > 3 ? ` and ${names.length - 3} more` : ""}`;
  const how = unread.some(({ name }) => name.endsWith(".zip")) ? "Unpack the zip, and run" : "Run";
  return `Not read here: ${listed}. The page reads only logs, and not data folders, databases or archives. ${how} “raftarium inspect PATH…” to compare the members’ entries and keys.`;
}
