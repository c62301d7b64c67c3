import type { EntryEvent, LogEvent, MessageEvent } from "../generated/protocol";
import { termAt, type World } from "./world";

/** Some entries of one log as it stood. It says which writes an event concerns, without listing them. */
export interface Span {
  cluster: string;
  log: LogEvent;
  from: number;
  to: number;
}

export function covers(span: Span | undefined, { cluster, index, term }: EntryEvent): boolean {
  return span?.cluster === cluster && span.from <= index && index <= span.to && termAt(span.log, index) === term;
}

/** The entries that a message carries, acknowledges, or is the first to call committed. */
export function spanOfMessage(message: MessageEvent, world: World): Span | undefined {
  const { kind, answer, refused, index: to = 0, count = 0 } = message;
  const [sender, receiver] = [world.members.get(message.from), world.members.get(message.to)];
  if (!sender?.log || refused) return undefined;
  const { log, process } = sender;
  const after = (known: number): Span => ({ cluster: process.cluster, log, from: Math.min(known + 1, to), to });
  if (kind === "append" && !answer) return after(to - count);
  if (kind === "append") return after(Math.max(receiver?.progress?.get(sender.name)?.match ?? 0, log.applied));
  return kind === "commit" && !answer ? after(receiver?.log?.commit ?? to) : undefined;
}
