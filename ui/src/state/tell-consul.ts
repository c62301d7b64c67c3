import type {
  AgentEvent,
  AppliedEvent,
  EntryEvent,
  LockDelayEvent,
  ReplyEvent,
  SessionEvent,
} from "../generated/protocol";
import type { Exchange } from "./exchanges";
import { detail, fault, type Moment, news, subjectOf, type Telling } from "./moments";
import { endOfDelay, type Sessions } from "./sessions";
import { count, duration, listOf } from "./words";
import { isLeader, type MemberState, type World } from "./world";

/** A name of more letters than this is a description, such as `consul lock` writes. */
const longestName = 24;
/** When one instant has more of a kind than this, as when a leader inherits many sessions, the rest are details. */
const mostAlike = 2;

/** The start of a session's ID, which is enough to tell it from the others. */
export function briefId(id: string): string {
  return id.slice(0, 8);
}

/** What a session is called: its name if that is short, or else the start of its ID. */
export function titleOf({ id, name }: Pick<SessionEvent, "id" | "name">): string {
  return name && name.length <= longestName ? name : briefId(id);
}

interface Lookups {
  readonly sessions: Sessions;
  appliedBy(member: string, entry: EntryEvent, time: number): AppliedEvent[];
}

/** Puts into words what only Consul has: client agents, sessions, locks, and stores that are rebuilt from the log. */
export class ConsulNarrator {
  /** The notes of lock delays whose ends are yet to come, the soonest first. */
  private readonly running: LockDelayEvent[] = [];
  /** How many sentences of each kind the latest instant has had. */
  private burst = { t: -1, sizes: new Map<string, number>() };

  /** The world must not have seen an event yet when it is told here. */
  constructor(
    private readonly world: World,
    private readonly history: Lookups,
  ) {}

  /** Whether a lock delay has run out by a time, and that is yet to be told. */
  isDelayOver(time: number): boolean {
    const soonest = this.running[0];
    return soonest !== undefined && endOfDelay(soonest) <= time;
  }

  /** The end of a delay has no event of its own. Its note gives the time. */
  tellEndsOfDelays(time: number): Moment[] {
    const moments: Moment[] = [];
    while (this.isDelayOver(time)) {
      const note = this.running.shift();
      if (!note || !this.leads(note.member)) continue;
      const t = endOfDelay(note);
      if (this.history.sessions.delaysOn(note.member, t - 1).get(note.key) !== note) continue;
      const text = `The lock delay on ${note.key} is over. A session may lock it again.`;
      const weight = this.isOneOfMany(t, "over") ? "detail" : "news";
      moments.push({ t, event: note, text, weight, topic: "clients", members: [note.member] });
    }
    return moments;
  }

  tellSession(event: SessionEvent): Telling {
    return this.amongMany(tellSession(event), event.t, event.change);
  }

  tellAgent(now: AgentEvent): Telling {
    const telling = this.amongMany(agentSentence(now, this.world.agents.get(now.agent)), now.t, "agent");
    return telling && { ...telling, members: [now.agent], subject: { member: now.agent } };
  }

  /** Makes a detail of a sentence that many like it have come before, in the same instant. */
  amongMany(telling: Telling, t: number, kind: string): Telling {
    return telling && this.isOneOfMany(t, kind) ? { ...telling, weight: "detail" } : telling;
  }

  tellDelay(note: LockDelayEvent): Telling {
    const { t, member, key, delay } = note;
    const later = this.running.findLastIndex((other) => endOfDelay(other) <= endOfDelay(note));
    this.running.splice(later + 1, 0, note);
    if (!this.leads(member)) return detail(`${member} notes a lock delay on ${key}, which counts if it comes to lead.`);
    const tell = this.isOneOfMany(t, "delay") ? detail : news;
    const refusal = `nobody may lock it for ${duration(delay)}`;
    if (this.history.sessions.latest(note.session, t)?.change === "ended") {
      return tell(
        `${member} applies the end of an old session, and starts the lock delay on ${key} again: ${refusal}.`,
      );
    }
    return tell(`A lock delay begins on ${key}: ${refusal}, so that its last holder has time to notice.`);
  }

  /** An acquire that was declined without an entry, while the leader had a lock delay on its key. */
  tellRefusal(reply: ReplyEvent, { request, entry }: Exchange): Telling {
    if (reply.result !== "not acquired" || entry) return undefined;
    const leader = this.world.spokesman(this.world.clusterOf(request.member) ?? "")?.name ?? "";
    const note = this.history.sessions.delaysOn(leader, request.t).get(request.label.slice("acquire ".length));
    if (!note) return undefined;
    const left = duration(Math.max(endOfDelay(note) - reply.t, 0));
    return news(`${leader} refuses the lock on ${note.key}. Nobody holds it, but its lock delay has ${left} to run.`);
  }

  /** It has a sentence only for an entry that is applied again, or that takes or frees a lock. */
  tellApplied(applied: AppliedEvent, server: MemberState, entry: EntryEvent | undefined): Telling {
    const { t, member, index, changes = [] } = applied;
    const more = entry && { subject: subjectOf(entry) };
    const { sessions } = this.history;
    // Only an entry that is older than the server's process can have been applied before.
    if (entry && entry.t <= server.process.t && this.history.appliedBy(member, entry, t).length > 1) {
      return detail(`${member} applies entry ${index} (${entry.label}) again, to rebuild its store.`, more);
    }
    if (sessions.isEmpty || !isLeader(server)) return undefined;
    const moved = changes.filter(({ key, session }) => session !== server.keys.get(key)?.session);
    const [first] = moved;
    if (!first) return undefined;
    const id = first.session ?? server.keys.get(first.key)?.session ?? "";
    const holder = `Session ${titleOf(sessions.latest(id, t) ?? { id })}`;
    const what = first.session
      ? `${holder} now holds the lock on ${first.key}, with LockIndex ${first.lockIndex ?? 0}.`
      : `${holder} no longer holds ${first.key}${first.deleted ? ", which is deleted" : ""}.`;
    const rest = moved.length > 1 ? ` The same entry changes ${count(moved.length - 1, "more lock")}.` : "";
    return news(what + rest, { ...more, topic: "clients" });
  }

  private leads(member: string): boolean {
    const server = this.world.spokesman(this.world.clusterOf(member) ?? "");
    return server?.name === member && isLeader(server);
  }

  private isOneOfMany(t: number, kind: string): boolean {
    if (this.burst.t !== t) this.burst = { t, sizes: new Map() };
    const size = (this.burst.sizes.get(kind) ?? 0) + 1;
    this.burst.sizes.set(kind, size);
    return size > mostAlike;
  }
}

function tellSession(event: SessionEvent): Telling {
  const { member, node, ttl = 0, remaining = 0 } = event;
  const session = `session ${titleOf(event)}`;
  switch (event.change) {
    case "created": {
      const life = remaining
        ? `Its TTL is ${duration(ttl)}, and the leader will wait ${duration(remaining)} for a renewal.`
        : "It has no TTL, so no timer ends it.";
      return news(`${member} creates ${session}, on node ${node}. ${life}`);
    }
    case "renewed":
      return detail(
        `${member} renews ${session}${remaining ? `: its timer starts again at ${duration(remaining)}` : ""}.`,
      );
    case "inherited":
      if (!remaining) return undefined;
      return news(`${member} now leads, and starts the timer of ${session} again in full: ${duration(remaining)}.`);
    case "suspended":
      return detail(`${member} no longer leads, so it drops its timer for ${session}.`);
    case "ended":
      return news(`Session ${titleOf(event)} ${endingOf(event)}.`);
  }
}

function endingOf({ cause, check, node }: SessionEvent): string {
  const endings = {
    destroyed: "is destroyed by a client",
    expired: "has expired: nobody renewed it before the leader’s timer ran out",
    "check-failed": `ends, because the check ${check} on ${node} has failed`,
    "check-removed": `ends, because the check ${check} on ${node} is removed`,
    "node-removed": `ends, because its node ${node} has left the catalog`,
  };
  return cause ? endings[cause] : "is gone from the leader’s store";
}

function agentSentence(now: AgentEvent, before: AgentEvent | undefined): Telling {
  const { agent, status, gossip, services = [] } = now;
  if (status !== (before?.status ?? "stopped")) {
    const starts = before?.status === "paused" ? "wakes up" : "starts. It has no log, and passes requests to a server";
    const changes = { running: starts, paused: "is frozen", stopped: "shuts down", crashed: "is killed" };
    return (status === "running" ? news : fault)(`The client agent ${agent} ${changes[status]}.`);
  }
  if (gossip && gossip !== before?.gossip) {
    const sentences = {
      alive: before?.gossip ? `Gossip finds ${agent} alive again.` : `${agent} has joined ${now.cluster} by gossip.`,
      leaving: `${agent} begins to leave.`,
      left: `${agent} has left.`,
      failed: `Gossip has not reached ${agent} for a while, and marks it as failed.`,
    };
    return news(sentences[gossip]);
  }
  if (services.join() === (before?.services ?? []).join()) return undefined;
  const offered = services.length > 3 ? count(services.length, "service") : listOf(services) || "no service";
  return news(`The client agent ${agent} now offers ${offered}.`, { topic: "clients" });
}
