// engine/internal/member/lifecycle.go has the reasons for these rules.
import type {
  Commit,
  EntryEvent,
  EntryRange,
  LogEvent,
  ProgressEvent,
  Removal,
  TraceEvent,
  UncommittedEvent,
} from "../../generated/protocol";
import { listIn } from "../../state/timed";
import { isLeader, isUp, type MemberState, termAt, type World } from "../../state/world";
import { majorityOf } from "./quorums";

type Place = Pick<EntryEvent, "index" | "term">;

const keyOf = (cluster: string, { index, term }: Place): string => `${cluster} ${index} ${term}`;

/** Gives each entry its leader, and each log what it commits and removes. */
export class EntryFacts {
  private readonly uncommitted = new Set<string>();
  /** By cluster, the uncommitted entries that have not been superseded. */
  private readonly pending = new Map<string, EntryEvent[]>();
  /** No log is followed beyond this, whatever a damaged trace says. */
  private entryCount = 0;

  constructor(private readonly world: World) {}

  add(event: TraceEvent): void {
    if (event.type === "entry") this.begin(event);
    else if (event.type === "refound") this.pending.delete(event.cluster);
    else if (event.type === "log") {
      const state = this.world.members.get(event.member);
      if (!state?.log) return;
      event.committed = this.commitOf(state, state.log, event);
      event.removed = this.removalOf(state, state.log, event);
    }
  }

  private begin(entry: EntryEvent): void {
    entry.leader = this.world.membersAt(entry.cluster).find((name) => {
      const role = this.world.members.get(name)?.role;
      return role?.role === "leader" && role.term === entry.term;
    });
    this.uncommitted.add(keyOf(entry.cluster, entry));
    listIn(this.pending, entry.cluster).push(entry);
    this.entryCount++;
  }

  private commitOf(state: MemberState, before: LogEvent, log: LogEvent): Commit | undefined {
    const { cluster } = state.process;
    const reached = isLeader(state) ? "commit" : "applied";
    if (log[reached] <= before[reached]) return undefined;
    const committed = this.placesIn(log, before[reached] + 1, log[reached]).filter((place) =>
      this.uncommitted.delete(keyOf(cluster, place)),
    );
    if (committed.length === 0 && !isLeader(state)) return undefined;
    const term = committed.at(-1)?.term ?? 0;
    const left = listIn(this.pending, cluster).filter((entry) => this.uncommitted.has(keyOf(cluster, entry)));
    const superseded = left.filter((entry) => entry.term < term);
    const stillPending = left.filter((entry) => entry.term >= term);
    this.pending.set(cluster, stillPending);
    const holders = isLeader(state) ? this.holdersOf(state, log) : undefined;
    return { entries: rangesOf(committed), holders, superseded: rangesOf(superseded) };
  }

  private holdersOf({ name: leader, peers }: MemberState, log: LogEvent): string[] | undefined {
    const holders = (peers?.voters ?? []).filter((name) => {
      const theirs = name === leader ? log : this.world.members.get(name)?.log;
      return theirs && theirs.synced >= log.commit && termAt(theirs, log.commit) === termAt(log, log.commit);
    });
    return holders.length >= majorityOf(peers?.voters) ? holders : undefined;
  }

  private removalOf(state: MemberState, before: LogEvent, log: LogEvent): Removal | undefined {
    // Logs that agree on one entry agree on all before it.
    if (termAt(before, before.last) === termAt(log, before.last)) return undefined;
    const held = this.placesIn(before, log.first, before.last);
    const lastKept = held.findLastIndex(({ index, term }) => termAt(log, index) === term);
    const entries = rangesOf(held.slice(lastKept + 1));
    if (!entries) return undefined;
    if (state.process.wiped) return { entries, cause: "erased" };
    return { entries, cause: isUp(state) ? "overwritten" : "crash" };
  }

  private placesIn(log: LogEvent, from: number, to: number): Place[] {
    const first = Math.max(from, log.first);
    const length = Math.min(to - first + 1, this.entryCount);
    return Array.from({ length }, (_, offset) => ({ index: first + offset, term: termAt(log, first + offset) ?? 0 }));
  }
}

/** An empty list is left out, as in the trace. */
function rangesOf(places: Place[]): EntryRange[] | undefined {
  const ranges: EntryRange[] = [];
  for (const { index, term } of places) {
    const last = ranges.at(-1);
    if (last?.term === term && last.to + 1 === index) last.to = index;
    else ranges.push({ term, from: index, to: index });
  }
  return ranges.length > 0 ? ranges : undefined;
}

/** The event, if any, for an acknowledgement that puts an earlier term's entry on a majority. */
export function uncommittedBy({ t, member, follower, match }: ProgressEvent, world: World): UncommittedEvent[] {
  const { log, role, progress, peers } = world.members.get(member) ?? {};
  const term = termAt(log, match);
  if (!log || !role || term === undefined || term >= role.term || match <= log.commit) return [];
  const had = (name: string): boolean => name === member || (progress?.get(name)?.match ?? 0) >= match;
  const holders = (peers?.voters ?? []).filter((name) => name === follower || had(name));
  const completesMajority =
    !had(follower) && holders.includes(follower) && holders.length === majorityOf(peers?.voters);
  return completesMajority ? [{ t, type: "uncommitted", member, index: match, term, holders }] : [];
}
