import type { GateEvent, MessageEvent } from "../../generated/protocol";
import type { EntryId } from "../../state/moments";
import { termAt, type World } from "../../state/world";

/** The name that `--type` takes. */
export function typeOf({ kind, answer }: MessageEvent): string {
  return answer ? `${kind}-answer` : kind;
}

export function sentAt({ t }: MessageEvent): number {
  return Math.floor(t);
}

/** Seconds, to the microsecond. */
export function exactTime(microseconds: number): string {
  return (Math.floor(microseconds) / 1_000_000).toFixed(6);
}

/** The arguments with which `sim hold`, `drop` and `release` pick this message and no other. */
export function addressOf(message: MessageEvent): string {
  const { from, to, index } = message;
  return `${from} ${to} --type ${typeOf(message)}${index ? ` --index ${index}` : ""} --sent ${exactTime(message.t)}`;
}

export function gateOf(world: World, { from, to }: MessageEvent): GateEvent | undefined {
  return world.gates.get(`${from} ${to}`);
}

/** The oldest few messages that wait at a gate. */
export function heldAt(gate: GateEvent | undefined): MessageEvent[] {
  return gate?.first?.map(({ sent, message }) => ({ ...message, type: "message", t: sent })) ?? [];
}

/** The gates on the way from one end of a link to the other. An end may be a cluster or a site. */
export function gatesBetween(world: World, from: string, to: string): GateEvent[] {
  return world.membersAt(from).flatMap((a) => world.membersAt(to).flatMap((b) => world.gates.get(`${a} ${b}`) ?? []));
}

/** The entries that an append carries. */
export function entriesIn(world: World, { from, index = 0, count = 0, terms }: MessageEvent): EntryId[] {
  const cluster = world.members.get(from)?.process.cluster ?? "";
  return Array.from({ length: terms ? count : 0 }, (_, place) => {
    const at = index - count + 1 + place;
    return { cluster, index: at, term: terms?.findLast((run) => run.from <= at)?.term ?? 0 };
  });
}

/** Whether a message carries an entry, or is the news that a follower has it. */
export function concerns(world: World, message: MessageEvent, entry: EntryId): boolean {
  const { from, to, kind, answer, refused, index = 0, terms } = message;
  const sender = world.members.get(from);
  if (sender?.process.cluster !== entry.cluster || kind !== "append" || refused || index < entry.index) return false;
  if (!answer) return terms?.findLast((run) => run.from <= entry.index)?.term === entry.term;
  const known = world.members.get(to)?.progress?.get(from)?.match ?? 0;
  return termAt(sender.log, entry.index) === entry.term && (index === entry.index || known < entry.index);
}
