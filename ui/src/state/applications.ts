import type { AppliedEvent, EntryEvent, KeysEvent } from "../generated/protocol";
import { countWhile } from "./timed";

/** What happened to one member's store, in columns. An event here may be another member's, of the same outcome. */
class Ledger {
  readonly events: (AppliedEvent | KeysEvent)[] = [];
  readonly times: number[] = [];
  readonly waiting: boolean[] = [];
  /** Where each stretch of rising indexes starts. A restart begins a new one. */
  readonly starts: number[] = [];

  /** Where an index was applied within a stretch. */
  find(index: number, stretch: number): number | undefined {
    const { events, starts } = this;
    const [from, to] = [starts[stretch] ?? 0, starts[stretch + 1] ?? events.length];
    const last = events[to - 1]?.index ?? 0;
    if (last < index) return undefined;
    const at =
      last === index ? to - 1 : from + countWhile(to - from, (offset) => (events[from + offset]?.index ?? 0) < index);
    return events[at]?.index === index ? at : undefined;
  }
}

/** Each time that a member applied an entry or loaded a store. Members that agree share one record. */
export class Applications {
  private readonly ledgers = new Map<string, Ledger>();

  add(event: AppliedEvent | KeysEvent): void {
    const ledger = this.ledgers.get(event.member) ?? new Ledger();
    const last = ledger.events.at(-1);
    if (!last) this.ledgers.set(event.member, ledger);
    if (!last || event.index <= last.index) ledger.starts.push(ledger.events.length);
    ledger.events.push((event.type === "applied" && this.twinOf(event)) || event);
    ledger.times.push(event.t);
    ledger.waiting.push(event.type === "applied" && !!event.waiting);
  }

  /** Each time a member applied an entry. A restart can make it do so again. */
  of(member: string, { t: made, index, term }: EntryEvent, time: number): AppliedEvent[] {
    const ledger = this.ledgers.get(member);
    return (ledger?.starts ?? []).flatMap((_, stretch) => {
      const at = ledger?.find(index, stretch) ?? -1;
      const [event, t = 0] = [ledger?.events[at], ledger?.times[at]];
      if (event?.type !== "applied" || event.term !== term || t < made || t > time) return [];
      return { ...event, t, member, waiting: ledger?.waiting[at] || undefined };
    });
  }

  /** What a member's store had been through by a time. Their own times and members may be another's. */
  outcomesOn(member: string, time: number): (AppliedEvent | KeysEvent)[] {
    const { events = [], times = [] } = this.ledgers.get(member) ?? {};
    return events.slice(
      0,
      countWhile(times.length, (at) => (times[at] ?? 0) <= time),
    );
  }

  private twinOf(event: AppliedEvent): AppliedEvent | undefined {
    for (const ledger of this.ledgers.values()) {
      const at = ledger.find(event.index, ledger.starts.length - 1);
      const other = at === undefined ? undefined : ledger.events[at];
      if (other?.type === "applied" && isSameOutcome(event, other)) return other;
    }
    return undefined;
  }
}

function isSameOutcome(a: AppliedEvent, b: AppliedEvent): boolean {
  return (
    a.term === b.term &&
    a.error === b.error &&
    isEqual(a.store, b.store) &&
    isEqual(a.changes, b.changes) &&
    isEqual(a.outcomes, b.outcomes)
  );
}

/** Whether two values from the trace have the same content. */
function isEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => isEqual(item, b[at]));
  const [mine, theirs] = [a as Record<string, unknown>, b as Record<string, unknown>];
  for (const field in mine) if (!isEqual(mine[field], theirs[field])) return false;
  for (const field in theirs) if (!(field in mine)) return false;
  return true;
}
