import type {
  AppliedEvent,
  CatchEvent,
  EntryEvent,
  FindingEvent,
  LeaseEvent,
  PassEvent,
  TraceEvent,
  WatcherEvent,
} from "../generated/protocol";
import type { Exchange } from "./exchanges";
import type { Lifecycles } from "./lifecycles";
import {
  detail,
  type EntryId,
  fault,
  type Moment,
  news,
  type Subject,
  subjectOf,
  type Telling,
  type Topic,
} from "./moments";
import { tellRefusals } from "./refusals";
import { isMirror } from "./replication";
import type { Sessions } from "./sessions";
import { ConsulNarrator } from "./tell-consul";
import { tellDiskFault, tellSprung, tellWatchFault } from "./tell-faults";
import { tellGossip, tellLog, tellPeers, tellProcess, tellRole, tellStore, tellUncommitted } from "./tell-members";
import { tellCatch, tellLink, tellMessage, topicOfMessage } from "./tell-messages";
import { tellLease, tellMirror, tellReplicator, tellReply, tellRequest, tellWatcher } from "./tell-programs";
import type { Traffic } from "./traffic";
import { WatchGaps } from "./watch-gaps";
import { briefError, count, requoted } from "./words";
import { isLeader, type World } from "./world";

/** A rule that catches the same message again and again is news only after a lull this long. */
const catchLull = 2_000_000;

const topics: Partial<Record<TraceEvent["type"], Topic>> = {
  role: "elections",
  peers: "elections",
  entry: "replication",
  log: "replication",
  uncommitted: "replication",
  applied: "replication",
  keys: "replication",
  request: "clients",
  reply: "clients",
  lease: "clients",
  watcher: "clients",
  lock: "clients",
  session: "clients",
  lockDelay: "clients",
  replicator: "replicas",
  pass: "replicas",
  decision: "replicas",
  checkpoint: "replicas",
  render: "replicas",
};

/** What the narrator looks up in the history that it belongs to. */
interface Lookups {
  readonly lifecycles: Lifecycles;
  readonly traffic: Traffic;
  readonly sessions: Sessions;
  entry(id: EntryId): EntryEvent | undefined;
  entryOf(finding: FindingEvent): EntryEvent | undefined;
  exchange(id: number): Exchange | undefined;
  appliedBy(member: string, entry: EntryEvent, time: number): AppliedEvent[];
}

/** Puts events into words. */
export class Narrator {
  readonly consul: ConsulNarrator;
  private readonly findings = new Map<number, FindingEvent>();
  private readonly leases = new Map<string, LeaseEvent>();
  private readonly watchers = new Map<number, WatcherEvent>();
  private readonly watchGaps = new WatchGaps();
  private readonly mirrorRoutes = new Set<string>();
  private readonly passes = new Map<number, PassEvent>();
  /** When each member's election timer last ran out, and how long it had run. */
  private readonly expiries = new Map<string, { t: number; waited: number }>();
  private readonly catches = new Map<string, { t: number; index?: number }>();

  /** An event is told after the history has kept it, and before the world has seen it. */
  constructor(
    private readonly world: World,
    private readonly history: Lookups,
  ) {
    this.consul = new ConsulNarrator(world, history);
  }

  tell(event: TraceEvent): Moment | undefined {
    const telling = this.words(event);
    if (!telling) return undefined;
    // Every moment has one shape, which keeps this quick and them small.
    return {
      t: event.t,
      event,
      text: telling.text,
      weight: telling.weight,
      topic: telling.topic ?? topics[event.type] ?? "faults",
      members: telling.members ?? ("member" in event ? [event.member] : "from" in event ? [event.from, event.to] : []),
      subject: "subject" in telling ? telling.subject : "member" in event ? { member: event.member } : undefined,
      span: telling.span,
    };
  }

  private words(event: TraceEvent): Telling {
    const { world, history } = this;
    const state = "member" in event ? world.members.get(event.member) : undefined;
    switch (event.type) {
      case "member":
        return tellProcess(event, state);
      case "timer":
        if (state?.timer?.timeout && event.t + 1 > state.timer.t + state.timer.remaining)
          this.expiries.set(event.member, { t: event.t, waited: event.t - state.timer.t });
        return undefined;
      case "role": {
        const expiry = this.expiries.get(event.member);
        return tellRole(event, world, expiry?.t === event.t ? expiry.waited : undefined);
      }
      case "peers":
        return state?.peers && isLeader(state) ? tellPeers(event, state.peers, state.product) : undefined;
      case "log":
        return tellLog(event, world);
      case "uncommitted":
        return tellUncommitted(event, world);
      case "entry": {
        const { leader } = event;
        return detail(`Entry ${event.index} joins ${leader ? `${leader}’s` : "the"} log: ${event.label}.`, {
          subject: subjectOf(event),
          members: leader ? [leader] : [],
        });
      }
      case "applied": {
        const entry = history.entry({ cluster: state?.process.cluster ?? "", index: event.index, term: event.term });
        const particular = state?.product === "consul" && this.consul.tellApplied(event, state, entry);
        if (particular) return particular;
        const applies = `${event.member} applies entry ${event.index}${entry ? ` (${entry.label})` : ""}`;
        const more = entry && { subject: subjectOf(entry) };
        if (event.denied) return news(`${applies}, and denies it.`, more);
        return event.error
          ? news(`${applies}, and it fails: ${briefError(event.error)}.`, more)
          : detail(`${applies}.`, more);
      }
      case "keys":
        return tellStore(event);
      case "skipped": {
        const entry = history.entry({ cluster: state?.process.cluster ?? "", index: event.index, term: event.term });
        return fault(
          `${event.member} skips entry ${event.index}${entry ? ` (${entry.label})` : ""}: its store counts the entry as applied, and never had its effect.`,
          entry && { subject: subjectOf(entry) },
        );
      }
      case "request":
        this.watchGaps.note(event);
        return about(tellRequest(event), { request: event.id });
      case "reply": {
        const exchange = history.exchange(event.id);
        const refusal = exchange && this.consul.tellRefusal(event, exchange);
        return about(refusal ?? tellReply(event, exchange?.request), { request: event.id });
      }
      case "agent":
        return this.consul.tellAgent(event);
      case "diskFault":
        return tellDiskFault(event);
      case "watchFault":
        return tellWatchFault(event);
      case "sprung":
        return tellSprung(event);
      case "gossip":
        return tellGossip(event);
      case "refound":
        return fault(`${event.member} starts a new history for ${event.cluster}, with ${count(event.size, "member")}.`);
      case "finding": {
        const { replica: route, members = [] } = event;
        const entry = history.entryOf(event);
        const more = { members, subject: route ? { route } : entry && subjectOf(entry) };
        const before = this.findings.get(event.id);
        this.findings.set(event.id, event);
        // A finding that only marks other members has not broken again.
        if (before?.text === event.text && before.repaired === event.repaired) return undefined;
        return event.repaired
          ? news(`Repaired: ${requoted(event.text)}.`, more)
          : { text: `The ${event.check} check is broken: ${requoted(event.text)}.`, weight: "broken", ...more };
      }
      default:
        return this.wordsOfNetwork(event) ?? this.wordsOfPrograms(event);
    }
  }

  private wordsOfNetwork(event: TraceEvent): Telling {
    const { traffic } = this.history;
    switch (event.type) {
      case "message": {
        const telling = tellMessage(event);
        const hop = telling && traffic.hopsAround(event.from).at(-1);
        if (!hop || !("message" in hop)) return undefined;
        const { text, weight } = telling;
        return { text, weight, subject: { message: event }, topic: topicOfMessage(event.kind), span: hop.span };
      }
      case "drop": {
        const { message, span } = traffic.hopOfMishap(event) ?? {};
        return news(
          `A message from ${event.from} had no effect on ${event.to}: ${event.why}.`,
          message && { subject: { message }, span, topic: topicOfMessage(message.kind) },
        );
      }
      case "catch": {
        const { message, span } = traffic.hopOfMishap(event) ?? {};
        const repeats = this.repeats(event, message?.index);
        const telling = repeats && event.kind === "heartbeat" ? undefined : tellCatch(event, message);
        return telling && { ...telling, weight: repeats ? "detail" : "news", span, subject: message && { message } };
      }
      case "quorum":
        return tellRefusals(event, this.world.quorums.get(event.cluster));
      case "link": {
        const telling = tellLink(event, this.world.link(event.from, event.to));
        // One fault can cut the links of a hundred client agents.
        const isAgents = this.world.agents.has(event.from) || this.world.agents.has(event.to);
        return isAgents ? this.consul.amongMany(telling, event.t, "link") : telling;
      }
      default:
        return undefined;
    }
  }

  private repeats({ t, from, to, kind, answer, action }: CatchEvent, index: number | undefined): boolean {
    const name = `${from} ${to} ${kind} ${answer} ${action}`;
    const last = this.catches.get(name);
    this.catches.set(name, { t, index });
    return last !== undefined && last.index === index && t - last.t < catchLull;
  }

  private wordsOfPrograms(event: TraceEvent): Telling {
    switch (event.type) {
      case "lease": {
        const before = this.leases.get(`${event.cluster} ${event.id}`);
        this.leases.set(`${event.cluster} ${event.id}`, event);
        return tellLease(event, before);
      }
      case "session":
        return this.consul.tellSession(event);
      case "lockDelay":
        return this.consul.tellDelay(event);
      case "watcher": {
        const before = this.watchers.get(event.id);
        this.watchers.set(event.id, event);
        return this.watchGaps.extend(tellWatcher(event, before), event, before);
      }
      case "replicator": {
        const [verb, more] = [event.running ? "starts" : "stops", { subject: { route: event.route } }];
        if (!isMirror(event))
          return news(`${event.program} on ${event.member} ${verb} copying from ${event.source}.`, more);
        this.mirrorRoutes.add(event.route);
        return news(`make-mirror ${verb} copying ${event.source} to ${event.destination}.`, more);
      }
      case "pass":
      case "decision":
      case "checkpoint": {
        const pass = event.type === "pass" ? event : this.passes.get(event.pass);
        if (!pass) return undefined;
        if (event.type === "checkpoint") this.passes.delete(pass.id);
        else this.passes.set(pass.id, pass);
        const telling = this.mirrorRoutes.has(pass.route) ? tellMirror(event) : tellReplicator(event);
        return telling && { ...telling, members: [pass.member], subject: { route: pass.route, pass: pass.id } };
      }
      case "lock":
        return news(
          `${event.client} ${{ waiting: "waits for", holding: "believes that it holds", left: "leaves" }[event.state]} the lock ${event.name}.`,
        );
      case "render":
        return news(`consul-template on ${event.member} renders ${event.path || "its template"}.`);
      default:
        return undefined;
    }
  }
}

function about(telling: Telling, subject: Subject): Telling {
  return telling && { ...telling, subject };
}
