// engine/internal/member/quorum.go has the reasons for these rules.
import type { ClusterEvent, Group, QuorumEvent, TraceEvent } from "../../generated/protocol";
import { isLeader, isUp, type World } from "../../state/world";

export function majorityOf(voters: string[] = []): number {
  return Math.floor(voters.length / 2) + 1;
}

const causes: TraceEvent["type"][] = ["member", "role", "peers", "link"];

/** Makes a quorum event for each cluster, after any run of events that changes it. */
export class QuorumFacts {
  /** By cluster. */
  readonly latest = new Map<string, QuorumEvent>();
  /** The time of the changes that have not been looked at yet, if there are any. */
  private changedAt?: number;

  constructor(private readonly world: World) {}

  /** The events to put before one that the world has not seen yet. */
  before(event: TraceEvent): QuorumEvent[] {
    const { t, type } = event;
    const isCause = causes.includes(type) || (type === "log" && !this.hasLeader(event.member));
    const due = isCause && t === this.changedAt ? [] : this.flush();
    if (isCause) this.changedAt = t;
    return due;
  }

  flush(): QuorumEvent[] {
    const t = this.changedAt;
    if (t === undefined) return [];
    this.changedAt = undefined;
    const changed = this.world.clusters
      .map((cluster) => this.quorumOf(cluster, t))
      .filter((quorum) => JSON.stringify(quorum) !== JSON.stringify({ ...this.latest.get(quorum.cluster), t }));
    for (const quorum of changed) this.latest.set(quorum.cluster, quorum);
    return changed;
  }

  private hasLeader(member: string): boolean {
    const cluster = this.world.cluster(this.world.members.get(member)?.process.cluster);
    return cluster !== undefined && this.world.membersOf(cluster).some(isLeader);
  }

  private quorumOf(cluster: ClusterEvent, t: number): QuorumEvent {
    const voters = this.world.spokesman(cluster.name)?.peers?.voters;
    const running = this.world.membersOf(cluster).flatMap((member) => (isUp(member) ? member.name : []));
    const groups = this.connectedGroups(running).map((members) => this.groupOf(members, voters ?? []));
    return {
      t,
      type: "quorum",
      cluster: cluster.name,
      voters,
      needed: majorityOf(voters),
      running: running.filter((name) => voters?.includes(name)).length,
      groups: groups.length > 0 ? groups : undefined,
    };
  }

  private connectedGroups(running: string[]): string[][] {
    const left = new Set(running);
    const groups: string[][] = [];
    for (const first of left) {
      const group = [first];
      left.delete(first);
      for (const member of group) {
        const linked = [...left].filter((other) => this.carries(member, other) || this.carries(other, member));
        for (const other of linked) left.delete(other);
        group.push(...linked);
      }
      groups.push(group);
    }
    return groups.sort((a, b) => b.length - a.length);
  }

  private groupOf(members: string[], allVoters: string[]): Group {
    const voters = members.filter((name) => allVoters.includes(name));
    const votesFor = (voter: string): number =>
      voters.filter((other) => other === voter || (this.carries(voter, other) && this.carries(other, voter))).length;
    const quorate = voters.filter((voter) => votesFor(voter) >= majorityOf(allVoters));
    return { members, votes: Math.max(0, ...voters.map(votesFor)), quorate: quorate.length > 0 ? quorate : undefined };
  }

  private carries(from: string, to: string): boolean {
    const link = this.world.link(from, to);
    return !link?.cut && (link?.loss ?? 0) < 1;
  }
}
