import { Comparison } from "./comparison";
import { isLink } from "./link";
import { Keeper, type Source } from "./my-runs/keeper";
import type { MyRuns } from "./my-runs/my-runs";
import type { Place } from "./places";
import { holdsRealData } from "./real";
import { RunWorkspace } from "./workspace";

/** One thing's time on show, which is one entry of the tab's history. */
export class Visit {
  /** One for a run, two for runs side by side, and none for real clusters or a live run. */
  readonly keepers: Keeper[];

  constructor(
    /** The history's entry holds this key. */
    readonly key: string,
    /** It is undefined for real clusters, and for their logs. */
    readonly shown: RunWorkspace | Comparison | undefined,
    private readonly source: Source,
    myRuns: MyRuns,
  ) {
    if (shown instanceof Comparison)
      this.keepers = shown.sides.map((side) => new Keeper(side, myRuns, { home: side.reading.story.name }));
    else this.keepers = shown && !shown.live ? [new Keeper(shown, myRuns, source)] : [];
  }

  /** The fragment that opens what is on show. */
  get address(): string {
    const keeper = this.shown instanceof RunWorkspace ? this.keepers[0] : undefined;
    return keeper?.address ?? this.source.home ?? "";
  }

  /** The fragment that opens what is on show without the reader's work, if one does. */
  get home(): string | undefined {
    return this.source.home ?? this.source.record?.home;
  }

  /** The ID of the record of My runs that holds the work on show, if there is any. */
  get recordId(): string | undefined {
    return this.keepers.map(({ id }) => id.value).find((id) => id !== undefined);
  }

  get place(): Place {
    const { shown, address } = this;
    if (shown instanceof Comparison) return { address, row: shown.current.value };
    // The address of a live run or of an inspection holds its token.
    if (!shown || shown.live) return { address: "" };
    // A record holds its own place, and an untouched playground is better started afresh than replayed.
    const isPlayground = !shown?.reading && !isLink(address);
    const run = this.recordId || isPlayground ? undefined : shown?.save();
    // A link's address holds the run's data too, so neither is stored if that data is real.
    return run && holdsRealData(run) ? { address: "" } : { address, run };
  }

  save(): void {
    for (const keeper of this.keepers) keeper.save();
  }

  /** Stops keeping the run whose record has been deleted. */
  abandon(id: string): void {
    for (const keeper of this.keepers) if (keeper.id.value === id) keeper.abandon();
  }

  /** After this, nothing that happens to what was on show is kept. */
  end(): void {
    this.save();
    for (const keeper of this.keepers) keeper.stop();
  }
}
