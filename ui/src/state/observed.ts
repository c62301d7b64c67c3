import type {
  CoverageEvent,
  DiagnosisEvent,
  FindingEvent,
  HealthEvent,
  LagEvent,
  ReplicatorEvent,
  TraceEvent,
} from "../generated/protocol";
import { isLeader, isUp, type MemberState, World } from "./world";

export function nameOf({ check, cluster, replica }: DiagnosisEvent): string {
  return `${check} ${cluster} ${replica ?? ""}`;
}

/** A Consul server that the bridge does not dial. All that is known of it is its leader's word. */
export function isHearsay({ product, log }: MemberState): boolean {
  return product === "consul" && !log;
}

/** When a check ran, which may be long before the page was opened. A day other than today is named. */
export function timeOf({ at }: DiagnosisEvent): string {
  const date = new Date(at);
  const time = date.toLocaleTimeString("en-GB");
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${time} on ${date.toLocaleDateString("en-GB", { day: "numeric", month: "short" })}`;
}

/** How a cluster stands, from the fullest wording to the shortest. */
export interface Standing {
  tone: string;
  wordings: string[];
}

/** The words for how members and clusters stand, which depend on how that is known. */
export interface Account {
  standingOf(member: MemberState): [standing: string, detail?: string];
  clusterStanding(name: string, members: MemberState[]): Standing;
}

/** Real clusters at one moment, with what only an observer reports. */
export class Observed extends World {
  /** Without one, the views use the bridge's words. */
  readonly account?: Account;
  readonly health = new Map<string, HealthEvent>();
  readonly coverage = new Map<string, CoverageEvent>();
  readonly lags = new Map<string, LagEvent>();
  readonly replicators = new Map<string, ReplicatorEvent>();
  readonly diagnoses = new Map<string, DiagnosisEvent>();
  /** Those that have not been repaired. */
  readonly findings = new Map<number, FindingEvent>();

  override apply(event: TraceEvent): void {
    super.apply(event);
    for (const part of event.type === "keyframe" ? event.state : [event]) this.note(part);
  }

  /** The member that is taken to lead. One that the bridge does not dial leads by the word of the others. */
  leaderOf(cluster: string): MemberState | undefined {
    const members = this.membersAt(cluster).flatMap((name) => this.members.get(name) ?? []);
    const heard = members.filter(isUp);
    const term = Math.max(0, ...heard.map(({ role }) => role?.term ?? 0));
    const named = ({ name, process, role }: MemberState): boolean =>
      process.status === "unknown" &&
      role?.role === "leader" &&
      heard.some((other) => other.role?.leader === name && other.role.term === term);
    return heard.find((member) => isLeader(member) && member.role?.term === term) ?? members.find(named);
  }

  /** Events that rebuild all this from nothing. Members that have left are dropped. */
  snapshot(t: number): TraceEvent[] {
    const ofMember = ({ name, process, role, peers, log, store, keys }: MemberState): (TraceEvent | undefined)[] => [
      process,
      role,
      peers,
      log,
      store && { t, type: "keys", member: name, index: 0, store, keys: [...keys.values()] },
      this.health.get(name),
      this.coverage.get(name),
    ];
    return [
      ...this.clusters,
      ...this.clusters.flatMap((cluster) => this.membersOf(cluster).flatMap(ofMember)),
      ...[this.replicators, this.lags, this.diagnoses, this.findings].flatMap((all): TraceEvent[] => [...all.values()]),
    ].filter((event) => event !== undefined);
  }

  private note(event: TraceEvent): void {
    if (event.type === "cluster" && event.members.length === 0) this.clusters.splice(this.clusters.indexOf(event), 1);
    else if (event.type === "health") this.health.set(event.member, event);
    else if (event.type === "coverage") this.coverage.set(event.member, event);
    else if (event.type === "lag") this.lags.set(event.route, event);
    else if (event.type === "replicator") this.replicators.set(event.route, event);
    else if (event.type === "diagnosis" && event.withdrawn) this.diagnoses.delete(nameOf(event));
    else if (event.type === "diagnosis") this.diagnoses.set(nameOf(event), event);
    else if (event.type === "finding" && event.repaired) this.findings.delete(event.id);
    else if (event.type === "finding") this.findings.set(event.id, event);
  }
}
