import type {
  GossipEvent,
  KeysEvent,
  LogEvent,
  MemberEvent,
  PeersEvent,
  Removal,
  RoleEvent,
  UncommittedEvent,
} from "../generated/protocol";
import { detail, fault, type Moment, news, type Telling } from "./moments";
import { duration, entries, learnerOf, listOf } from "./words";
import { isLeader, isUnstarted, isUp, type MemberState, termAt, type World } from "./world";

// Each member and world here is as it was before the event.

export function tellProcess(now: MemberEvent, state: MemberState | undefined): Telling {
  const { member } = now;
  const before = state?.process;
  if (!state || !before)
    return news(now.status === "running" ? `${member} starts.` : `${member} is expected, but has not started.`);
  if (now.wiped && !before.wiped) return fault(`${member}’s disk is erased.`);
  if (now.status === before.status) return tellRelease(now, before);
  switch (now.status) {
    case "running":
      if (before.status === "paused") return news(`${member} wakes up, unaware that time has passed.`);
      if (isUnstarted(state)) return news(`${member} starts.`);
      return news(`${member} starts again, ${before.wiped ? "with an empty disk" : "from what its disk holds"}.`);
    case "paused":
      return fault(`${member} is frozen. Its messages wait for it.`);
    case "stopped":
      return fault(`${member} shuts down cleanly.`);
    case "crashed":
      return fault(now.panic ? `${member} panics: ${now.panic}` : `${member} is killed. Only its disk survives.`);
    default:
      return undefined;
  }
}

/** A member is reported again for other reasons too, such as a start that was refused. */
function tellRelease({ member, version, bugs }: MemberEvent, before: MemberEvent): Telling {
  if (version !== before.version) return news(`${member} is given version ${version}.`);
  if (bugs?.join() === before.bugs?.join()) return undefined;
  return news(`${member}’s bug switches are now: ${bugs?.join(", ") ?? "none"}.`);
}

export function tellStore({ member, index, source }: KeysEvent): Telling {
  if (source === "snapshot")
    return detail(`${member} replaces its store with the snapshot, which ends at entry ${index}.`);
  if (source !== "recovery") return undefined;
  return fault(`${member} is recovered by hand. It applies its log up to entry ${index}, committed or not.`);
}

export function tellPeers(now: PeersEvent, before: PeersEvent, product?: string): Telling {
  const { voters = [], learners = [], quorum } = now;
  const joined = learners.filter((name) => !before.learners?.includes(name));
  if (joined.length > 0) return news(`${listOf(joined)} joins as a ${learnerOf(product)}. The quorum does not change.`);
  if (voters.join() === before.voters?.join()) return undefined;
  const needs = quorum ? ` The quorum is ${quorum} of ${voters.length}.` : "";
  return fault(`The configuration is now ${listOf(voters)}.${needs}`);
}

export function tellGossip({ member, status }: GossipEvent): Telling {
  const sentences = {
    alive: `Gossip finds ${member} alive again.`,
    leaving: `${member} begins to leave. It asks to be taken out of the configuration.`,
    left: `${member} has left.`,
    failed: `Gossip has not reached ${member} for a while, and marks it as failed.`,
  };
  return news(sentences[status]);
}

/** Waited is how long the member's election timer ran, if it has just run out. */
export function tellRole(now: RoleEvent, world: World, waited: number | undefined): Telling {
  const { member, term } = now;
  const state = world.members.get(member);
  const before = state?.role;
  if (!before || !isUp(state)) return undefined;
  const silence = before.role === "follower" ? `word from ${before.leader ?? "a leader"}` : "a winner";
  const timedOut = `${member}’s election timer has run out${waited ? ` after ${duration(waited)} without ${silence}` : ""}.`;
  switch (now.role) {
    case "leader":
      return news(`${member} has a majority of the votes, and leads term ${term}.`);
    case "candidate": {
      const stands = `stands for election in term ${term}, and votes for itself.`;
      return news(waited ? `${timedOut} It ${stands}` : `${member} ${stands}`);
    }
    case "pre-candidate":
      return news(`${timedOut} It asks whether it could win.`);
    case "follower":
      if (before.role === "leader") return news(`${member} steps down${whyDeposed(now)}.`);
      if (before.role === "candidate") {
        const why = now.leader ? `${now.leader} leads` : term > before.term ? "it hears of" : "it has lost";
        return news(`${member} stops standing for election: ${why} term ${term}.`);
      }
      return now.leader && now.leader !== before.leader ? detail(`${member} follows ${now.leader}.`) : undefined;
  }
}

function whyDeposed({ term, deposed, deposedBy }: RoleEvent): string {
  const reasons = {
    "no-quorum": "it cannot hear a majority",
    removed: "it is no longer a voter",
    "newer-term": `${deposedBy ? `it learns from ${deposedBy} that ` : ""}term ${term} has begun`,
  };
  return deposed ? `: ${reasons[deposed]}` : "";
}

function about({ process: { cluster } }: MemberState, log: LogEvent, from: number, to: number): Partial<Moment> {
  const term = termAt(log, to);
  return {
    span: { cluster, log, from, to },
    ...(term !== undefined && { subject: { entry: { cluster, index: to, term } } }),
  };
}

export function tellLog(now: LogEvent, world: World): Telling {
  const { member } = now;
  const state = world.members.get(member);
  const before = state?.log;
  if (!before || state.process.wiped) return undefined;
  if (now.removed) return tellRemoval(now, now.removed, state, before);
  if (!isUp(state)) return undefined;
  if (now.first > before.first) return news(`${member}’s log now starts at ${now.first}. A snapshot holds the rest.`);
  if (now.committed && isLeader(state)) return tellCommit(now, before.commit + 1, state);
  if (now.synced <= before.synced) return undefined;
  const from = Math.max(before.synced + 1, Math.min(now.first, now.synced));
  return detail(`${member} has ${entries(from, now.synced)} on disk.`, about(state, now, from, now.synced));
}

function tellRemoval(now: LogEvent, removal: Removal, state: MemberState, before: LogEvent): Telling {
  const { member } = now;
  const [first, last] = [removal.entries[0], removal.entries.at(-1)];
  if (!first || !last) return undefined;
  const which = entries(first.from, last.to);
  const concern = about(state, before, first.from, last.to);
  if (removal.cause === "crash") return news(`${member} loses ${which}, which it had only in memory.`, concern);
  const theirs = termAt(now, first.from);
  const why = theirs && `: its entry ${first.from} is from term ${first.term}, and the leader’s from term ${theirs}`;
  return news(`${member} overwrites ${which}${why ?? " with the leader’s"}.`, concern);
}

function tellCommit(log: LogEvent, from: number, leader: MemberState): Telling {
  const { commit, committed } = log;
  const who = committed?.holders ? ` (${listOf(committed.holders)})` : "";
  const older = from < commit && termAt(log, from) !== termAt(log, commit);
  const rest = from < commit ? `, and with it ${older ? "the older " : ""}${entries(from, commit - 1)}` : "";
  return detail(
    `A majority${who} has entry ${commit} on disk: it is committed${rest}.`,
    about(leader, log, from, commit),
  );
}

export function tellUncommitted({ member, index, term, holders }: UncommittedEvent, world: World): Telling {
  const leader = world.members.get(member);
  if (!leader?.log || !leader.role) return undefined;
  const fact = `Entry ${index} is on a majority (${listOf(holders)}), but ${member} does not commit it`;
  const rule = `A leader counts copies only of entries from its own term, ${leader.role.term}.`;
  return news(`${fact}: it is from term ${term}. ${rule}`, {
    ...about(leader, leader.log, leader.log.commit + 1, index),
    members: holders,
  });
}
