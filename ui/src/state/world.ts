import type {
  AgentEvent,
  ClusterEvent,
  CompactionEvent,
  DatabaseEvent,
  DiskEvent,
  DiskFaultEvent,
  GateEvent,
  Key,
  LinkEvent,
  LogEvent,
  MemberEvent,
  MessageEvent,
  PeersEvent,
  ProgressEvent,
  QuorumEvent,
  RoleEvent,
  SideFilesEvent,
  Store,
  TimerEvent,
  TraceEvent,
  TrapsEvent,
  WatchFaultEvent,
} from "../generated/protocol";

/** A message is kept this long after it lands, so that a view can draw it for longer than it flew. */
export const afterglow = 100_000;

export interface MemberState {
  name: string;
  process: MemberEvent;
  product: string;
  role?: RoleEvent;
  peers?: PeersEvent;
  timer?: TimerEvent;
  log?: LogEvent;
  disk?: DiskEvent;
  database?: DatabaseEvent;
  sideFiles?: SideFilesEvent;
  /** The latest of its present store. It says nothing once the process has ended. */
  compaction?: CompactionEvent;
  diskFault?: DiskFaultEvent;
  watchFault?: WatchFaultEvent;
  traps?: TrapsEvent;
  /** While it leads, what it knows of each follower. */
  progress?: Map<string, ProgressEvent>;
  store?: Store;
  keys: Map<string, Key>;
}

/** Every cluster at one moment: the fold of the trace since its last keyframe. */
export class World {
  readonly clusters: ClusterEvent[] = [];
  readonly members = new Map<string, MemberState>();
  /** Consul's client agents, which have no Raft and are not members. */
  readonly agents = new Map<string, AgentEvent>();
  /** By cluster. Of one that is not here, nobody knows who can reach whom. */
  readonly quorums = new Map<string, QuorumEvent>();
  readonly messages: MessageEvent[] = [];
  /** When something other than a heartbeat last happened. */
  lastActivity = Number.NEGATIVE_INFINITY;
  /** Counts those happenings, so that views can skip the frames in which there were none. */
  changes = 0;
  /** By "FROM TO". */
  readonly gates = new Map<string, GateEvent>();
  private readonly links = new Map<string, LinkEvent>();
  /** When lock delays run out. That has no event, and views must be drawn again all the same. */
  private readonly delayEnds = new Set<number>();

  apply(event: TraceEvent): void {
    if (event.type === "keyframe") {
      for (const part of event.state) this.fold(part);
      return;
    }
    this.fold(event);
    if (this.delayEnds.size > 0) this.passDelayEnds(event.t);
    if (!isIdle(event)) {
      // A store commits by itself, long after the write. That is not worth slowing down for.
      if (event.type !== "disk" && event.type !== "database") this.lastActivity = event.t;
      this.changes++;
    }
  }

  /** Either end may be a cluster or a site, for which its first member stands. */
  link(from: string, to: string): LinkEvent | undefined {
    return this.links.get(`${this.membersAt(from)[0]} ${this.membersAt(to)[0]}`);
  }

  /** The members that the name of a member, a cluster or a site stands for. */
  membersAt(name: string): string[] {
    if (this.members.has(name) || this.agents.has(name)) return [name];
    const atSite = (): string[] => [...this.members.values()].flatMap((m) => (m.process.site === name ? m.name : []));
    return this.cluster(name)?.members ?? atSite();
  }

  cluster(name: string | undefined): ClusterEvent | undefined {
    return this.clusters.find((cluster) => cluster.name === name);
  }

  /** The name of the cluster that a member or a client agent is in. */
  clusterOf(name: string): string | undefined {
    return this.members.get(name)?.process.cluster ?? this.agents.get(name)?.cluster;
  }

  agentsOf(cluster: string): AgentEvent[] {
    return [...this.agents.values()].filter((agent) => agent.cluster === cluster);
  }

  /** The member whose view stands for its cluster's: the leader, or else the one furthest on. */
  spokesman(name: string): MemberState | undefined {
    const rank = (member: MemberState): number[] => [
      isLeader(member) ? (member.role?.term ?? 0) : 0,
      Number(isUp(member)),
      member.log?.applied ?? 0,
    ];
    const cluster = this.cluster(name);
    return (cluster ? this.membersOf(cluster) : []).toSorted(
      (a, b) =>
        rank(b)
          .map((value, place) => value - (rank(a)[place] ?? 0))
          .find(Boolean) ?? 0,
    )[0];
  }

  membersOf(cluster: ClusterEvent): MemberState[] {
    return cluster.members.flatMap((name) => this.members.get(name) ?? []);
  }

  private passDelayEnds(time: number): void {
    for (const end of this.delayEnds) if (end <= time && this.delayEnds.delete(end)) this.changes++;
  }

  private fold(event: TraceEvent): void {
    if (event.type === "cluster") {
      const known = this.clusters.findIndex(({ name }) => name === event.name);
      this.clusters.splice(known < 0 ? this.clusters.length : known, 1, event);
    } else if (event.type === "member") {
      const known = this.members.get(event.member) ?? { name: event.member, keys: new Map<string, Key>() };
      this.members.set(event.member, { ...known, process: event, product: this.cluster(event.cluster)?.product ?? "" });
    } else if (event.type === "agent") {
      this.agents.set(event.agent, event);
    } else if (event.type === "lockDelay") {
      this.delayEnds.add(event.t + event.delay);
    } else if (event.type === "quorum") {
      this.quorums.set(event.cluster, event);
    } else if (event.type === "link") {
      this.links.set(`${event.from} ${event.to}`, event);
    } else if (event.type === "gate") {
      this.gates.set(`${event.from} ${event.to}`, event);
    } else if (event.type === "message") {
      const { messages } = this;
      while (messages[0] && messages[0].t + messages[0].flight + afterglow < event.t) messages.shift();
      messages.push(event);
    } else if ("member" in event) {
      const member = this.members.get(event.member);
      if (member) foldMember(member, event);
    }
  }
}

function foldMember(member: MemberState, event: TraceEvent): void {
  switch (event.type) {
    case "role":
      member.role = event;
      member.progress = undefined;
      break;
    case "progress":
      member.progress = (member.progress ?? new Map()).set(event.follower, event);
      break;
    case "diskFault":
      member.diskFault = event;
      break;
    case "watchFault":
      member.watchFault = event;
      break;
    case "traps":
      member.traps = event;
      break;
    case "disk":
      member.disk = event;
      break;
    case "database":
      member.database = event;
      break;
    case "sideFiles":
      member.sideFiles = event;
      break;
    case "compaction":
      member.compaction = event;
      break;
    case "peers":
      member.peers = event;
      break;
    case "timer":
      member.timer = event;
      break;
    case "log":
      member.log = event;
      break;
    case "keys":
      member.compaction = undefined;
      member.store = event.store;
      member.keys = new Map(event.keys?.map((key) => [key.key, key]));
      break;
    case "applied":
      member.store = event.store;
      for (const change of event.changes ?? []) {
        if (change.deleted) member.keys.delete(change.key);
        else member.keys.set(change.key, change);
      }
      break;
  }
}

export function isIdle(event: TraceEvent): boolean {
  if (event.type === "message") return event.kind === "heartbeat";
  return event.type === "timer" || event.type === "review";
}

/** A link's latency if that is a fault, and not what the link was built with. */
export function faultLatencyOf(link: LinkEvent | undefined): number | undefined {
  return link?.latency === link?.baseLatency ? undefined : link?.latency;
}

export function isFaulty(link: LinkEvent | undefined): boolean {
  return Boolean(link?.cut || link?.down || link?.loss || faultLatencyOf(link));
}

export function isUp({ process }: MemberState): boolean {
  return process.status === "running";
}

/** Whether it is a founder or a newcomer that has yet to run. */
export function isUnstarted({ process, product, role }: MemberState): boolean {
  // A Consul server may run for long at term 0, while it waits for the others.
  return product === "etcd" && process.status === "stopped" && !process.wiped && !role?.term;
}

/** What is holding up a member that runs, if anything is. */
export function hindranceOf({ traps, diskFault, watchFault }: MemberState): string | undefined {
  if (traps?.held?.length) return "held";
  if (diskFault?.stalledUntil) return "disk stalled";
  if (diskFault?.latency) return "slow disk";
  return watchFault?.delay ? "slow watches" : undefined;
}

export function isLeader(member: MemberState): boolean {
  return isUp(member) && member.role?.role === "leader";
}

/** The term of the entry that a log holds at an index, if it holds one. */
export function termAt(log: LogEvent | undefined, index: number): number | undefined {
  if (!log || index < log.first || index > log.last) return undefined;
  return log.terms?.findLast(({ from }) => from <= index)?.term;
}
