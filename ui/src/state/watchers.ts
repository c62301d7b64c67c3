import type { TraceEvent, WatcherEvent } from "../generated/protocol";
import { upTo } from "./timed";

/** Every watch of a run, with each position that it has had. */
export class Watchers {
  private readonly positions = new Map<number, WatcherEvent[]>();

  get isEmpty(): boolean {
    return this.positions.size === 0;
  }

  add(event: TraceEvent): void {
    if (event.type !== "watcher") return;
    const known = this.positions.get(event.id);
    if (known) known.push(event);
    else this.positions.set(event.id, [event]);
  }

  at(time: number): WatcherEvent[] {
    return [...this.positions.values()].flatMap((events) => upTo(events, time, 1)).filter(({ ended }) => !ended);
  }
}
