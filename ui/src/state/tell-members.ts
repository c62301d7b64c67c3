import type {
  GossipEvent,
  KeysEvent,
  LogEvent,
  MemberEvent,
  PeersEvent,
  ProgressEvent,
  RoleEvent,
} from "../generated/protocol";
import { detail, fault, type Moment, news, type Telling } from "./moments";
import { firstLost } from "./spans";
import { sameInstant } from "./timed";
import { duration, entries, learnerOf, listOf } from "./words";
import { isLeader, isUp, type MemberState, termAt, type World } from "./world";

// Each member and world here is as it was before the event.

export function tellProcess(now: MemberEvent, before: MemberEvent | undefined): Telling {
  const { member } = now;
  if (!before)
    return news(now.status === "running" ? `${member} starts.` : `${member} is expected, but has not started.`);
  if (now.wiped && !before.wiped) return fault(`${member}’s disk is erased.`);
  if (now.status === before.status) return tellRelease(now, before);
  switch (now.status) {
    case "running":
      if (before.status === "paused") return news(`${member} wakes up, unaware that time has passed.`);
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

export function tellPeers({ voters = [], learners = [] }: PeersEvent, before: PeersEvent, product?: string): Telling {
  const joined = learners.filter((name) => !before.learners?.includes(name));
  if (joined.length > 0) return news(`${listOf(joined)} joins as a ${learnerOf(product)}. The quorum does not change.`);
  if (voters.join() === before.voters?.join()) return undefined;
  const quorum = Math.floor(voters.length / 2) + 1;
  return fault(`The configuration is now ${listOf(voters)}. The quorum is ${quorum} of ${voters.length}.`);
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
      if (before.role === "leader") return news(`${member} steps down: ${whyDeposed(now, state, world)}.`);
      if (before.role === "candidate") {
        const why = now.leader ? `${now.leader} leads` : term > before.term ? "it hears of" : "it has lost";
        return news(`${member} stops standing for election: ${why} term ${term}.`);
      }
      return now.leader && now.leader !== before.leader ? detail(`${member} follows ${now.leader}.`) : undefined;
  }
}

function whyDeposed({ t, member, term }: RoleEvent, { role, peers }: MemberState, world: World): string {
  if (term === role?.term)
    return peers?.voters?.includes(member) ? "it cannot hear a majority" : "it is no longer a voter";
  const teller = world.messages.findLast(
    (message) => message.to === member && message.term === term && sameInstant(message.t + message.flight, t),
  );
  return `${teller ? `it learns from ${teller.from} that ` : ""}term ${term} has begun`;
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
  const lost = firstLost(before, now);
  if (lost !== undefined) {
    const [which, concern] = [entries(lost, before.last), about(state, before, lost, before.last)];
    if (!isUp(state)) return news(`${member} loses ${which}, which it had only in memory.`, concern);
    const [own, theirs] = [termAt(before, lost), termAt(now, lost)];
    const why = theirs && `: its entry ${lost} is from term ${own}, and the leader’s from term ${theirs}`;
    return news(`${member} overwrites ${which}${why ?? " with the leader’s"}.`, concern);
  }
  if (!isUp(state)) return undefined;
  if (now.first > before.first) return news(`${member}’s log now starts at ${now.first}. A snapshot holds the rest.`);
  if (isLeader(state) && now.commit > before.commit) return tellCommit(now, before.commit + 1, state, world);
  if (now.synced <= before.synced) return undefined;
  const from = Math.max(before.synced + 1, Math.min(now.first, now.synced));
  return detail(`${member} has ${entries(from, now.synced)} on disk.`, about(state, now, from, now.synced));
}

function tellCommit(log: LogEvent, from: number, leader: MemberState, world: World): Telling {
  const { commit } = log;
  const voters = leader.peers?.voters ?? [];
  const holders = voters.filter((name) => {
    const theirs = name === leader.name ? log : world.members.get(name)?.log;
    return theirs && theirs.synced >= commit && termAt(theirs, commit) === termAt(log, commit);
  });
  // A disk can be erased after it has acknowledged, and the leader still counts it.
  const who = holders.length * 2 > voters.length ? ` (${listOf(holders)})` : "";
  const older = from < commit && termAt(log, from) !== termAt(log, commit);
  const rest = from < commit ? `, and with it ${older ? "the older " : ""}${entries(from, commit - 1)}` : "";
  return detail(
    `A majority${who} has entry ${commit} on disk: it is committed${rest}.`,
    about(leader, log, from, commit),
  );
}

/** Tells when an acknowledgement puts an earlier term's entry on a majority, and the leader does not commit it. */
export function tellProgress({ member, follower, match }: ProgressEvent, world: World): Telling {
  const leader = world.members.get(member);
  const { log, role, progress, peers } = leader ?? {};
  const [term, voters] = [termAt(log, match), peers?.voters ?? []];
  if (!leader || !log || !role || term === undefined || term >= role.term || match <= log.commit) return undefined;
  const had = voters.filter((name) => name === member || (progress?.get(name)?.match ?? 0) >= match);
  const tips = voters.includes(follower) && !had.includes(follower) && had.length === Math.floor(voters.length / 2);
  if (!tips) return undefined;
  const holders = voters.filter((name) => name === follower || had.includes(name));
  return news(
    `Entry ${match} is on a majority (${listOf(holders)}), but ${member} does not commit it: it is from term ${term}. A leader counts copies only of entries from its own term, ${role.term}.`,
    { ...about(leader, log, log.commit + 1, match), members: holders },
  );
}
