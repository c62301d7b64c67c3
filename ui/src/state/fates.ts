import type {
  AppliedEvent,
  DecisionEvent,
  EntryEvent,
  LogEvent,
  PassEvent,
  ReplicatorEvent,
  SkippedEvent,
  TraceEvent,
  WatcherEvent,
} from "../generated/protocol";
import { type Exchange, type Exchanges, endOf } from "./exchanges";
import { firstLost } from "./spans";
import { listIn, sameInstant } from "./timed";
import { isLeader, termAt, type World } from "./world";

/** How many of the latest writes by programs are looked through for the one that a decision reports. */
const recentWrites = 64;

export interface Visit {
  t: number;
  member: string;
}

/** A replicator's decision about a write, with the request that it made at the destination. */
export interface Copy {
  decision: DecisionEvent;
  pass: PassEvent;
  replicator: ReplicatorEvent;
  exchange?: Exchange;
}

/** All that has become of one entry. */
export interface Fate {
  entry: EntryEvent;
  /** The leader that put it in its log. */
  leader?: string;
  /** When each member first had it on disk, at its place in `storers`. Visits would be many objects. */
  storedAt: number[];
  storers: readonly string[];
  committed?: Visit;
  /** When an entry of a later term was committed without it, after which it never can be. */
  passedOver?: Visit & { by: EntryEvent };
  removed?: (Visit & { how: "overwritten" | "crash" | "erased" })[];
  /** When members started with a store that counts it as applied, and lacks its effect. */
  skipped?: Visit[];
  told?: WatcherEvent[];
  copies?: Copy[];
  /** The entry in another cluster of which it is a copy. */
  original?: EntryEvent;
}

/** The first time that each member had it on disk. */
export function storingsOf({ storedAt, storers }: Fate): Visit[] {
  const visits = storers.map((member, place) => ({ t: storedAt[place] ?? Number.NaN, member }));
  return visits.filter(({ t }) => t >= 0);
}

const none: readonly Fate[] = [];

type Finder = (cluster: string, index: number, term: number) => EntryEvent | undefined;

/** Follows each entry from the leader's log to the disks, the watches and other clusters. */
export class Fates {
  private readonly fates = new Map<EntryEvent, Fate>();
  /** The entries not yet committed, by cluster and then by term. */
  private readonly open = new Map<string, Map<number, Set<Fate>>>();
  /** At their revision: by member, as members can disagree, and by cluster. */
  private readonly writersOn = new Map<string, Fate[]>();
  private readonly writersIn = new Map<string, Fate[]>();
  /** By "CLUSTER KEY", while the key stays deleted. */
  private readonly deleters = new Map<string, Fate>();
  private readonly replicators = new Map<string, ReplicatorEvent>();
  private readonly passes = new Map<number, PassEvent>();
  private readonly answered: Exchange[] = [];

  /** The world must not have seen an event yet when it is added here. */
  constructor(
    private readonly world: World,
    private readonly exchanges: Exchanges,
    private readonly find: Finder,
  ) {}

  of(entry: EntryEvent | undefined): Fate | undefined {
    return entry && this.fates.get(entry);
  }

  add(event: TraceEvent): void {
    if (event.type === "entry") this.begin(event);
    else if (event.type === "log") this.followLog(event);
    else if (event.type === "applied") this.noteChanges(event);
    else if (event.type === "skipped") this.noteSkip(event);
    else if (event.type === "watcher") this.noteWatch(event);
    else if (event.type === "replicator") this.replicators.set(event.route, event);
    else if (event.type === "pass") this.passes.set(event.id, event);
    else if (event.type === "checkpoint") this.passes.delete(event.pass);
    else if (event.type === "decision") this.noteCopy(event);
    else if (event.type === "refound") this.open.delete(event.cluster);
    else if (event.type === "reply") {
      const exchange = this.exchanges.get(event.id);
      if (exchange?.request.background && exchange.entry) this.answered.push(exchange);
      if (this.answered.length > recentWrites) this.answered.shift();
    }
  }

  private begin(entry: EntryEvent): void {
    const storers = this.world.cluster(entry.cluster)?.members ?? [];
    const leader = storers.find((name) => {
      const role = this.world.members.get(name)?.role;
      return role?.role === "leader" && role.term === entry.term;
    });
    const fate: Fate = { entry, leader, storedAt: storers.map(() => Number.NaN), storers, committed: undefined };
    this.fates.set(entry, fate);
    const terms = this.open.get(entry.cluster) ?? new Map<number, Set<Fate>>();
    this.open.set(entry.cluster, terms.set(entry.term, (terms.get(entry.term) ?? new Set()).add(fate)));
  }

  private followLog(now: LogEvent): void {
    const { t, member } = now;
    const state = this.world.members.get(member);
    if (!state?.log) return;
    const { log: before, process } = state;
    const { cluster } = process;
    const how = process.wiped ? "erased" : process.status === "running" ? "overwritten" : "crash";
    for (const fate of this.within(cluster, before, firstLost(before, now) ?? before.last + 1, before.last))
      fate.removed = [...(fate.removed ?? []), { t, member, how }];
    for (const fate of this.within(cluster, now, before.synced + 1, now.synced)) {
      // A cluster's list of members only grows, so the places in it hold.
      fate.storers = this.world.cluster(cluster)?.members ?? [];
      const place = fate.storers.indexOf(member);
      if (Number.isNaN(fate.storedAt[place] ?? Number.NaN)) fate.storedAt[place] = t;
    }
    // A follower reports a new commit index just before the entries that replace its own, so it is not asked.
    const reached = isLeader(state) ? "commit" : "applied";
    if (now[reached] <= before[reached]) return;
    const committed = this.within(cluster, now, before[reached] + 1, now[reached]).filter((fate) => !fate.committed);
    this.commit(committed, { t, member });
  }

  private within(cluster: string, log: LogEvent, from: number, to: number): readonly Fate[] {
    if (from > to) return none;
    const found: Fate[] = [];
    for (let index = Math.max(from, log.first); index <= to; index++) {
      const fate = this.of(this.find(cluster, index, termAt(log, index) ?? 0));
      if (fate) found.push(fate);
    }
    return found;
  }

  private commit(fates: Fate[], visit: Visit): void {
    const by = fates.at(-1)?.entry;
    if (!by) return;
    const terms = this.open.get(by.cluster);
    for (const fate of fates) {
      fate.committed = visit;
      fate.passedOver &&= undefined;
      terms?.get(fate.entry.term)?.delete(fate);
    }
    for (const [term, left] of terms ?? []) {
      if (term >= by.term) continue;
      for (const fate of left) fate.passedOver = { ...visit, by };
      terms?.delete(term);
    }
  }

  private clusterOf(member: string): string {
    return this.world.members.get(member)?.process.cluster ?? "";
  }

  private noteChanges({ member, index, term, changes }: AppliedEvent): void {
    const cluster = this.clusterOf(member);
    const fate = changes && this.of(this.find(cluster, index, term));
    if (!fate) return;
    for (const { key, revision, deleted } of changes) {
      listIn(this.writersOn, member)[revision] = fate;
      listIn(this.writersIn, cluster)[revision] = fate;
      if (deleted) this.deleters.set(`${cluster} ${key}`, fate);
      else if (this.deleters.size > 0) this.deleters.delete(`${cluster} ${key}`);
    }
  }

  private noteSkip({ t, member, index, term }: SkippedEvent): void {
    const fate = this.of(this.find(this.clusterOf(member), index, term));
    if (fate) fate.skipped = [...(fate.skipped ?? []), { t, member }];
  }

  private noteWatch(watcher: WatcherEvent): void {
    for (const revision of watcher.told ?? []) {
      const fate =
        this.writersOn.get(watcher.member)?.[revision] ??
        this.writersIn.get(this.clusterOf(watcher.member))?.[revision];
      if (fate) fate.told = [...(fate.told ?? []), watcher];
    }
  }

  private noteCopy(decision: DecisionEvent): void {
    const pass = this.passes.get(decision.pass);
    const replicator = pass && this.replicators.get(pass.route);
    if (!pass || !replicator) return;
    const { source, sourcePrefix, destination, destinationPrefix } = replicator;
    const fate = decision.index
      ? this.writersIn.get(source)?.[decision.index]
      : this.deleters.get(`${source} ${decision.key.replace(destinationPrefix, () => sourcePrefix)}`);
    if (!fate) return;
    const writes = decision.action === "copy" || decision.action === "delete";
    const exchange = this.answered.findLast(
      ({ reply, entry }) => writes && entry?.cluster === destination && reply && sameInstant(endOf(reply), decision.t),
    );
    const copy = this.of(exchange?.entry);
    if (copy) copy.original = fate.entry;
    // Every later pass skips it, and one transaction is many decisions. Neither is news.
    const known = fate.copies?.some(
      (other) =>
        other.pass.route === pass.route && (!writes || (other.pass === pass && other.decision.action !== "skip")),
    );
    if (!known) fate.copies = [...(fate.copies ?? []), { decision, pass, replicator, exchange }];
  }
}
