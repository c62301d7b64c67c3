import type { EntryEvent, MessageEvent } from "../generated/protocol";
import { answerOf, type Exchange, endOf, verdictOf } from "./exchanges";
import { type Copy, type Fate, storingsOf, type Visit } from "./fates";
import type { History } from "./history";
import type { Trail } from "./journey";
import { type Subject, subjectOf } from "./moments";
import { describeMessage } from "./tell-messages";
import { countUpTo } from "./timed";
import { landingOf, type MessageHop } from "./traffic";
import { clip } from "./words";

/** One stage of a journey. If it happens on several members, it has a stop for each. */
export interface Leg {
  t: number;
  text: string;
  stops?: Visit[];
  tone?: "bad" | "warn";
  /** Something else that the leg leads to. */
  link?: { text: string; subject: Subject; t: number };
}

/** Every stage that the run has seen, in time order. Some may lie after the cursor. */
export function legsOf(history: History, { exchange, fate, relays }: Trail, members: readonly string[]): Leg[] {
  const legs: Leg[] = [];
  if (exchange) legs.push(sending(exchange, fate), ...relayLegs(relays, false));
  if (exchange && !fate) legs.push(...confirmation(history, exchange, relays));
  if (fate) legs.push(...logLegs(history, fate, members));
  legs.push(...relayLegs(relays, true));
  if (exchange?.reply) {
    const answer = clip(answerOf(exchange.reply), 80);
    const verdict = verdictOf(exchange.reply);
    const worked = exchange.request.kind === "read" ? "Client answered" : "Client told it worked";
    const text = verdict === "ok" ? worked : verdict === "unknown" ? "Client left in doubt" : "Client told it failed";
    legs.push({
      t: endOf(exchange.reply),
      text:
        exchange.reply.gaveUp && verdict === "failed" ? "Client got no answer" : answer ? `${text}: ${answer}` : text,
      tone: verdict === "ok" ? undefined : verdict === "unknown" ? "warn" : "bad",
    });
  }
  for (const { t, span, member } of fate?.told ?? []) legs.push({ t, text: `Watch on ${span} told by ${member}` });
  legs.push(...(fate?.copies ?? []).map(copying));
  return legs.sort((a, b) => a.t - b.t);
}

function linkTo(entry: EntryEvent, t: number, lead: string): Leg["link"] {
  return { text: `${lead} entry ${entry.index} in ${entry.cluster}`, subject: subjectOf(entry), t };
}

function sending({ request: { t, member, client, background } }: Exchange, fate: Fate | undefined): Leg {
  const text = `Sent to ${member}${background ? ` by ${client}` : ""}`;
  return { t, text, link: fate?.original && linkTo(fate.original, t, "A copy of") };
}

function relayLegs(relays: MessageHop[], answers: boolean): Leg[] {
  const legs = relays
    .filter(({ message }) => !!message.answer === answers)
    .map((hop): Leg => {
      const { t, to, kind, answer, index } = hop.message;
      const { how } = landingOf(hop);
      const texts: Partial<Record<MessageEvent["kind"], string>> = {
        propose: `Forwarded to ${to}`,
        forward: answer ? `Answer passed back to ${to}` : `Forwarded to ${to}`,
        read: answer ? `${to} told to wait for entry ${index}` : `Read index asked of ${to}`,
      };
      const text = texts[kind] ?? describeMessage(hop.message);
      return how === "delivered" ? { t, text } : { t, text: `${text}, but ${how}`, tone: "warn" };
    });
  // A sender that keeps trying would fill the table.
  return legs.filter(({ text }, position) => text !== legs[position - 1]?.text);
}

/** A linearizable read has the leader check that it still leads, in the instant that it hears of the read. */
function confirmation({ traffic }: History, { request }: Exchange, relays: MessageHop[]): Leg[] {
  if (request.kind !== "read") return [];
  const last = relays.findLast(({ message }) => !message.answer);
  const [leader, time] = last ? [last.message.to, landingOf(last).t] : [request.member, request.t + request.flight];
  const hops = traffic.hopsAround(leader);
  const check = hops
    .slice(countUpTo(hops, time - 1), countUpTo(hops, time + 1))
    .find((hop) => "message" in hop && hop.message.kind === "confirm" && hop.message.from === leader);
  return check ? [{ t: check.t, text: `${leader} checks that it still leads` }] : [];
}

function logLegs(history: History, fate: Fate, members: readonly string[]): Leg[] {
  const { entry, leader, committed, passedOver, removed = [], skipped = [] } = fate;
  const applied = members.flatMap((name) => history.appliedBy(name, entry, Number.POSITIVE_INFINITY)[0] ?? []);
  const across = (text: string, visits: Visit[], tone?: Leg["tone"]): Leg[] => {
    const stops = visits.map(({ t, member }) => ({ t, member })).sort((a, b) => a.t - b.t);
    return stops[0] ? [{ t: stops[0].t, text, stops, tone }] : [];
  };
  const removals = { overwritten: "Overwritten on", crash: "Lost from memory on", erased: "Erased from" };
  const legs: Leg[] = [
    { t: entry.t, text: `Proposed${leader ? ` by ${leader}` : ""} as entry ${entry.index}` },
    ...across("On disk at", storingsOf(fate)),
    ...(committed ? [{ t: committed.t, text: `Committed by ${committed.member}` }] : []),
    ...across("Applied on", applied),
    ...across("Skipped by", skipped, "bad"),
    ...Object.entries(removals).flatMap(([way, text]) =>
      across(
        text,
        removed.filter(({ how }) => how === way),
        "bad",
      ),
    ),
  ];
  if (passedOver) {
    const { t, member, by } = passedOver;
    const text = `Never committed: ${member} commits term ${by.term} without it`;
    legs.push({ t, text, tone: "bad", link: linkTo(by, t, "See") });
  }
  return legs;
}

function copying({ decision: { t, action }, pass, replicator: { program, destination }, exchange }: Copy): Leg {
  if (action === "skip")
    return { t, text: `Skipped by ${program}: not above checkpoint ${pass.checkpoint}`, tone: "warn" };
  if (action === "exclude") return { t, text: `Excluded by ${program}` };
  const link = exchange?.entry && linkTo(exchange.entry, t, "It became");
  return { t, text: `Replicated to ${destination} by ${program}`, link };
}

/** What the run has since shown of a request that its client could not call a success. */
export function sequelOf(
  history: History,
  { reply, entry }: Exchange,
): { t: number; text: string; took: boolean } | undefined {
  const fate = history.fates.of(entry);
  if (!fate || !reply?.unknown) return undefined;
  const { committed, passedOver } = fate;
  if (!committed) return passedOver && { t: passedOver.t, text: "never committed", took: false };
  return { t: committed.t, text: committed.t > endOf(reply) ? "committed later" : "had committed", took: true };
}
