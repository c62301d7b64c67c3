import type { TraceEvent } from "../generated/protocol";
import type { Exchange } from "./exchanges";
import type { History } from "./history";
import type { EntryLifecycle } from "./lifecycles";
import type { Moment } from "./moments";
import { covers } from "./spans";
import type { Hop, MessageHop } from "./traffic";

/** One request or entry, with all that belongs to it. A read has no entry, and a no-op no request. */
export interface Trail {
  exchange?: Exchange;
  lifecycle?: EntryLifecycle;
  /** The messages that passed the request on, and brought its answer back. */
  relays: MessageHop[];
  /** The first message with which a leader checked, for this read, that it still leads. */
  confirmation?: MessageHop;
  /** Its events that no span of the log accounts for. */
  events: Set<TraceEvent>;
}

export function trailOf(history: History, exchange: Exchange | undefined, entry = exchange?.entry): Trail {
  const lifecycle = history.lifecycles.of(entry);
  const hops = exchange ? history.traffic.hopsFor(exchange.request.id) : [];
  const relays = hops.filter(({ message }) => message.kind !== "confirm");
  const confirmation = hops.find(({ message }) => message.kind === "confirm");
  const copies = lifecycle?.copies ?? [];
  const events = [
    exchange?.request,
    exchange?.reply,
    ...relays.flatMap(({ message, catches = [], drop }) => [message, ...catches, drop]),
    ...(lifecycle?.told ?? []),
    ...copies.flatMap(({ decision, exchange: made }) => [decision, made?.request, made?.entry]),
  ];
  return { exchange, lifecycle, relays, confirmation, events: new Set(events.flatMap((event) => event ?? [])) };
}

export function isOnTrail({ lifecycle, events }: Trail, { t, event, span, subject }: Moment): boolean {
  if (events.has(event)) return true;
  if (!lifecycle || t < lifecycle.entry.t) return false;
  const named = subject && "entry" in subject ? subject.entry : undefined;
  const { cluster, index, term } = lifecycle.entry;
  return covers(span, lifecycle.entry) || (named?.cluster === cluster && named.index === index && named.term === term);
}

export function isHopOnTrail({ lifecycle, events }: Trail, hop: Hop): boolean {
  if ("exchange" in hop) return events.has(hop.exchange.request);
  return (
    events.has(hop.message) ||
    (lifecycle !== undefined && hop.t >= lifecycle.entry.t && covers(hop.span, lifecycle.entry))
  );
}
