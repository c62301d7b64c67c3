// How the picture and the logs word entries, requests and messages. Each list runs from the fullest to the shortest.
import type { EntryEvent, MessageEvent, RequestEvent } from "../generated/protocol";
import { isTermNotice } from "./tell-messages";

export interface Write {
  key: string;
  value: string;
}

/** A put's label is "put KEY", and its text is the label and then the value. */
export function writeOf({ label, text = "" }: EntryEvent | RequestEvent): Write | undefined {
  if (!label.startsWith("put ") || !text.startsWith(`${label} `)) return undefined;
  // A value that is padded to a size would fill its cell with nothing.
  const value = text.slice(label.length + 1).replace(/ {4,}…?/g, "…");
  return { key: label.slice("put ".length), value };
}

/** Whether an entry is Consul keeping its own house: autopilot's settings, or a node's arrival in the catalog. */
export function isChore({ request, kind, label }: EntryEvent): boolean {
  return !request && (kind === "autopilot settings" || (kind === "registration" && / (alive|info)$/.test(label)));
}

/** A key without its folders. */
export function leafOf(key: string): string {
  return key.replace(/^.*\/(?=[^/*])/, "");
}

function writeWordings({ key, value }: Write): string[] {
  return [`${key} = ${value}`, `${leafOf(key)} = ${value}`, `${leafOf(key)}=${value}`];
}

function labelWordings(label: string): string[] {
  return [label, label.replace(/ \S*\/(?=[^/*])/, " ")];
}

const wordingsOfKinds: Record<string, string[]> = {
  "empty entry": ["new leader", "leader", "★"],
  transaction: ["transaction", "txn"],
  "lease grant": ["new lease", "lease"],
  "lease expiry": ["lease expired", "expired"],
  "lease revocation": ["lease revoked", "revoked"],
};

export function entryWordings(entry: EntryEvent): string[] {
  const write = writeOf(entry);
  return write ? writeWordings(write) : (wordingsOfKinds[entry.kind] ?? labelWordings(entry.label));
}

export function requestWordings(request: RequestEvent): string[] {
  const write = writeOf(request);
  if (write) return writeWordings(write);
  // The session's ID would fill the card.
  const [, verb, key = ""] = /^(acquire|release) (.*)/s.exec(request.label) ?? [];
  if (verb)
    return [request.text?.replace(/, as session \S+$/, "") ?? request.label, request.label, `${verb} ${leafOf(key)}`];
  if (request.label === "txn") return ["transaction", "txn"];
  return [request.text || request.label, ...labelWordings(request.label)];
}

/** What a message says, in its sender's voice. */
export function messageWordings(message: MessageEvent): string[] {
  const { kind, answer, refused } = message;
  // The trace speaks of the refused member as "it", and the sender speaks to it.
  const why = message.why?.replace(/^its /, "your ");
  if (refused) return [...(why ? [`✕ no: ${why}`] : []), kind.endsWith("vote") ? "✕ no vote" : "✕ refused", "✕ no"];
  if (isTermNotice(message)) return [`my term is ${message.term}`, `term ${message.term}`];
  return answer ? answerWordings(message) : questionWordings(message);
}

function questionWordings({ kind, why = "", index = 0, count = 0 }: MessageEvent): string[] {
  const carried = count > 1 ? `entries ${index - count + 1}–${index}` : `entry ${index}`;
  const wordings: Record<MessageEvent["kind"], string[]> = {
    heartbeat: ["heartbeat: I still lead", "heartbeat"],
    append: [`store ${carried}`, carried],
    commit: [`committed up to ${index}`, `commit ${index}`],
    snapshot: [`snapshot up to ${index}`, "snapshot"],
    "pre-vote": ["would you vote for me?", "pre-vote?"],
    vote: ["vote for me?", "vote?"],
    propose: ["a write, for the leader", "a write"],
    read: ["how far is it committed?", "committed?"],
    confirm: ["do I still lead?", "still leader?"],
    transfer: ["take over now", "take over"],
    forward: [`passes on “${why}”`, "passed on"],
    other: ["a message"],
  };
  return wordings[kind];
}

function answerWordings({ kind, index = 0 }: MessageEvent): string[] {
  const wordings: Partial<Record<MessageEvent["kind"], string[]>> = {
    heartbeat: ["✓ I hear you", "✓ here"],
    append: [`✓ stored up to ${index}`, "✓ stored"],
    commit: [`✓ stored up to ${index}`, "✓ stored"],
    "pre-vote": ["✓ I would vote for you", "✓ I would"],
    vote: ["✓ you have my vote", "✓ my vote"],
    read: [`committed up to ${index}`, `up to ${index}`],
    confirm: ["✓ you still lead", "✓ yes"],
  };
  return wordings[kind] ?? ["the answer"];
}
