import type { TraceEvent, WatcherEvent } from "../generated/protocol";
import { listIn, upTo } from "./timed";

/** How many responses a stream's channel holds, as in etcd. */
export const channelSize = 128;

/** A watcher's latest event, with what its earlier ones said. */
export interface Watch extends WatcherEvent {
  /** The first revision that it asked for. */
  began: number;
  /** The revisions of the last change and the last progress notice that it was given. */
  lastChange?: number;
  lastNotice?: number;
}

/** Every watch of a run, with each position that it has had. */
export class Watchers {
  private readonly positions = new Map<number, Watch[]>();

  get isEmpty(): boolean {
    return this.positions.size === 0;
  }

  add(event: TraceEvent): void {
    if (event.type !== "watcher") return;
    const known = listIn(this.positions, event.id);
    const before = known.at(-1);
    known.push({
      ...event,
      began: before?.began ?? event.next,
      lastChange: event.told?.at(-1) ?? before?.lastChange,
      lastNotice: event.progress ?? before?.lastNotice,
    });
  }

  at(time: number): Watch[] {
    const watches = [...this.positions.values()].flatMap((each) => upTo(each, time, 1)).filter(({ ended }) => !ended);
    // The watchers of a stream share its channel, so the newest report of it holds for them all.
    const queues = new Map(watches.toSorted((a, b) => a.t - b.t).map(({ stream, queued }) => [stream, queued]));
    return watches.map((watch) => ({ ...watch, queued: queues.get(watch.stream) }));
  }
}
