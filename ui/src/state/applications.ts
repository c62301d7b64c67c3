import type { AppliedEvent, EntryEvent, KeysEvent, SkippedEvent } from "../generated/protocol";
import { countWhile } from "./timed";

/** What happened to one member's store, in columns. An event here may be another member's, of the same outcome. */
class Ledger {
  readonly events: (AppliedEvent | KeysEvent)[] = [];
  readonly times: number[] = [];
  readonly waiting: boolean[] = [];
  /** Where each stretch of rising indexes starts. A restart begins a new one. */
  readonly starts: number[] = [];
  /** Each loading of a store, and each skip that came with one, at the load's place in `events`. */
  readonly loads: { at: number; event: KeysEvent | SkippedEvent }[] = [];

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

  add(event: AppliedEvent | KeysEvent | SkippedEvent): void {
    const ledger = this.ledgers.get(event.member) ?? new Ledger();
    if (event.type === "skipped") {
      ledger.loads.push({ at: ledger.events.length - 1, event });
      return;
    }
    if (event.type === "keys") ledger.loads.push({ at: ledger.events.length, event });
    const last = ledger.events.at(-1);
    if (!last) this.ledgers.set(event.member, ledger);
    if (!last || event.index <= last.index) ledger.starts.push(ledger.events.length);
    ledger.events.push((event.type === "applied" && this.twinOf(event)) || event);
    ledger.times.push(event.t);
    ledger.waiting.push(event.type === "applied" && !!event.waiting);
  }

  /** Each time a member applied an entry. A restart can make it do so again. */
  of(member: string, entry: EntryEvent, time: number): AppliedEvent[] {
    return this.placesOf(member, entry, time).map(({ event }) => event);
  }

  /** How the store that a member has at a time came to be past an entry's index, if the trace says. */
  resultOf(
    member: string,
    entry: EntryEvent,
    time: number,
  ): AppliedEvent | "skipped" | "snapshot" | "recovery" | undefined {
    const last = this.placesOf(member, entry, time).at(-1);
    let result: ReturnType<Applications["resultOf"]> = last?.event;
    for (const { at, event } of this.ledgers.get(member)?.loads ?? []) {
      if (at <= (last?.at ?? -1) || event.t < entry.t || event.t > time) continue;
      if (event.type === "skipped") {
        if (event.index === entry.index) result = "skipped";
      } else if (event.index < entry.index) result = undefined;
      else if (event.source === "snapshot" && typeof result !== "object") result = "snapshot";
      else if (event.source === "recovery") result ??= "recovery";
    }
    return result;
  }

  /** The entries that the store which a member has at a time counts as applied, and lacks. */
  skipsOn(member: string, time: number): SkippedEvent[] {
    let skips: SkippedEvent[] = [];
    for (const { event } of this.ledgers.get(member)?.loads ?? []) {
      if (event.t > time) break;
      if (event.type === "skipped") skips = [...skips.filter(({ index }) => index !== event.index), event];
      else skips = event.source === "snapshot" ? [] : skips.filter(({ index }) => index <= event.index);
    }
    return skips;
  }

  /** What a member's store had been through by a time. Their own times and members may be another's. */
  outcomesOn(member: string, time: number): (AppliedEvent | KeysEvent)[] {
    const { events = [], times = [] } = this.ledgers.get(member) ?? {};
    return events.slice(
      0,
      countWhile(times.length, (at) => (times[at] ?? 0) <= time),
    );
  }

  private placesOf(
    member: string,
    { t: made, index, term }: EntryEvent,
    time: number,
  ): { at: number; event: AppliedEvent }[] {
    const ledger = this.ledgers.get(member);
    return (ledger?.starts ?? []).flatMap((_, stretch) => {
      const at = ledger?.find(index, stretch) ?? -1;
      const [event, t = 0] = [ledger?.events[at], ledger?.times[at]];
      if (event?.type !== "applied" || event.term !== term || t < made || t > time) return [];
      return { at, event: { ...event, t, member, waiting: ledger?.waiting[at] || undefined } };
    });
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
