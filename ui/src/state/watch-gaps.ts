import type { RequestEvent, WatcherEvent } from "../generated/protocol";
import type { Telling } from "./moments";

/** Points out a client that goes on after a compaction without reading again, which no check counts as a fault. */
export class WatchGaps {
  /** For each span whose watch a compaction has ended, the first revision that it lacked. */
  private readonly lacking = new Map<string, number>();

  /** A read may be the list that fills the gap. A program can send it on any of its connections. */
  note({ kind }: RequestEvent): void {
    if (kind === "read" && this.lacking.size > 0) this.lacking.clear();
  }

  /** Adds what a watch has lost, if anything, to what is told of it. */
  extend(telling: Telling, event: WatcherEvent, before: WatcherEvent | undefined): Telling {
    const loss = this.lossOf(event, before);
    return telling && loss ? { ...telling, text: `${telling.text} ${loss}` } : telling;
  }

  private lossOf({ span, next, compacted }: WatcherEvent, before: WatcherEvent | undefined): string | undefined {
    if (before && compacted) {
      this.lacking.set(span, before.next);
      return `It still needed revision ${before.next}.`;
    }
    const first = this.lacking.get(span);
    if (before || first === undefined) return undefined;
    this.lacking.delete(span);
    if (next <= first) return undefined;
    const skipped = next === first + 1 ? `revision ${first}` : `revisions ${first} to ${next - 1}`;
    return `It begins at revision ${next} with no new read, so it misses ${skipped}.`;
  }
}
