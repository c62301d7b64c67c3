import type {
  CheckpointEvent,
  DecisionEvent,
  GossipEvent,
  LeaseEvent,
  LinkEvent,
  LogEvent,
  MemberEvent,
  MessageEvent,
  PassEvent,
  PeersEvent,
  ReplyEvent,
  RequestEvent,
  RoleEvent,
  TraceEvent,
  WatcherEvent,
} from "../generated/protocol";
import { isMirror } from "./replication";
import { briefError, count, duration, learnerOf, listOf } from "./words";

/** An event worth a sentence. Stepping goes from one to the next. */
export interface Moment {
  t: number;
  text: string;
  /** A detail is told only while the run is paused. */
  weight: "detail" | "news" | "fault" | "broken";
}

type Telling = Omit<Moment, "t"> | undefined;

const detail = (text: string): Telling => ({ text, weight: "detail" });
const news = (text: string): Telling => ({ text, weight: "news" });
const fault = (text: string): Telling => ({ text, weight: "fault" });

/** Puts events into words. It remembers each member's last state, to tell what changed. */
export class Narrator {
  private readonly processes = new Map<string, MemberEvent>();
  private readonly roles = new Map<string, RoleEvent>();
  private readonly logs = new Map<string, LogEvent>();
  private readonly peers = new Map<string, PeersEvent>();
  private readonly products = new Map<string, string>();
  private readonly leases = new Map<string, LeaseEvent>();
  private readonly watchers = new Map<number, WatcherEvent>();
  /** The requests whose replies are worth telling. */
  private readonly awaited = new Set<number>();
  private readonly mirrorRoutes = new Set<string>();
  private readonly mirrorPasses = new Set<number>();

  constructor(private readonly labelOf: (member: string, index: number, term: number) => string | undefined) {}

  tell(event: TraceEvent): Moment | undefined {
    const telling = this.words(event);
    return telling && { t: event.t, ...telling };
  }

  private words(event: TraceEvent): Telling {
    switch (event.type) {
      case "cluster":
        for (const member of event.members) this.products.set(member, event.product);
        return undefined;
      case "member":
        return tellProcess(event, swap(this.processes, event));
      case "role":
        return tellRole(event, swap(this.roles, event), this.isRunning(event.member));
      case "log": {
        const before = swap(this.logs, event);
        if (!before || !this.isRunning(event.member)) return undefined;
        return tellLog(event, before, this.roles.get(event.member)?.role === "leader");
      }
      case "entry":
        return detail(`Entry ${event.index} joins the log: ${event.label}.`);
      case "applied": {
        const what = `entry ${event.index} (${this.labelOf(event.member, event.index, event.term)})`;
        if (event.error) return news(`${event.member} applies ${what}, and it fails: ${briefError(event.error)}.`);
        return detail(`${event.member} applies ${what}.`);
      }
      case "message":
        return tellMessage(event);
      case "drop":
        return news(`A message from ${event.from} had no effect on ${event.to}: ${event.why}.`);
      case "link":
        return fault(`The link from ${event.from} to ${event.to} ${describeLink(event)}.`);
      case "request":
        if (isPoll(event)) return undefined;
        if (!isBackground(event)) this.awaited.add(event.id);
        return (isBackground(event) ? detail : news)(`${event.client} sends “${event.label}” to ${event.member}.`);
      case "reply":
        return this.awaited.delete(event.id) ? tellReply(event) : undefined;
      case "peers": {
        const before = swap(this.peers, event);
        return before && this.roles.get(event.member)?.role === "leader"
          ? tellPeers(event, before, this.products.get(event.member))
          : undefined;
      }
      case "gossip":
        return tellGossip(event);
      case "lease": {
        const before = this.leases.get(`${event.cluster} ${event.id}`);
        this.leases.set(`${event.cluster} ${event.id}`, event);
        return tellLease(event, before);
      }
      case "watcher": {
        const before = this.watchers.get(event.id);
        this.watchers.set(event.id, event);
        return tellWatcher(event, before);
      }
      case "refound":
        return fault(`${event.member} starts a new history for ${event.cluster}, with ${count(event.size, "member")}.`);
      case "replicator":
        if (isMirror(event)) {
          this.mirrorRoutes.add(event.route);
          return news(
            `make-mirror ${event.running ? "starts" : "stops"} copying ${event.source} to ${event.destination}.`,
          );
        }
        return news(
          `${event.program} on ${event.member} ${event.running ? "starts" : "stops"} copying from ${event.source}.`,
        );
      case "pass":
        if (this.mirrorRoutes.has(event.route)) {
          this.mirrorPasses.add(event.id);
          return tellMirror(event);
        }
        return news(
          `The replicator on ${event.member} has a listing of ${count(event.listed, "key")} at index ${event.index}. Its checkpoint is ${event.checkpoint}.`,
        );
      case "decision":
        return this.mirrorPasses.has(event.pass) ? tellMirror(event) : tellDecision(event);
      case "checkpoint":
        if (this.mirrorPasses.delete(event.pass)) return tellMirror(event);
        return news(
          event.saved
            ? `The replicator saves checkpoint ${event.index}.`
            : `The pass is cut short, and the checkpoint stays at ${event.index}.`,
        );
      case "render":
        return news(`consul-template on ${event.member} renders ${event.path || "its template"}.`);
      case "finding":
        return event.repaired
          ? news(`Repaired: ${event.text}.`)
          : { text: `The ${event.check} check is broken: ${event.text}.`, weight: "broken" };
      default:
        return undefined;
    }
  }

  private isRunning(member: string): boolean {
    return this.processes.get(member)?.status === "running";
  }
}

/** The engine makes a watch of one request after another. Its watcher events tell it better. */
function isPoll({ label }: RequestEvent): boolean {
  return label.startsWith("watch ");
}

/** Requests that programs make by themselves, which are not each worth a headline. */
export function isBackground(request: RequestEvent): boolean {
  return request.client.includes("-") || isPoll(request) || request.label === "keep-alive";
}

function tellLease({ t, id, ttl, remaining, gone }: LeaseEvent, before: LeaseEvent | undefined): Telling {
  if (gone) {
    const expired = before && t >= before.t + before.remaining;
    return news(`Lease ${id} ${expired ? "has run out" : "is revoked"}. Any keys on it are deleted.`);
  }
  if (!before || before.gone) return news(`Lease ${id} is granted for ${ttl} s.`);
  return remaining > ttl * 1_000_000
    ? detail(`The new leader starts lease ${id} afresh, with ${duration(remaining)}.`)
    : detail(`Lease ${id} is renewed.`);
}

function tellWatcher({ span, member, next, ended }: WatcherEvent, before: WatcherEvent | undefined): Telling {
  if (ended) return news(`The watch on ${span} ends.`);
  if (!before) return news(`A watch on ${span} starts at ${member}.`);
  if (member !== before.member) return news(`The watch on ${span} moves to ${member}, from revision ${before.next}.`);
  return detail(`${member} has told the watch on ${span} of every change up to revision ${next - 1}.`);
}

/** make-mirror compares nothing, and keeps its position only in memory. */
function tellMirror(event: PassEvent | DecisionEvent | CheckpointEvent): Telling {
  switch (event.type) {
    case "pass":
      return news(`make-mirror has ${count(event.listed, "key")} to write as of revision ${event.index}.`);
    case "decision":
      return detail(`make-mirror ${event.action === "delete" ? "deletes" : "copies"} ${event.key}.`);
    case "checkpoint":
      return news(`make-mirror ${event.saved ? "has copied up to" : "is cut short after"} revision ${event.index}.`);
  }
}

function tellPeers({ voters = [], learners = [] }: PeersEvent, before: PeersEvent, product?: string): Telling {
  const joined = learners.filter((name) => !before.learners?.includes(name));
  if (joined.length > 0) return news(`${listOf(joined)} joins as a ${learnerOf(product)}. The quorum does not change.`);
  if (voters.join() === before.voters?.join()) return undefined;
  const quorum = Math.floor(voters.length / 2) + 1;
  return fault(`The configuration is now ${listOf(voters)}. The quorum is ${quorum} of ${voters.length}.`);
}

function tellGossip({ member, status }: GossipEvent): Telling {
  const sentences = {
    alive: `Gossip finds ${member} alive again.`,
    leaving: `${member} begins to leave. It asks to be taken out of the configuration.`,
    left: `${member} has left.`,
    failed: `Gossip has not reached ${member} for a while, and marks it as failed.`,
  };
  return news(sentences[status]);
}

function tellDecision({ key, action, index }: DecisionEvent): Telling {
  const sentences = {
    copy: `The replicator copies ${key}: its index, ${index}, is above the checkpoint.`,
    skip: `The replicator skips ${key}: its index, ${index}, is not above the checkpoint.`,
    exclude: `The replicator leaves out ${key}, which is excluded.`,
    delete: `The replicator deletes ${key}, which is not in the listing.`,
  };
  return detail(sentences[action]);
}

function swap<Event extends { member: string }>(last: Map<string, Event>, event: Event): Event | undefined {
  const before = last.get(event.member);
  last.set(event.member, event);
  return before;
}

function tellProcess(now: MemberEvent, before: MemberEvent | undefined): Telling {
  const { member } = now;
  if (!before)
    return news(now.status === "running" ? `${member} starts.` : `${member} is expected, but has not started.`);
  if (now.wiped && !before.wiped) return fault(`${member}’s disk is erased.`);
  if (now.status === before.status) return news(`${member}’s bug switches are now: ${now.bugs?.join(", ") ?? "none"}.`);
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
  }
}

function tellRole(now: RoleEvent, before: RoleEvent | undefined, running: boolean): Telling {
  const { member, term } = now;
  if (!before || !running) return undefined;
  switch (now.role) {
    case "leader":
      return news(`${member} has a majority of the votes, and leads term ${term}.`);
    case "candidate":
      return news(`${member} stands for election in term ${term}, and votes for itself.`);
    case "pre-candidate":
      return news(`${member}’s election timer has run out. It asks whether it could win.`);
    case "follower":
      if (before.role === "leader") {
        return news(
          `${member} steps down: ${term > before.term ? `term ${term} has begun` : "it cannot hear a majority"}.`,
        );
      }
      return now.leader && now.leader !== before.leader ? detail(`${member} follows ${now.leader}.`) : undefined;
  }
}

function tellLog(now: LogEvent, before: LogEvent, leads: boolean): Telling {
  const { member } = now;
  if (now.first > before.first) return news(`${member}’s log now starts at ${now.first}. A snapshot holds the rest.`);
  if (now.synced < before.synced)
    return news(`${member} replaces its entries from ${now.synced + 1} on with the leader’s.`);
  if (leads && now.commit > before.commit)
    return detail(`A majority has entry ${now.commit} on disk: it is committed.`);
  return now.synced > before.synced ? detail(`${member} has entry ${now.synced} on disk.`) : undefined;
}

function tellMessage(message: MessageEvent): Telling {
  const { from, to, kind } = message;
  if (kind === "heartbeat" || (kind === "commit" && message.answer)) return undefined;
  if (message.refused) return news(`${from} refuses ${to}${message.why ? `: ${message.why}` : ""}.`);
  const sentence = message.answer ? describeAnswer(message) : describeQuestion(message);
  const tell = kind === "snapshot" && !message.lost ? news : detail;
  return tell(message.lost ? `${sentence}, but the message is lost.` : `${sentence}.`);
}

function describeQuestion({ from, to, kind, why, index = 0, count: carried = 0 }: MessageEvent): string {
  const entries = carried > 1 ? `entries ${index - carried + 1} to ${index}` : `entry ${index}`;
  const sentences: Partial<Record<MessageEvent["kind"], string>> = {
    append: `${from} sends ${entries} to ${to}`,
    commit: `${from} tells ${to} that the log is committed up to ${index}`,
    snapshot: `${from} no longer has the entries that ${to} needs, so it sends a snapshot`,
    "pre-vote": `${from} asks whether ${to} would vote for it`,
    vote: `${from} asks ${to} for its vote`,
    propose: `${from} is not the leader, so it passes the write to ${to}`,
    read: `${from} asks ${to} how far the log is committed, before it answers a read`,
    confirm: `${from} checks with ${to} that it is still the leader`,
    forward: `${from} forwards “${why}” to ${to}`,
    transfer: `${from} asks ${to} to take over at once`,
  };
  return sentences[kind] ?? `${from} sends ${to} a message`;
}

function describeAnswer({ from, to, kind, index = 0 }: MessageEvent): string {
  const sentences: Partial<Record<MessageEvent["kind"], string>> = {
    append: `${from} tells ${to} that its log matches up to ${index}`,
    "pre-vote": `${from} would vote for ${to}`,
    vote: `${from} votes for ${to}`,
    read: `${from} tells ${to} to answer once it has applied entry ${index}`,
    confirm: `${from} confirms that ${to} still leads`,
  };
  return sentences[kind] ?? `${from} answers ${to}`;
}

function tellReply({ member, gaveUp, error }: ReplyEvent): Telling {
  if (gaveUp) return news(`The client gets no answer from ${member}. It cannot know whether its request took effect.`);
  return error
    ? news(`${member} answers the client with an error: ${briefError(error)}.`)
    : news(`${member} answers the client.`);
}

function describeLink({ cut, latency, loss }: LinkEvent): string {
  if (cut) return "is cut";
  const faults = [latency && `takes ${duration(latency)}`, loss && `loses ${Math.round(loss * 100)}% of messages`];
  return faults.filter(Boolean).join(" and ") || "is mended";
}
