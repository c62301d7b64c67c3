import type {
  AppliedEvent,
  Commit,
  DecisionEvent,
  EntryEvent,
  EntryRange,
  LogEvent,
  PassEvent,
  Removal,
  ReplicatorEvent,
  SkippedEvent,
  TraceEvent,
  WatcherEvent,
} from "../generated/protocol";
import { type Exchange, type Exchanges, endOf } from "./exchanges";
import { listIn, sameInstant } from "./timed";
import { termAt, type World } from "./world";

/** How many of the latest writes by programs are looked through for the one that a decision reports. */
const recentWrites = 64;

/** When something happened on one member. */
export interface MemberTime {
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
export interface EntryLifecycle {
  entry: EntryEvent;
  /** When each member first had it on disk, at its place in `storers`. A MemberTime each would be many objects. */
  storedAt: number[];
  storers: readonly string[];
  committed?: MemberTime;
  /** When an entry of a later term was committed without it, after which it never can be. */
  superseded?: MemberTime & { by: EntryEvent };
  removed?: (MemberTime & { cause: Removal["cause"] })[];
  /** When members started with a store that counts it as applied, and lacks its effect. */
  skipped?: MemberTime[];
  told?: WatcherEvent[];
  copies?: Copy[];
  /** The entry in another cluster of which it is a copy. */
  original?: EntryEvent;
}

/** The first time that each member had it on disk. */
export function storingsOf({ storedAt, storers }: EntryLifecycle): MemberTime[] {
  const storings = storers.map((member, place) => ({ t: storedAt[place] ?? Number.NaN, member }));
  return storings.filter(({ t }) => t >= 0);
}

type Finder = (cluster: string, index: number, term: number) => EntryEvent | undefined;

/** Gathers what the trace says of each entry, from the leader's log to the disks, the watches and other clusters. */
export class Lifecycles {
  private readonly lifecycles = new Map<EntryEvent, EntryLifecycle>();
  /** The highest index of any entry. No range is followed beyond it, whatever a damaged trace says. */
  private highestIndex = 0;
  /** The entry that wrote each revision: by member, as members can disagree, and by cluster. */
  private readonly writersOn = new Map<string, EntryLifecycle[]>();
  private readonly writersIn = new Map<string, EntryLifecycle[]>();
  /** By "CLUSTER KEY", while the key stays deleted. */
  private readonly deleters = new Map<string, EntryLifecycle>();
  private readonly replicators = new Map<string, ReplicatorEvent>();
  private readonly passes = new Map<number, PassEvent>();
  private readonly answered: Exchange[] = [];

  /** The world must not have seen an event yet when it is added here. */
  constructor(
    private readonly world: World,
    private readonly exchanges: Exchanges,
    private readonly find: Finder,
  ) {}

  of(entry: EntryEvent | undefined): EntryLifecycle | undefined {
    return entry && this.lifecycles.get(entry);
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
    else if (event.type === "reply") {
      const exchange = this.exchanges.get(event.id);
      if (exchange?.request.background && exchange.entry) this.answered.push(exchange);
      if (this.answered.length > recentWrites) this.answered.shift();
    }
  }

  private begin(entry: EntryEvent): void {
    const storers = this.world.cluster(entry.cluster)?.members ?? [];
    this.lifecycles.set(entry, { entry, storedAt: storers.map(() => Number.NaN), storers, committed: undefined });
    this.highestIndex = Math.max(this.highestIndex, entry.index);
  }

  private followLog(log: LogEvent): void {
    const { t, member, committed, removed } = log;
    const state = this.world.members.get(member);
    if (!state) return;
    const { cluster } = state.process;
    if (removed) {
      for (const lifecycle of this.within(cluster, removed.entries))
        lifecycle.removed = [...(lifecycle.removed ?? []), { t, member, cause: removed.cause }];
    }
    if (state.log) this.noteStored(cluster, log, state.log.synced + 1);
    if (committed) this.noteCommit(cluster, committed, { t, member });
  }

  private noteStored(cluster: string, log: LogEvent, from: number): void {
    for (let index = Math.max(from, log.first); index <= Math.min(log.synced, this.highestIndex); index++) {
      const lifecycle = this.of(this.find(cluster, index, termAt(log, index) ?? 0));
      if (!lifecycle) continue;
      // A cluster's list of members only grows, so the places in it hold.
      lifecycle.storers = this.world.cluster(cluster)?.members ?? [];
      const place = lifecycle.storers.indexOf(log.member);
      if (Number.isNaN(lifecycle.storedAt[place] ?? Number.NaN)) lifecycle.storedAt[place] = log.t;
    }
  }

  private noteCommit(cluster: string, { entries = [], superseded = [] }: Commit, when: MemberTime): void {
    const committed = this.within(cluster, entries);
    for (const lifecycle of committed) {
      lifecycle.committed = when;
      // A history that has forked can commit what the other one superseded.
      lifecycle.superseded &&= undefined;
    }
    const by = committed.at(-1)?.entry;
    if (!by) return;
    for (const lifecycle of this.within(cluster, superseded)) lifecycle.superseded = { ...when, by };
  }

  private within(cluster: string, ranges: EntryRange[]): EntryLifecycle[] {
    const found: EntryLifecycle[] = [];
    for (const { term, from, to } of ranges) {
      for (let index = from; index <= Math.min(to, this.highestIndex); index++) {
        const lifecycle = this.of(this.find(cluster, index, term));
        if (lifecycle) found.push(lifecycle);
      }
    }
    return found;
  }

  private clusterOf(member: string): string {
    return this.world.members.get(member)?.process.cluster ?? "";
  }

  private noteChanges({ member, index, term, changes }: AppliedEvent): void {
    const cluster = this.clusterOf(member);
    const lifecycle = changes && this.of(this.find(cluster, index, term));
    if (!lifecycle) return;
    for (const { key, revision, deleted } of changes) {
      listIn(this.writersOn, member)[revision] = lifecycle;
      listIn(this.writersIn, cluster)[revision] = lifecycle;
      if (deleted) this.deleters.set(`${cluster} ${key}`, lifecycle);
      else if (this.deleters.size > 0) this.deleters.delete(`${cluster} ${key}`);
    }
  }

  private noteSkip({ t, member, index, term }: SkippedEvent): void {
    const lifecycle = this.of(this.find(this.clusterOf(member), index, term));
    if (lifecycle) lifecycle.skipped = [...(lifecycle.skipped ?? []), { t, member }];
  }

  private noteWatch(watcher: WatcherEvent): void {
    for (const revision of watcher.told ?? []) {
      const lifecycle =
        this.writersOn.get(watcher.member)?.[revision] ??
        this.writersIn.get(this.clusterOf(watcher.member))?.[revision];
      if (lifecycle) lifecycle.told = [...(lifecycle.told ?? []), watcher];
    }
  }

  private noteCopy(decision: DecisionEvent): void {
    const pass = this.passes.get(decision.pass);
    const replicator = pass && this.replicators.get(pass.route);
    if (!pass || !replicator) return;
    const { source, sourcePrefix, destination, destinationPrefix } = replicator;
    const lifecycle = decision.index
      ? this.writersIn.get(source)?.[decision.index]
      : this.deleters.get(`${source} ${decision.key.replace(destinationPrefix, () => sourcePrefix)}`);
    if (!lifecycle) return;
    const writes = decision.action === "copy" || decision.action === "delete";
    const exchange = this.answered.findLast(
      ({ reply, entry }) => writes && entry?.cluster === destination && reply && sameInstant(endOf(reply), decision.t),
    );
    const copy = this.of(exchange?.entry);
    if (copy) copy.original = lifecycle.entry;
    // Every later pass skips it, and one transaction is many decisions. Neither is news.
    const known = lifecycle.copies?.some(
      (other) =>
        other.pass.route === pass.route && (!writes || (other.pass === pass && other.decision.action !== "skip")),
    );
    if (!known) lifecycle.copies = [...(lifecycle.copies ?? []), { decision, pass, replicator, exchange }];
  }
}
