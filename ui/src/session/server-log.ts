import { isReport } from "./pasted";

/** A line of etcd's or Consul's, in any wrapper. */
const serverLine =
  /\\?"@?level\\?":\\?"|\d [CEWNID] \| |raft\d{4}\/|\t(?:info|warn|error)\t|\] +agent\b|(?:etcd|consul|systemd)\[\d+\]:|"MESSAGE"/;
/** A whole machine's log has many lines of other programs, which start with a date and a time. */
const datedLine = /^(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )\d\d:\d\d:\d\d/;
/** A report has code fences, and a session has commands. Either may quote a server. Two commands print only a log. */
const framing = /^[ \t]*(?:```|~~~|(?:\S*[$#%] )?(?:etcdctl|consul(?! +(?:agent|monitor)\b)|sim|curl) +[-a-z])/m;
const linesLookedAt = 60;

const isLogLine = (line: string): boolean => serverLine.test(line) || datedLine.test(line);

/** Whether text is the log of a server, by the share of its first lines that are a log's. */
export function isServerLog(text: string, leastShare = 0.5): boolean {
  const head = text.slice(0, 1 << 16);
  const lines = head.split("\n").filter((line) => line.trim());
  const first = lines.slice(0, linesLookedAt);
  if (framing.test(head) || first.length === 0) return false;
  if (first.filter(isLogLine).length / first.length < leastShare) return false;
  // A report without fences is known by what it says round the lines that it quotes.
  return isLogLine(first[0] ?? "") || !isReport(lines.filter((line) => !isLogLine(line)).join("\n"));
}
