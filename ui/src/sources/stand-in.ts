// The playground's cluster only stands in for the one that the reader's first command would make.
import type { Action } from "./source";

/** If a run's first input puts such a cluster on show, this gives the command that leaves it out. */
export function withoutStandIn(first: Action | undefined): string | undefined {
  const version = first?.op === "submit" && /^sim cluster etcd --version (\S+)$/.exec(first.text)?.[1];
  return version ? `sim use etcd ${version} # The playground's unused cluster has made way for yours.` : undefined;
}
