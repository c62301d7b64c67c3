import { computed, effect, signal } from "@preact/signals";
import { countBusy } from "../../sources/source";
import { isLink } from "../link";
import type { Saved } from "../saved";
import type { RunWorkspace } from "../workspace";
import type { MyRuns } from "./my-runs";
import { addressOf, newId, newRecord, type RunRecord } from "./record";
import { isChanged, ownInputs, workOf } from "./work";

/** Where a workspace came from. One with neither a home nor a record is the reader's own, and is kept at once. */
export interface Source {
  /** The address of the story, playground or link that it opened as. */
  home?: string;
  /** The record of My runs that it was opened from. */
  record?: RunRecord;
  /** What a new record is to be called. */
  name?: string;
}

/** Keeps a workspace in My runs as it changes, from the moment that it holds any work of the reader's. */
export class Keeper {
  /** The ID of the workspace's record, while it has one. */
  readonly id = signal<string | undefined>(undefined);
  private record?: RunRecord;
  private writer = newId();
  private readonly home?: string;
  /** The work that came in a link. It is the sender's, so it alone is no reason to keep the run. */
  private readonly sharedWork?: string;
  /** The number of inputs that the record must not fall below. */
  private leastInputs: number;
  private stopped = false;
  private readonly stopWatching: () => void;

  constructor(
    private readonly workspace: RunWorkspace,
    private readonly myRuns: MyRuns,
    private readonly source: Source,
  ) {
    const { record, home = record?.home } = source;
    this.home = home;
    if (home && isLink(home)) this.sharedWork = workOf(workspace.save());
    this.leastInputs = record ? countGiven(record.run) + countPending(record.run) : 0;
    this.adopt(record);
    this.save();
    this.stopWatching = watch(workspace, () => this.save());
  }

  /** The fragment that opens the workspace as it now is. */
  get address(): string {
    return this.id.value === undefined ? (this.home ?? "") : addressOf(this.id.value);
  }

  save(): void {
    if (this.stopped) return;
    const run = this.workspace.save();
    // An engine that stops can cost a run its later inputs. The record keeps them, and the rest goes on in a new one.
    if (countGiven(run) + countPending(run) < this.leastInputs) {
      this.record = undefined;
      this.leastInputs = 0;
    }
    this.leastInputs = Math.max(this.leastInputs, countGiven(run));
    if (this.holdsWork(run)) this.write(run);
    else {
      if (this.record) void this.myRuns.retire(this.record);
      this.adopt(undefined);
    }
  }

  stop(): void {
    this.stopped = true;
    this.stopWatching();
  }

  /** Leaves the workspace as it is, once its record has been deleted. */
  abandon(): void {
    this.stop();
    this.adopt(undefined);
  }

  private holdsWork(run: Saved): boolean {
    if (this.sharedWork !== undefined) return workOf(run) !== this.sharedWork;
    return this.home === undefined || isChanged(run);
  }

  private write(run: Saved): void {
    const { writer } = this;
    const edited = !this.record || workOf(run) !== workOf(this.record.run);
    const home = this.sharedWork === undefined ? this.home : undefined;
    const record = { ...(this.record ?? newRecord(run, this.source.name)), home, run };
    if (edited) {
      record.changedAt = timeOfChange();
      record.version = { ...record.version, [writer]: (record.version[writer] ?? 0) + 1 };
    }
    const saving = this.myRuns.save({ record, writer, edited });
    this.adopt(record);
    void saving.then((id) => {
      if (id === record.id || this.record?.id !== record.id) return;
      // Another tab has changed the record, so this workspace goes on in the copy, which has taken the writer's ID.
      this.writer = newId();
      this.adopt({ ...this.record, id });
    });
  }

  private adopt(record: RunRecord | undefined): void {
    this.record = record;
    this.id.value = record?.id;
  }
}

let latestChange = 0;

/** One action can change the run that is left and the next in one millisecond, and My runs lists them in order. */
function timeOfChange(): number {
  latestChange = Math.max(Date.now(), latestChange + 1);
  return latestChange;
}

/** Calls back after each change of the reader's work or place. The clock alone moves too often to count as one. */
function watch(workspace: RunWorkspace, onChange: () => void): () => void {
  const { player, reading, drill } = workspace;
  const busy = computed(() => countBusy(player.terminal.value));
  const solved = computed(() => drill?.solved);
  const work = [player.inputs, player.simulation.pendingInput, workspace.drafts];
  const place = [
    player.simulation.branches.current,
    player.playing,
    busy,
    solved,
    reading?.current,
    reading?.answers,
    drill?.helpShown,
  ];
  let due = false;
  return effect(() => {
    for (const watched of [...work, ...place]) void watched?.value;
    if (due) return;
    due = true;
    queueMicrotask(() => {
      due = false;
      onChange();
    });
  });
}

function countGiven(run: Saved): number {
  return ownInputs(run).flat().length;
}

function countPending(run: Saved): number {
  return run.pending?.length ?? 0;
}
