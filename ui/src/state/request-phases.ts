import type { EntryEvent, MessageEvent } from "../generated/protocol";
import { answerOf, type Exchange, endOf, verdictOf } from "./exchanges";
import type { History } from "./history";
import type { Trail } from "./journey";
import { type Copy, type EntryLifecycle, type MemberTime, storingsOf } from "./lifecycles";
import { type Subject, subjectOf } from "./moments";
import { describeMessage } from "./tell-messages";
import { landingOf, type MessageHop } from "./traffic";
import { clip } from "./words";

/** One phase of a request or an entry. If it happens on several members, it has a stop for each. */
export interface RequestPhase {
  t: number;
  text: string;
  stops?: MemberTime[];
  tone?: "bad" | "warn";
  /** Something else that the phase leads to. */
  link?: { text: string; subject: Subject; t: number };
}

/** Every phase that the run has seen, in time order. Some may lie after the cursor. */
export function requestPhasesOf(history: History, trail: Trail, members: readonly string[]): RequestPhase[] {
  const { exchange, lifecycle, relays, confirmation } = trail;
  const phases: RequestPhase[] = [];
  if (exchange) phases.push(sending(exchange, lifecycle), ...relayPhases(relays, false));
  if (confirmation) phases.push({ t: confirmation.t, text: `${confirmation.message.from} checks that it still leads` });
  if (lifecycle) phases.push(...logPhases(history, lifecycle, members));
  phases.push(...relayPhases(relays, true));
  if (exchange?.reply) {
    // The reason for a denial stands above the journey, so this has what the client was really told.
    const answer = clip(answerOf({ ...exchange.reply, denied: undefined }), 80);
    const verdict = verdictOf(exchange.reply);
    const worked = exchange.request.kind === "read" ? "Client answered" : "Client told it worked";
    const text = verdict === "ok" ? worked : verdict === "unknown" ? "Client left in doubt" : "Client told it failed";
    phases.push({
      t: endOf(exchange.reply),
      text:
        exchange.reply.gaveUp && verdict === "failed" ? "Client got no answer" : answer ? `${text}: ${answer}` : text,
      tone: verdict === "ok" ? undefined : verdict === "unknown" ? "warn" : "bad",
    });
  }
  for (const { t, span, member } of lifecycle?.told ?? [])
    phases.push({ t, text: `Watch on ${span} told by ${member}` });
  phases.push(...(lifecycle?.copies ?? []).map(copying));
  return phases.sort((a, b) => a.t - b.t);
}

function linkTo(entry: EntryEvent, t: number, lead: string): RequestPhase["link"] {
  return { text: `${lead} entry ${entry.index} in ${entry.cluster}`, subject: subjectOf(entry), t };
}

function sending(
  { request: { t, member, client, background, external } }: Exchange,
  lifecycle: EntryLifecycle | undefined,
): RequestPhase {
  const text = `Sent to ${member}${background || external ? ` by ${client}` : ""}`;
  return { t, text, link: lifecycle?.original && linkTo(lifecycle.original, t, "A copy of") };
}

function relayPhases(relays: MessageHop[], answers: boolean): RequestPhase[] {
  const phases = relays
    .filter(({ message }) => !!message.answer === answers)
    .map((hop): RequestPhase => {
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
  return phases.filter(({ text }, position) => text !== phases[position - 1]?.text);
}

function logPhases(history: History, lifecycle: EntryLifecycle, members: readonly string[]): RequestPhase[] {
  const { entry, committed, superseded, removed = [], skipped = [] } = lifecycle;
  const applied = members.flatMap((name) => history.appliedBy(name, entry, Number.POSITIVE_INFINITY)[0] ?? []);
  const across = (text: string, times: MemberTime[], tone?: RequestPhase["tone"]): RequestPhase[] => {
    const stops = times.map(({ t, member }) => ({ t, member })).sort((a, b) => a.t - b.t);
    return stops[0] ? [{ t: stops[0].t, text, stops, tone }] : [];
  };
  const removals = { overwritten: "Overwritten on", crash: "Lost from memory on", erased: "Erased from" };
  const phases: RequestPhase[] = [
    { t: entry.t, text: `Proposed${entry.leader ? ` by ${entry.leader}` : ""} as entry ${entry.index}` },
    ...across("On disk at", storingsOf(lifecycle)),
    ...(committed ? [{ t: committed.t, text: `Committed by ${committed.member}` }] : []),
    ...across("Applied on", applied),
    ...across("Skipped by", skipped, "bad"),
    ...Object.entries(removals).flatMap(([way, text]) =>
      across(
        text,
        removed.filter(({ cause }) => cause === way),
        "bad",
      ),
    ),
  ];
  if (superseded) {
    const { t, member, by } = superseded;
    const text = `Never committed: ${member} commits term ${by.term} without it`;
    phases.push({ t, text, tone: "bad", link: linkTo(by, t, "See") });
  }
  return phases;
}

function copying({
  decision: { t, action },
  pass,
  replicator: { program, destination },
  exchange,
}: Copy): RequestPhase {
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
  const lifecycle = history.lifecycles.of(entry);
  if (!lifecycle || !reply?.unknown) return undefined;
  const { committed, superseded } = lifecycle;
  if (!committed) return superseded && { t: superseded.t, text: "never committed", took: false };
  return { t: committed.t, text: committed.t > endOf(reply) ? "committed later" : "had committed", took: true };
}
