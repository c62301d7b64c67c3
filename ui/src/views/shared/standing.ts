// What may be said of real members and clusters. Silence is never taken for a crash, or for a lost quorum.
import type { LagEvent } from "../../generated/protocol";
import { isHearsay, type Observed, type Standing } from "../../state/observed";
import { learnerOf } from "../../state/words";
import { isUp, type MemberState } from "../../state/world";

export function productName(product: string): string {
  return product === "consul" ? "Consul" : product;
}

export function standingOf(world: Observed, member: MemberState): [standing: string, detail?: string] {
  if (world.account) return world.account.standingOf(member);
  const { name, process, product, role, peers, store } = member;
  if (process.status === "unreachable") return [isHearsay(member) ? "unreachable" : "no answer"];
  if (!isUp(member)) return world.leaderOf(process.cluster) === member ? ["leader", "not dialled"] : ["not dialled"];
  const health = world.health.get(name);
  const standing = peers?.learners?.includes(name)
    ? learnerOf(product)
    : role?.role === "follower" && role.term > 0 && !role.leader
      ? "no leader"
      : (role?.role ?? "answers");
  const progress = store?.revision ? `${product === "consul" ? "index" : "rev"} ${store.revision}` : undefined;
  if (isHearsay(member)) return [standing, "reported"];
  return [standing, health?.alarms?.[0] ?? (health?.state === "unhealthy" ? "unhealthy" : progress)];
}

export function clusterStanding(world: Observed, name: string, members: MemberState[]): Standing {
  if (world.account) return world.account.clusterStanding(name, members);
  const dialled = members.filter(({ process }) => process.status !== "unknown").length;
  const up = members.filter(isUp).length;
  const alarm = members.flatMap((member) => world.health.get(member.name)?.alarms ?? [])[0];
  const ailing = members.some((member) => isUp(member) && world.health.get(member.name)?.state === "unhealthy");
  const hearsay = members.some((member) => member.process.status !== "unknown" && isHearsay(member));
  const tally = `${up} of ${dialled} ${hearsay ? "reported up" : "answer"}`;
  const full = dialled < members.length ? `${tally}, ${members.length - dialled} not dialled` : tally;
  const say = (tone: string, sign: string, ...wordings: string[]): Standing => ({
    tone,
    wordings: [...wordings.map((words) => `${sign} ${words}`), sign],
  });
  if (dialled === 0) return say("", "?", "no server is dialled", "not dialled");
  if (up === 0) return say("bad", "✕", "no member answers", "no answer");
  const problem = alarm ? `${alarm} alarm` : !world.leaderOf(name) && "no leader seen";
  if (problem) return say("bad", "✕", `${problem} · ${full}`, problem);
  if (ailing) return say("warn", "!", `unhealthy · ${full}`, "unhealthy");
  return say(up < dialled ? "warn" : "good", up < dialled ? "!" : "✓", full, tally, `${up}/${dialled}`);
}

/** A checkpoint that has caught up does not show that the keys are equal. Only a diagnosis does. */
export function lagInWords(lag: LagEvent | undefined): string {
  if (!lag?.source) return "source unknown";
  if (lag.checkpoint === lag.source) return "caught up";
  return `${lag.checkpoint < lag.source ? "behind" : "ahead of"} its source`;
}
