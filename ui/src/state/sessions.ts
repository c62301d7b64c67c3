import type { EntryEvent, LockDelayEvent, SessionEvent, TraceEvent } from "../generated/protocol";
import { countUpTo, listIn, upTo } from "./timed";
import type { World } from "./world";

/** A server's note of a lock delay, or with no note, the moment at which it forgot them all. */
interface Noting {
  t: number;
  note?: LockDelayEvent;
}

type Finder = (cluster: string, index: number, term: number) => EntryEvent | undefined;

export function endOfDelay({ t, delay }: LockDelayEvent): number {
  return t + delay;
}

/** Every session of Consul's in a run, and each server's notes of lock delays. */
export class Sessions {
  /** By ID, in the order of their creation. */
  private readonly news = new Map<string, SessionEvent[]>();
  /** By server. */
  private readonly notings = new Map<string, Noting[]>();
  private longestDelay = 0;

  constructor(
    private readonly world: World,
    private readonly find: Finder,
  ) {}

  get isEmpty(): boolean {
    return this.news.size === 0;
  }

  add(event: TraceEvent): void {
    if (event.type === "session") {
      listIn(this.news, event.id).push(event);
    } else if (event.type === "lockDelay") {
      listIn(this.notings, event.member).push({ t: event.t, note: event });
      this.longestDelay = Math.max(this.longestDelay, event.delay);
    } else if (this.notings.size > 0 && "member" in event && this.endsNotes(event)) {
      this.notings.get(event.member)?.push({ t: event.t });
    }
  }

  /** The last news of a session by a time. */
  latest(id: string | undefined, time: number): SessionEvent | undefined {
    return upTo(this.news.get(id ?? "") ?? [], time, 1)[0];
  }

  /** The last news of each session that had been created by a time, even if it has ended. */
  at(time: number): SessionEvent[] {
    return [...this.news.values()].flatMap((events) => upTo(events, time, 1));
  }

  /** One leader's last news of a session since its election. An old leader that is cut off may report it too. */
  latestFrom(leader: string, id: string, elected: number, time: number): SessionEvent | undefined {
    const events = this.news.get(id) ?? [];
    for (let at = countUpTo(events, time) - 1; (events[at]?.t ?? -1) >= elected; at--) {
      if (events[at]?.member === leader) return events[at];
    }
    return undefined;
  }

  /** A server's notes that are in force at a time, by key. */
  delaysOn(member: string, time: number): Map<string, LockDelayEvent> {
    const notings = this.notings.get(member) ?? [];
    const notes = new Map<string, LockDelayEvent>();
    for (let at = countUpTo(notings, time) - 1; at >= 0; at--) {
      const note = notings[at]?.note;
      if (!note || note.t + this.longestDelay <= time) break;
      if (!notes.has(note.key)) notes.set(note.key, note);
    }
    return new Map([...notes].filter(([, note]) => endOfDelay(note) > time));
  }

  /** The notes are in a server's memory, and belong to its store. */
  private endsNotes(event: TraceEvent): boolean {
    if (event.type === "member") return event.status === "stopped" || event.status === "crashed";
    if (event.type !== "applied") return event.type === "keys";
    const cluster = this.world.members.get(event.member)?.process.cluster ?? "";
    return this.find(cluster, event.index, event.term)?.kind === "snapshot restore";
  }
}
