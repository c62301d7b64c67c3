/** Writes a span of simulated microseconds. */
export function duration(microseconds: number): string {
  if (microseconds >= 1_000_000) return `${Number((microseconds / 1_000_000).toFixed(2))} s`;
  return `${Number((microseconds / 1000).toFixed(1))} ms`;
}

export function clockTime(microseconds: number): string {
  return `${(Math.floor(microseconds / 1000) / 1000).toFixed(3)} s`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** Consul has indexes where etcd has revisions. */
export function counterOf(product: string | undefined): string {
  return product === "consul" ? "Index" : "Revision";
}

/** What each product calls a member that gets the log and has no vote. */
export function learnerOf(product: string | undefined): string {
  return product === "consul" ? "non-voter" : "learner";
}

export function listOf(names: readonly string[]): string {
  return names.length < 2 ? names.join("") : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

export function briefError(error: string): string {
  return error.replace(/^(etcdserver: |mvcc: |rpc error: code = \w+ desc = )+/, "");
}

export function clip(text: string, length: number): string {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const headlines: Record<string, string> = {
  agreement: "Members disagree",
  availability: "A majority cannot commit",
  replica: "Replica drifted",
  durability: "A write was lost",
  election: "Two leaders in one term",
  log: "A committed entry changed",
  linearizability: "No order fits the history",
  watch: "A watcher was misled",
  lease: "A live lease expired",
  lock: "A lock failed to protect",
  "split-brain": "Two clusters take writes",
  panic: "A member panicked",
  "catch-up": "A member cannot catch up",
};

export function headlineOf(check: string): string {
  return headlines[check] ?? `Broken: ${check}`;
}

export function entries(from: number, to: number): string {
  return from < to ? `entries ${from} to ${to}` : `entry ${to}`;
}

/** A time fine enough to tell one message from the next. */
export function preciseTime(microseconds: number): string {
  return `${(Math.floor(microseconds / 100) / 10_000).toFixed(4)} s`;
}

/** A finding puts a request in backticks, for the terminal. */
export function requoted(finding: string): string {
  return finding.replaceAll(/`([^`]+)`/g, "“$1”");
}
