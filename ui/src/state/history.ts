import type {
  AppliedEvent,
  CommandEvent,
  EntryEvent,
  FindingEvent,
  OutputEvent,
  ReplyEvent,
  RequestEvent,
  RoleEvent,
  TraceEvent,
} from "../generated/protocol";
import { Leases } from "./leases";
import { isBackground, type Moment, Narrator } from "./narrator";
import { Replication } from "./replication";
import { Revisions } from "./revisions";
import { upTo } from "./timed";
import { Watchers } from "./watchers";

const maxMoments = 50_000;

export interface EntryId {
  cluster: string;
  index: number;
  term: number;
}

export interface Exchange {
  request: RequestEvent;
  reply?: ReplyEvent;
}

/** What has happened in a run, each thing with its time. A view reads it up to the cursor. */
export class History {
  readonly entries: EntryEvent[] = [];
  /** Those of the commands that a person runs, and not of programs in the background. */
  readonly requests: RequestEvent[] = [];
  readonly terminal: (CommandEvent | OutputEvent)[] = [];
  readonly elections: RoleEvent[] = [];
  readonly moments: Moment[] = [];
  readonly replication = new Replication();
  readonly leases = new Leases();
  readonly watchers = new Watchers();
  readonly revisions = new Revisions();
  /** The few things worth a mark on a timeline. */
  readonly landmarks: { t: number; kind: "command" | "fault" | "broken" }[] = [];
  private readonly findings: FindingEvent[] = [];
  private readonly entriesById = new Map<string, EntryEvent[]>();
  private readonly applications = new Map<string, AppliedEvent[]>();
  private readonly exchanges = new Map<number, Exchange>();
  private readonly clusterOf = new Map<string, string>();
  private readonly narrator = new Narrator(
    (member, index, term) => this.entry({ cluster: this.clusterOf.get(member) ?? "", index, term })?.label,
  );

  add(event: TraceEvent): void {
    this.keep(event);
    for (const part of [this.replication, this.leases, this.watchers, this.revisions]) part.add(event);
    const moment = this.narrator.tell(event);
    if (moment) this.moments.push(moment);
    const kind = event.type === "command" ? event.type : moment?.weight;
    if (kind && kind !== "detail" && kind !== "news") this.landmarks.push({ t: event.t, kind });
    if (this.moments.length > maxMoments) this.moments.splice(0, maxMoments / 5);
  }

  /** A restored cluster uses its indexes and terms again, so which entry they name depends on the time. */
  entry({ cluster, index, term }: EntryId, time = Number.POSITIVE_INFINITY): EntryEvent | undefined {
    return this.entriesById.get(`${cluster} ${index} ${term}`)?.findLast(({ t }) => t <= time);
  }

  exchange(id: number | undefined): Exchange | undefined {
    return this.exchanges.get(id ?? 0);
  }

  /** Each time a member applied an entry. A restart can make it do so again. */
  appliedBy(member: string, { t: made, index, term }: EntryEvent, time: number): AppliedEvent[] {
    return this.applications.get(`${member} ${index} ${term}`)?.filter(({ t }) => made <= t && t <= time) ?? [];
  }

  /** The findings as they stood at a time, oldest first. */
  findingsAt(time: number): FindingEvent[] {
    return [...new Map(upTo(this.findings, time).map((finding) => [finding.id, finding])).values()];
  }

  private keep(event: TraceEvent): void {
    switch (event.type) {
      case "member":
        this.clusterOf.set(event.member, event.cluster);
        break;
      case "entry": {
        const id = `${event.cluster} ${event.index} ${event.term}`;
        this.entries.push(event);
        this.entriesById.set(id, [...(this.entriesById.get(id) ?? []), event]);
        break;
      }
      case "applied": {
        const id = `${event.member} ${event.index} ${event.term}`;
        this.applications.set(id, [...(this.applications.get(id) ?? []), event]);
        break;
      }
      case "request":
        if (!isBackground(event)) this.requests.push(event);
        this.exchanges.set(event.id, { request: event });
        break;
      case "reply": {
        const exchange = this.exchanges.get(event.id);
        if (exchange) exchange.reply = event;
        break;
      }
      case "role":
        if (event.role === "leader") this.elections.push(event);
        break;
      case "command":
      case "output":
        this.terminal.push(event);
        break;
      case "finding":
        this.findings.push(event);
        break;
    }
  }
}
