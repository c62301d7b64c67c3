import type { MessageEvent, TraceEvent } from "../generated/protocol";
import type { Exchange } from "./exchanges";
import type { Fate } from "./fates";
import type { History } from "./history";
import type { Moment } from "./moments";
import { covers } from "./spans";
import { countUpTo } from "./timed";
import { type Hop, landingOf, type MessageHop } from "./traffic";

/** How many later messages are looked through for the next one that passes a request on. */
const relayReach = 3000;
const mostRelays = 24;

/** One request or entry, with all that belongs to it. A read has no entry, and a no-op no request. */
export interface Trail {
  exchange?: Exchange;
  fate?: Fate;
  /** The messages that passed the request on, and brought its answer back. */
  relays: MessageHop[];
  /** Its events that no span of the log accounts for. */
  events: Set<TraceEvent>;
}

export function trailOf(history: History, exchange: Exchange | undefined, entry = exchange?.entry): Trail {
  const fate = history.fates.of(entry);
  const relays = exchange ? relaysOf(history, exchange) : [];
  const copies = fate?.copies ?? [];
  const events = [
    exchange?.request,
    exchange?.reply,
    ...relays.flatMap(({ message, catches = [], drop }) => [message, ...catches, drop]),
    ...(fate?.told ?? []),
    ...copies.flatMap(({ decision, exchange: made }) => [decision, made?.request, made?.entry]),
  ];
  return { exchange, fate, relays, events: new Set(events.flatMap((event) => event ?? [])) };
}

export function isOnTrail({ fate, events }: Trail, { t, event, span, subject }: Moment): boolean {
  if (events.has(event)) return true;
  if (!fate || t < fate.entry.t) return false;
  const named = subject && "entry" in subject ? subject.entry : undefined;
  const { cluster, index, term } = fate.entry;
  return covers(span, fate.entry) || (named?.cluster === cluster && named.index === index && named.term === term);
}

export function isHopOnTrail({ fate, events }: Trail, hop: Hop): boolean {
  if ("exchange" in hop) return events.has(hop.exchange.request);
  return events.has(hop.message) || (fate !== undefined && hop.t >= fate.entry.t && covers(hop.span, fate.entry));
}

/** A message does not name its request, so this takes the first of the right sort from wherever the request is. */
function relaysOf({ traffic }: History, { request, reply, entry }: Exchange): MessageHop[] {
  const relays: MessageHop[] = [];
  const callers: string[] = [];
  let [at, time] = [request.member, request.t + request.flight];
  const fits = ({ t, from, to, kind, answer, why }: MessageEvent): boolean => {
    if (from !== at || (answer && to !== callers.at(-1))) return false;
    if (!answer && (relays.at(-1)?.message.answer || (entry && t > entry.t))) return false;
    if (kind === "forward") return why === request.label;
    if (kind === "propose")
      return request.kind === "write" && !relays.some(({ message }) => message.kind === kind && message.from === from);
    return kind === "read" && request.kind === "read" && !/\((serializable|stale)\)$/.test(request.text ?? "");
  };
  while (relays.length < mostRelays) {
    const hops = traffic.hopsAround(at);
    const first = countUpTo(hops, time - 1);
    const next = hops
      .slice(first, Math.min(countUpTo(hops, reply?.t ?? Number.POSITIVE_INFINITY), first + relayReach))
      .find((hop): hop is MessageHop => "message" in hop && fits(hop.message) && !relays.includes(hop));
    if (!next) break;
    relays.push(next);
    const landing = landingOf(next);
    if (landing.how !== "delivered") continue;
    if (next.message.answer) callers.pop();
    else callers.push(at);
    [at, time] = [next.message.to, landing.t];
  }
  return relays;
}
