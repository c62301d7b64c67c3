import type { CatchEvent, LinkEvent, MessageEvent } from "../generated/protocol";
import { detail, fault, news, type Telling, type Topic } from "./moments";
import { duration, entries } from "./words";
import { faultLatencyOf } from "./world";

export function topicOfMessage(kind: string): Topic {
  if (["pre-vote", "vote", "transfer"].includes(kind)) return "elections";
  return ["propose", "forward", "read", "confirm"].includes(kind) ? "clients" : "replication";
}

export function tellMessage(message: MessageEvent): Telling {
  const { kind, answer, refused, lost } = message;
  if (kind === "heartbeat" || (kind === "commit" && answer)) return undefined;
  const tell = refused || (kind === "snapshot" && !lost) ? news : detail;
  return tell(`${describeMessage(message)}${lost ? ", but the message is lost" : ""}.`);
}

/** A member answers a leader of an earlier term with an empty acknowledgement, only to tell it the newer term. */
export function isTermNotice({ kind, answer, refused, index }: MessageEvent): boolean {
  return (kind === "append" || kind === "commit") && answer === true && !refused && !index;
}

/** What a message says, as a sentence without its full stop. */
export function describeMessage(message: MessageEvent): string {
  const { from, to, refused, why } = message;
  if (refused) return `${from} refuses ${to}${why ? `: ${why}` : ""}`;
  if (isTermNotice(message)) return `${from} tells ${to} that its own term is ${message.term}`;
  return message.answer ? describeAnswer(message) : describeQuestion(message);
}

function describeQuestion({ from, to, kind, why, index = 0, count: carried = 0 }: MessageEvent): string {
  switch (kind) {
    case "heartbeat":
      return `${from} sends a heartbeat to ${to}`;
    case "append":
      return `${from} sends ${entries(index - carried + 1, index)} to ${to}`;
    case "commit":
      return `${from} tells ${to} that the log is committed up to ${index}`;
    case "snapshot":
      return `${from} no longer has the entries that ${to} needs, so it sends a snapshot`;
    case "pre-vote":
      return `${from} asks whether ${to} would vote for it`;
    case "vote":
      return `${from} asks ${to} for its vote`;
    case "propose":
      return `${from} is not the leader, so it passes the write to ${to}`;
    case "read":
      return `${from} asks ${to} how far the log is committed, before it answers a read`;
    case "confirm":
      return `${from} checks with ${to} that it is still the leader`;
    case "forward":
      return `${from} forwards “${why}” to ${to}`;
    case "transfer":
      return `${from} asks ${to} to take over at once`;
    default:
      return `${from} sends ${to} a message`;
  }
}

function describeAnswer({ from, to, kind, index = 0 }: MessageEvent): string {
  switch (kind) {
    case "heartbeat":
      return `${from} answers ${to}’s heartbeat`;
    case "append":
      return `${from} tells ${to} that its log matches up to ${index}`;
    case "commit":
      return `${from} tells ${to} that its log still matches up to ${index}`;
    case "pre-vote":
      return `${from} would vote for ${to}`;
    case "vote":
      return `${from} votes for ${to}`;
    case "read":
      return `${from} tells ${to} to answer once it has applied entry ${index}`;
    case "confirm":
      return `${from} confirms that ${to} still leads`;
    default:
      return `${from} answers ${to}`;
  }
}

export function tellCatch(event: CatchEvent, message: MessageEvent | undefined): Telling {
  const { t, from, to, kind, answer, sent, action } = event;
  const { index = 0, count = 0 } = message ?? {};
  const names: Record<string, [question: string, answer: string]> = {
    heartbeat: ["heartbeat", "answer to a heartbeat"],
    append: [count ? `message with ${entries(index - count + 1, index)}` : "append", "answer to an append"],
    commit: ["empty append", "answer to an append"],
    snapshot: ["snapshot", "answer to a snapshot"],
    "pre-vote": ["request for a pre-vote", "answer to a pre-vote"],
    vote: ["request for a vote", message?.refused ? "refusal to vote" : "vote"],
    propose: ["forwarded write", "answer"],
    read: ["request for a read index", "read index"],
    confirm: ["check that it still leads", "confirmation of the leader"],
  };
  const what = `${from}’s ${names[kind]?.[answer ? 1 : 0] ?? "message"}`;
  const sentences = {
    hold: `${what} is held on its way to ${to}.`,
    drop: `${what} is dropped before it reaches ${to}${event.why ? `: ${event.why}` : ""}.`,
    release: `${what} is released, and reaches ${to} ${duration(t - sent)} after it was sent.`,
  };
  return news(sentences[action]);
}

export function tellLink(link: LinkEvent, before: LinkEvent | undefined): Telling {
  if (link.baseLatency !== before?.baseLatency) {
    const latency = link.baseLatency ? `a latency of ${duration(link.baseLatency)}` : "the default latency";
    return news(`The link from ${link.from} to ${link.to} is built with ${latency}.`);
  }
  if (link.down) return detail(`The bursty link from ${link.from} to ${link.to} goes ${link.cut ? "down" : "up"}.`);
  return fault(`The link from ${link.from} to ${link.to} ${describeLink(link)}.`);
}

function describeLink(link: LinkEvent): string {
  const { cut, loss } = link;
  const latency = faultLatencyOf(link);
  if (cut) return "is cut";
  const faults = [latency && `takes ${duration(latency)}`, loss && `loses ${Math.round(loss * 100)}% of messages`];
  return faults.filter(Boolean).join(" and ") || "is mended";
}
