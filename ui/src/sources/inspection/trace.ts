import type { EntryEvent, EvidenceCluster, InspectionDocument, TraceEvent } from "../../generated/protocol";
import { History } from "../../state/history";
import type { Moment } from "../../state/moments";
import { Outline } from "../../state/outline";
import { isRoutine, type Sign, signOf, tellLogged } from "../../state/tell-logged";
import { listIn } from "../../state/timed";

/** The events that change what the views show. Votes and lost peers are told by the report's own events. */
export const drawnTypes = new Set([
  "cluster",
  "member",
  "role",
  "peers",
  "health",
  "disk",
  "entry",
  "log",
  "keys",
  "coverage",
  "finding",
]);
/** The page gets a turn after this many events. */
const eventsPerTurn = 2000;
/** A quiet week before an outage gets only the room of a minute, in microseconds. */
const longestGap = 60_000_000;

export type Phase = "leader" | "candidate" | "running" | "silent" | "down" | "unknown";

/** What one member's log shows over time. */
export interface Lane {
  phases: { t: number; phase: Phase }[];
  signs: { t: number; sign: Sign; logEvent: number }[];
}

/** The moments are the report's, so no event of the trace is told again. */
class QuietHistory extends History {
  protected override tell(): Moment | undefined {
    return undefined;
  }
}

/** All that the views need of an inspection, which is complete and never changes. */
export class InspectionTrace {
  readonly history: History = new QuietHistory();
  readonly outline = new Outline(0, longestGap);
  readonly events: TraceEvent[] = [];
  readonly lanes = new Map<string, Lane>();
  /** The members whose own logs were read. */
  readonly withLogs = new Set<string>();
  private readonly latest = new Map<string, { status?: string; role?: string }>();

  private constructor(readonly document: InspectionDocument) {}

  /** It works in short turns, since the logs of a month can have 100,000 events. */
  static async of(document: InspectionDocument, signal?: AbortSignal): Promise<InspectionTrace> {
    const trace = new InspectionTrace(document);
    const { report, data } = document;
    // Copies and snapshots have a cluster of their own in the trace, and get only their columns in the key table.
    const clusters = new Set([...report.clusters, ...data.clusters].map(({ name }) => name));
    for (const cluster of report.clusters) trace.addCluster(cluster);
    await inTurns(document.trace.events, signal, (event) => {
      if (drawnTypes.has(event.type) && (event.type !== "cluster" || clusters.has(event.name))) trace.add(event);
    });
    await inTurns(report.events, signal, (event, position) => {
      const [moment, sign] = [tellLogged(report, event, position), signOf(event)];
      trace.addMoment(moment);
      if (!isRoutine(event)) trace.outline.addKnot(moment.t);
      if (sign) trace.lanes.get(event.member ?? "")?.signs.push({ t: moment.t, sign, logEvent: position });
    });
    trace.outline.addKnot(document.end);
    return trace;
  }

  private addCluster({ name, members, leaders }: EvidenceCluster): void {
    for (const member of members) {
      this.lanes.set(member.name, { phases: [], signs: [] });
      if (member.inputs?.length) this.withLogs.add(member.name);
    }
    const inOrder = leaders.toSorted((a, b) => a.from - b.from);
    const since = (time: number): number => Math.max(time - this.document.report.start, 0);
    for (const [place, { term, leader, from, to, end }] of inOrder.entries()) {
      const reigns = listIn(this.outline.reigns, name);
      const next = inOrder[place + 1]?.from ?? Number.POSITIVE_INFINITY;
      if (next > from) reigns.push({ t: since(from), leader, term });
      if (end && to > from && to < next) reigns.push({ t: since(to), term });
    }
  }

  private add(event: TraceEvent): void {
    this.events.push(event);
    // The rest of a history follows each entry through a run, which a WAL does not show.
    if (event.type === "finding") this.history.add(event);
    if (event.type === "entry") this.history.add(this.isConcealedPut(event) ? { ...event, text: event.label } : event);
    if (event.type !== "member" && event.type !== "role") return;
    const latest = this.latest.get(event.member) ?? {};
    this.latest.set(event.member, latest);
    if (event.type === "member") latest.status = event.status;
    else latest.role = event.role;
    const [phases, phase] = [this.lanes.get(event.member)?.phases, phaseOf(latest.status, latest.role)];
    if (phases?.at(-1)?.phase !== phase) phases?.push({ t: event.t, phase });
  }

  /** A cell of the grid says more with such a put's key than with the checksum of its value, which its step keeps. */
  private isConcealedPut({ kind, steps }: EntryEvent): boolean {
    return kind === "put" && steps !== undefined && !this.document.values;
  }

  private addMoment(moment: Moment): void {
    const { t, weight } = moment;
    this.history.moments.push(moment);
    if (weight === "fault" || weight === "broken") this.history.landmarks.push({ t, kind: weight });
  }
}

function phaseOf(status: string | undefined, role: string | undefined): Phase {
  if (status === "unreachable") return "silent";
  if (status === "stopped" || status === "crashed") return "down";
  if (role === "leader") return role;
  if (status !== "running") return "unknown";
  return role === "candidate" || role === "pre-candidate" ? "candidate" : "running";
}

export async function inTurns<Item>(
  items: readonly Item[],
  signal: AbortSignal | undefined,
  visit: (item: Item, position: number) => void,
): Promise<void> {
  for (const [position, item] of items.entries()) {
    visit(item, position);
    if ((position + 1) % eventsPerTurn === 0) await new Promise((resume) => setTimeout(resume));
    signal?.throwIfAborted();
  }
}
