// Sentences about real clusters. They say what a server reported, and never why: no vote or message is seen.
import type {
  AppliedEvent,
  ClusterEvent,
  HealthEvent,
  MemberEvent,
  PeersEvent,
  RoleEvent,
  TraceEvent,
} from "../generated/protocol";
import { detail, fault, news, type Telling } from "./moments";
import { isHearsay, nameOf, type Observed, timeOf } from "./observed";
import { clip, count, counterOf, listOf } from "./words";
import type { MemberState } from "./world";

/** The world is as it was before the event. An event that only repeats what is known has no sentence. */
export function tellObserved(event: TraceEvent, world: Observed): Telling {
  const state = "member" in event ? world.members.get(event.member) : undefined;
  switch (event.type) {
    case "cluster":
      return tellCluster(event, world.cluster(event.name));
    case "member":
      return tellContact(event, state, world.cluster(event.cluster)?.product);
    case "role":
      // A new connection repeats the last role of a member that has since gone silent.
      return state?.process.status === "unreachable" ? undefined : tellRole(event, state?.role);
    case "peers":
      return tellPeers(event, state?.peers);
    case "health":
      return tellHealth(event, world);
    case "applied":
      return tellChanges(event, world);
    case "coverage":
      return event.why && event.why !== world.coverage.get(event.member)?.why
        ? detail(`${event.member}: ${sentence(event.why)}`)
        : undefined;
    case "lag":
      if (event.checkpoint === world.lags.get(event.route)?.checkpoint) return undefined;
      return news(
        `A replicator’s checkpoint is at ${event.checkpoint}, and its source ${event.source ? `at ${event.source}` : "cannot be read"}.`,
        {
          topic: "replicas",
          subject: { route: event.route },
        },
      );
    case "diagnosis":
      if (event.verdict === "broken" || event.verdict === world.diagnoses.get(nameOf(event))?.verdict) return undefined;
      return detail(`The ${event.check} check of ${event.cluster}, at ${timeOf(event)}: ${sentence(event.text)}`);
    case "finding": {
      const [before, members] = [world.findings.get(event.id), event.members ?? []];
      if (event.repaired) return before && news(`No longer found: ${sentence(event.text)}`, { members });
      if (before) return undefined;
      return { text: `The ${event.check} check is broken: ${sentence(event.text)}`, weight: "broken", members };
    }
    default:
      return undefined;
  }
}

/** Ends a text with one full stop. */
export function sentence(text: string): string {
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

function tellCluster({ name, members }: ClusterEvent, before: ClusterEvent | undefined): Telling {
  if (members.join() === before?.members.join()) return undefined;
  if (members.length === 0) return news(`No address leads to ${name} any more.`, { topic: "elections" });
  return news(`${name} ${before ? "now " : ""}lists ${count(members.length, "member")}: ${listOf(members)}.`, {
    topic: "elections",
  });
}

function tellContact({ member, status }: MemberEvent, state: MemberState | undefined, product?: string): Telling {
  const before = state?.process;
  if (status === before?.status) return undefined;
  if (state ? isHearsay(state) : product === "consul") {
    if (status === "unreachable") return fault(`${member} is reported to be out of reach. It may be down, or cut off.`);
    return status === "running" && before?.status === "unreachable"
      ? news(`${member} is reported to be back.`)
      : undefined;
  }
  if (status === "unreachable") return fault(`${member} does not answer the bridge. It may be down, or cut off.`);
  return status === "running" && before?.status === "unreachable" ? news(`${member} answers again.`) : undefined;
}

function tellRole({ member, role, term, leader }: RoleEvent, before: RoleEvent | undefined): Telling {
  if (before?.role === role && before.term === term && before.leader === leader) return undefined;
  const [inTerm, more] = [term ? ` in term ${term}` : "", { topic: "elections" as const }];
  if (role === "leader") return news(`${member} is the leader${inTerm}.`, more);
  if (role !== "follower") return news(`${member} reports that it is a ${role}${inTerm}.`, more);
  if (!leader) return term ? news(`${member} knows of no leader${inTerm}.`, more) : undefined;
  return (before?.role === "leader" ? news : detail)(`${member} follows ${leader}${inTerm}.`, more);
}

function tellPeers({ member, voters = [] }: PeersEvent, before: PeersEvent | undefined): Telling {
  if (!before || voters.join() === (before.voters ?? []).join()) return undefined;
  return news(`${member} now lists the voters as ${listOf(voters) || "none"}.`, { topic: "elections" });
}

function tellHealth({ member, state, why, alarms = [] }: HealthEvent, world: Observed): Telling {
  const before = world.health.get(member);
  const raised = alarms.filter((alarm) => !before?.alarms?.includes(alarm));
  const cleared = before?.alarms?.filter((alarm) => !alarms.includes(alarm)) ?? [];
  if (raised.length > 0) return fault(`${member} has an alarm: ${listOf(raised)}.`);
  if (world.members.get(member)?.process.status !== "running") return undefined;
  if (cleared.length > 0 && state !== "unknown") return news(`${member} no longer has ${listOf(cleared)}.`);
  if (state === before?.state) return undefined;
  if (state === "unhealthy") return news(`${member} is unhealthy${why ? `: ${sentence(why)}` : "."}`);
  return state === "healthy" && before?.state === "unhealthy" ? detail(`${member} is healthy again.`) : undefined;
}

/** A change is news at the first member that shows it. */
function tellChanges({ member, changes = [], store }: AppliedEvent, world: Observed): Telling {
  const [first] = changes;
  const state = world.members.get(member);
  if (!first || !state) return undefined;
  const isFirst = world
    .membersAt(state.process.cluster)
    .every((name) => name === member || (world.members.get(name)?.store?.revision ?? 0) < store.revision);
  const what = `${clip(first.key, 60)} ${first.deleted ? "deleted" : `= ${clip(first.value, 40)}`}`;
  const rest = changes.length > 1 ? `, and ${count(changes.length - 1, "more change")}` : "";
  const text = `${member} shows ${what}${rest}, at ${counterOf(state.product).toLowerCase()} ${store.revision}.`;
  return (isFirst ? news : detail)(text, { topic: "clients" });
}
