/** A line of etcd's or Consul's, in any wrapper. */
const serverLine =
  /\\?"@?level\\?":\\?"|\d [CEWNID] \| |raft\d{4}\/|\t(?:info|warn|error)\t|\] +agent\b|(?:etcd|consul|systemd)\[\d+\]:|"MESSAGE"/;
/** A report has code fences, and a session has commands. Either may quote a server. */
const framing = /^[ \t]*(?:```|~~~|(?:\S*[$#%] )?(?:etcdctl|consul|sim|curl) +[-a-z])/m;
const linesLookedAt = 60;

/** Whether text is the log of a server, by the share of its first lines that are a server's. */
export function isServerLog(text: string, leastShare = 0.5): boolean {
  const head = text.slice(0, 1 << 16);
  const lines = head.split("\n", 4 * linesLookedAt).filter((line) => line.trim());
  const first = lines.slice(0, linesLookedAt);
  return !framing.test(head) && first.filter((line) => serverLine.test(line)).length / first.length >= leastShare;
}
