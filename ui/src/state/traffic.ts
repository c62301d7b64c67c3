import type {
  AgentEvent,
  CatchEvent,
  DropEvent,
  MemberEvent,
  MessageEvent,
  RoleEvent,
  TraceEvent,
} from "../generated/protocol";
import type { Exchange, Exchanges } from "./exchanges";
import { Heartbeats } from "./heartbeats";
import { type Span, spanOfMessage } from "./spans";
import { countUpTo, listIn, sameInstant } from "./timed";
import type { World } from "./world";

/** A cluster keeps this many of its latest messages. */
const mostHops = 50_000;
/** How far back the message is looked for that was not delivered. */
const dropReach = 2000;

/** A message between members, other than a heartbeat. */
export interface MessageHop {
  t: number;
  message: MessageEvent;
  span?: Span;
  catches?: CatchEvent[];
  drop?: DropEvent;
}

/** A client's request on its way to a member, or the answer on its way back. */
export interface ClientHop {
  t: number;
  exchange: Exchange;
  answer: boolean;
}

export type Hop = MessageHop | ClientHop;

/** What a member is, from a time until its next phase. */
export interface Phase {
  t: number;
  /** A client agent that runs is a "client", and has no term. */
  state: RoleEvent["role"] | "client" | Exclude<MemberEvent["status"], "running">;
  term: number;
}

/** Who sent what to whom, and what each member was at the time. */
export class Traffic {
  private readonly hops = new Map<string, Hop[]>();
  private readonly hopsByRequest = new Map<number, MessageHop[]>();
  private readonly starts = new Map<string, number>();
  private readonly beats = new Map<string, Heartbeats>();
  private readonly phases = new Map<string, Phase[]>();

  /** The world must not have seen an event yet when it is added here. */
  constructor(
    private readonly world: World,
    private readonly exchanges: Exchanges,
  ) {}

  /** What its members sent or were sent, in time order. */
  hopsOf(cluster: string): readonly Hop[] {
    return this.hops.get(cluster) ?? [];
  }

  /** The messages that name a request as theirs, in time order. */
  hopsFor(request: number): readonly MessageHop[] {
    return this.hopsByRequest.get(request) ?? [];
  }

  /** The time before which its messages have been forgotten. */
  keptFrom(cluster: string): number {
    return this.starts.get(cluster) ?? 0;
  }

  hopsAround(member: string): readonly Hop[] {
    return this.hopsOf(this.clusterOf(member));
  }

  heartbeatsOf(cluster: string): Heartbeats {
    const beats = this.beats.get(cluster) ?? new Heartbeats();
    this.beats.set(cluster, beats);
    return beats;
  }

  phasesOf(member: string): readonly Phase[] {
    return this.phases.get(member) ?? [];
  }

  /** The record of a message. That may be a copy, as from a chunk that was unpacked. */
  hopOf(message: MessageEvent): MessageHop | undefined {
    const alike = this.sentAt(message.from, message.t).filter((hop) => isSameMessage(hop.message, message));
    return alike.find((hop) => hop.message === message) ?? alike[0];
  }

  /** What rules did to one message, in time order. It includes catches after the cursor. */
  catchOf(message: MessageEvent): CatchEvent[] {
    if (message.kind === "heartbeat") return this.heartbeatsOf(this.clusterOf(message.from)).catchOf(message);
    return this.hopOf(message)?.catches ?? [];
  }

  /** The message that a catch or a drop is about, once that has been added. */
  hopOfMishap(event: CatchEvent | DropEvent): MessageHop | undefined {
    if (event.type === "catch") return this.sentAt(event.from, event.sent).find((hop) => hop.catches?.includes(event));
    return this.latest(event.from, (hop) => hop.drop === event);
  }

  add(event: TraceEvent): void {
    switch (event.type) {
      case "message":
        if (event.kind === "heartbeat") this.heartbeatsOf(this.clusterOf(event.from)).add(event);
        else this.noteMessage(event);
        break;
      case "request":
      case "reply": {
        const exchange = this.exchanges.get(event.id);
        const answer = event.type === "reply";
        // A client that gives up is sent nothing. One that loses its connection is.
        if (!exchange || exchange.request.kind === "wait" || (answer && event.gaveUp && !event.error)) break;
        this.keep({ t: event.t, exchange, answer }, event.member);
        break;
      }
      case "catch":
        this.noteCatch(event);
        break;
      case "drop": {
        const hop = this.latest(
          event.from,
          (other) => other.message.to === event.to && !other.drop && sameInstant(landingOf(other).t, event.t),
        );
        if (hop) hop.drop = event;
        break;
      }
      case "member":
      case "role":
        this.notePhase(event);
        break;
      case "agent":
        this.noteAgent(event);
        break;
    }
  }

  private clusterOf(member: string): string {
    return this.world.clusterOf(member) ?? "";
  }

  private noteMessage(message: MessageEvent): void {
    const hop = { t: message.t, message, span: spanOfMessage(message, this.world) };
    if (message.request) listIn(this.hopsByRequest, message.request).push(hop);
    this.keep(hop, message.from, message.to);
  }

  private keep(hop: Hop, member: string, other = member): void {
    const [near, far] = [this.clusterOf(member), this.clusterOf(other)];
    this.keepIn(near, hop);
    if (far !== near) this.keepIn(far, hop);
  }

  private keepIn(cluster: string, hop: Hop): void {
    const hops = listIn(this.hops, cluster);
    if (hops.push(hop) <= mostHops) return;
    for (const forgotten of hops.splice(0, mostHops / 5)) {
      if ("message" in forgotten) this.hopsByRequest.delete(forgotten.message.request ?? 0);
    }
    this.starts.set(cluster, hops[0]?.t ?? 0);
  }

  private sentAt(from: string, time: number): MessageHop[] {
    const hops = this.hopsAround(from);
    return hops
      .slice(countUpTo(hops, Math.floor(time) - 0.0001), countUpTo(hops, Math.floor(time) + 0.9999))
      .filter((hop): hop is MessageHop => "message" in hop && hop.message.from === from);
  }

  private latest(from: string, fits: (hop: MessageHop) => boolean): MessageHop | undefined {
    return this.hopsAround(from)
      .slice(-dropReach)
      .findLast((hop): hop is MessageHop => "message" in hop && hop.message.from === from && fits(hop));
  }

  private noteCatch(event: CatchEvent): void {
    if (event.kind === "heartbeat") {
      this.heartbeatsOf(this.clusterOf(event.from)).addCatch(event);
      return;
    }
    const alike = this.sentAt(event.from, event.sent).filter(
      ({ message: { to, kind, answer, lost } }) =>
        to === event.to && kind === event.kind && !answer === !event.answer && !lost,
    );
    // Several can leave in one instant. A link keeps them in order, so the first that fits is the one.
    const arriving = alike.find(({ t, message, catches }) => !catches && sameInstant(t + message.flight, event.t));
    const held = alike.find(({ catches }) => catches?.at(-1)?.action === "hold");
    const hop = event.action === "release" ? held : (arriving ?? held);
    if (hop) hop.catches = [...(hop.catches ?? []), event];
  }

  private notePhase(event: MemberEvent | RoleEvent): void {
    const known = this.world.members.get(event.member);
    const status = event.type === "member" ? event.status : (known?.process.status ?? "stopped");
    const role = event.type === "role" ? event : known?.role;
    const phase = {
      t: event.t,
      state: status === "running" ? (role?.role ?? "follower") : status,
      term: role?.term ?? 0,
    };
    this.keepPhase(event.member, phase);
  }

  private noteAgent({ t, agent, status }: AgentEvent): void {
    this.keepPhase(agent, { t, state: status === "running" ? "client" : status, term: 0 });
  }

  private keepPhase(name: string, phase: Phase): void {
    const phases = listIn(this.phases, name);
    if (phases.at(-1)?.t === phase.t) phases.pop();
    if (phases.at(-1)?.state !== phase.state || phases.at(-1)?.term !== phase.term) phases.push(phase);
  }
}

export function isSameMessage(a: MessageEvent, b: MessageEvent): boolean {
  const fields = ["from", "to", "kind", "answer", "index", "count", "why", "flight"] as const;
  return sameInstant(a.t, b.t) && fields.every((field) => a[field] === b[field]);
}

export interface Landing {
  t: number;
  /** An ignored message arrived and had no effect. A held one has not arrived yet. */
  how: "delivered" | "lost" | "ignored" | "held";
}

/** When and how a message's way ends, as far as the run has gone. */
export function landingOf({ t, message, catches, drop }: MessageHop): Landing {
  const last = catches?.at(-1);
  const end = last?.t ?? t + message.flight;
  if (message.lost || last?.action === "drop") return { t: end, how: "lost" };
  return { t: end, how: last?.action === "hold" ? "held" : drop ? "ignored" : "delivered" };
}
