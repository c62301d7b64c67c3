import type {
  AppliedEvent,
  EntryEvent,
  FindingEvent,
  LockEvent,
  RequestEvent,
  RoleEvent,
  TraceEvent,
} from "../generated/protocol";
import { Applications } from "./applications";
import { type Exchange, Exchanges } from "./exchanges";
import { Leases } from "./leases";
import { Lifecycles } from "./lifecycles";
import { type EntryId, type Moment, thin } from "./moments";
import { Narrator } from "./narrator";
import { Replication } from "./replication";
import { Revisions } from "./revisions";
import { Sessions } from "./sessions";
import { Terminals } from "./terminals";
import { listIn, upTo } from "./timed";
import { Traffic } from "./traffic";
import { Watchers } from "./watchers";
import { isUnstarted, World } from "./world";

const maxMoments = 20_000;
/** This many of the latest moments are never thinned out. */
const recentMoments = 8000;

/** What has happened in a run, each thing with its time. A view reads it up to the cursor. */
export class History {
  /** The world after the last event added. What is folded here reads it to see what an event changes. */
  private readonly present = new World();
  readonly entries: EntryEvent[] = [];
  readonly exchanges = new Exchanges();
  readonly traffic = new Traffic(this.present, this.exchanges);
  readonly lifecycles = new Lifecycles(this.present, this.exchanges, (cluster, index, term) =>
    this.entry({ cluster, index, term }),
  );
  /** Those of the commands that a person runs and of real programs, and not of programs in the background. */
  readonly requests: RequestEvent[] = [];
  /** The requests of each real program's connection, by its name. Those of a person's commands are under "". */
  readonly requestsBySender = new Map<string, RequestEvent[]>();
  readonly terminals = new Terminals();
  /** What the first terminal has shown. */
  readonly terminal = this.terminals.blocksOf(1);
  readonly elections: RoleEvent[] = [];
  readonly moments: Moment[] = [];
  /** Up to this time, some moments may have been forgotten. */
  thinnedUpTo = Number.NEGATIVE_INFINITY;
  readonly replication = new Replication();
  readonly leases = new Leases();
  readonly sessions = new Sessions(this.present, (cluster, index, term) => this.entry({ cluster, index, term }));
  readonly locks: LockEvent[] = [];
  readonly watchers = new Watchers();
  readonly applications = new Applications();
  readonly revisions = new Revisions(this.applications);
  /** The few things worth a mark on a timeline. */
  readonly landmarks: { t: number; kind: "command" | "fault" | "broken" }[] = [];
  private readonly findings: FindingEvent[] = [];
  /** By cluster, and then at their index. */
  private readonly entriesAt = new Map<string, EntryEvent[][]>();
  private readonly narrator = new Narrator(this.present, this);
  private momentLimit = maxMoments;

  add(event: TraceEvent): void {
    if (event.type === "keyframe") return;
    if (this.narrator.consul.isDelayOver(event.t)) this.moments.push(...this.narrator.consul.tellEndsOfDelays(event.t));
    this.keep(event);
    this.terminals.add(event);
    this.exchanges.add(event);
    this.traffic.add(event);
    this.lifecycles.add(event);
    this.replication.add(event);
    this.leases.add(event);
    this.sessions.add(event);
    this.watchers.add(event);
    this.revisions.add(event);
    if (event.type === "member" && event.status === "running") this.retractAbsence(event.member, event.t);
    const moment = this.tell(event);
    this.present.apply(event);
    if (moment) this.moments.push(moment);
    const kind = event.type === "command" ? event.type : moment?.weight;
    if (kind && kind !== "detail" && kind !== "news") this.landmarks.push({ t: event.t, kind });
    if (this.moments.length > this.momentLimit) {
      this.thinnedUpTo = Math.max(this.thinnedUpTo, thin(this.moments, maxMoments / 5, recentMoments));
      this.momentLimit = Math.max(maxMoments, this.moments.length + maxMoments / 5);
    }
  }

  /** A restored cluster uses its indexes and terms again, so which entry they name depends on the time. */
  entry({ cluster, index, term }: EntryId, time = Number.POSITIVE_INFINITY): EntryEvent | undefined {
    return this.entriesAt.get(cluster)?.[index]?.findLast((entry) => entry.term === term && entry.t <= time);
  }

  /** Like entry, but one that is yet to be made will do. */
  nearestEntry(id: EntryId, time: number): EntryEvent | undefined {
    return this.entry(id, time) ?? this.entriesAt.get(id.cluster)?.[id.index]?.find(({ term }) => term === id.term);
  }

  /** The latest entry made for an index, in any term. */
  private latestAt(cluster: string, index: number, time: number): EntryEvent | undefined {
    return this.entriesAt.get(cluster)?.[index]?.findLast(({ t }) => t <= time);
  }

  /** The one entry that had been committed at an index by a time. Where logs have forked there is no such one. */
  committedAt({ cluster, index }: Omit<EntryId, "term">, time: number): EntryEvent | undefined {
    const committed = this.entriesAt
      .get(cluster)
      ?.[index]?.filter((entry) => (this.lifecycles.of(entry)?.committed?.t ?? Number.POSITIVE_INFINITY) <= time);
    return committed?.length === 1 ? committed[0] : undefined;
  }

  /** The entry that a finding is about, if it is about one. */
  entryOf({ cluster, index, term }: FindingEvent, time = Number.POSITIVE_INFINITY): EntryEvent | undefined {
    if (!index) return undefined;
    if (term) return this.entry({ cluster, index, term }, time);
    return this.committedAt({ cluster, index }, time) ?? this.latestAt(cluster, index, time);
  }

  exchange(id: number | undefined): Exchange | undefined {
    return this.exchanges.get(id);
  }

  /** Each time a member applied an entry. A restart can make it do so again. */
  appliedBy(member: string, entry: EntryEvent, time: number): AppliedEvent[] {
    return this.applications.of(member, entry, time);
  }

  /** The findings as they stood at a time, oldest first. */
  findingsAt(time: number): FindingEvent[] {
    return [...new Map(upTo(this.findings, time).map((finding) => [finding.id, finding])).values()];
  }

  protected tell(event: TraceEvent): Moment | undefined {
    return this.narrator.tell(event);
  }

  /** A new member is reported just before its process starts. That it had not started by then is no news. */
  private retractAbsence(member: string, time: number): void {
    const state = this.present.members.get(member);
    if (!state || !isUnstarted(state) || Math.floor(state.process.t) !== Math.floor(time)) return;
    for (let at = this.moments.length - 1; (this.moments[at]?.t ?? -1) >= Math.floor(time); at--) {
      const event = this.moments[at]?.event;
      if (event?.type === "member" && event.member === member) this.moments.splice(at, 1);
    }
  }

  private keep(event: TraceEvent): void {
    switch (event.type) {
      case "entry": {
        const byIndex = listIn(this.entriesAt, event.cluster);
        byIndex[event.index] = byIndex[event.index]?.concat(event) ?? [event];
        this.entries.push(event);
        break;
      }
      case "applied":
      case "keys":
      case "skipped":
        this.applications.add(event);
        break;
      case "request":
        if (!event.background) this.requests.push(event);
        if (event.external || !event.background)
          listIn(this.requestsBySender, event.external ? event.client : "").push(event);
        break;
      case "role":
        if (event.role === "leader") this.elections.push(event);
        break;
      case "lock":
        this.locks.push(event);
        break;
      case "finding":
        this.findings.push(event);
        break;
    }
  }
}
