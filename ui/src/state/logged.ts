// What may be said of members whose logs or data were read. A silence is not a crash, and an unknown is not health.
import type { Account, Standing } from "./observed";
import { Observed } from "./observed";
import { learnerOf } from "./words";
import { isUp, type MemberState } from "./world";

/** Real clusters at one moment of their logs. */
export class Logged extends Observed implements Account {
  override readonly account = this;

  /** @param withLogs names the members whose own logs were read. */
  constructor(private readonly withLogs: ReadonlySet<string>) {
    super();
  }

  standingOf(member: MemberState): [standing: string, detail?: string] {
    const { name, process, product, role, peers } = member;
    if (process.status === "unreachable") return ["silent"];
    if (process.status === "crashed") return ["crashed"];
    if (process.status === "stopped") return ["stopped"];
    if (!isUp(member)) {
      if (this.leaderOf(process.cluster) === member) return ["leader", "no log"];
      return [this.withLogs.has(name) ? "no line yet" : "no log"];
    }
    const health = this.health.get(name);
    const standing = peers?.learners?.includes(name) ? learnerOf(product) : (role?.role ?? "role unknown");
    return [standing, health?.alarms?.[0] ?? (health?.state === "unhealthy" ? "slow disk" : undefined)];
  }

  clusterStanding(name: string, members: MemberState[]): Standing {
    const say = (tone: string, sign: string, ...wordings: string[]): Standing => ({
      tone,
      wordings: [...wordings.map((words) => `${sign} ${words}`), sign],
    });
    if (!members.some((member) => this.withLogs.has(member.name))) return say("", "?", "no logs were read", "no logs");
    const alarm = members.flatMap((member) => this.health.get(member.name)?.alarms ?? [])[0];
    if (alarm) return say("bad", "✕", `${alarm} alarm`);
    const silent = members.filter(({ process }) => process.status === "unreachable").length;
    const leader = this.leaderOf(name);
    if (!leader && silent === 0 && !members.some(isUp)) return say("", "–", "no member is seen to run", "no lines");
    const lead = leader ? `${leader.name} leads` : "no leader seen";
    if (silent > 0) return say("warn", "!", `${lead} · ${silent} silent`, `${silent} silent`);
    return leader ? say("good", "✓", lead, "led") : say("warn", "!", lead, "no leader");
  }
}
