import { signal } from "@preact/signals";
import { holdsRealData } from "../real";
import type { Saved } from "../saved";
import type { Change } from "./database";
import * as database from "./database";
import * as journal from "./journal";
import { includes, newId, type RunRecord, readRecord } from "./record";
import { isSameWork } from "./work";

/** Why a run is not in IndexedDB: it holds real data, or the browser's storage is full or refused. */
export type Obstacle = "real" | "full" | "refused";

export interface Unstored extends Change {
  /** It is absent while the first attempt to store the change is under way. */
  obstacle?: Obstacle;
  /** The reader has a file with this work in it. */
  downloaded?: boolean;
}

export interface Listing {
  /** The most recently changed comes first. */
  records: RunRecord[];
  /** How many stored records are damaged or of a newer format. */
  unreadable: number;
  /** The browser would not let the storage be read. */
  refused: boolean;
}

/** The reader's own runs: those in IndexedDB, and those that only this tab holds. */
export class MyRuns {
  /** The latest change of each record, by its ID, until IndexedDB has it. */
  readonly unstored = signal<ReadonlyMap<string, Unstored>>(new Map());
  /** The records with real data that the reader has asked to store. */
  private readonly allowed = new Set<string>();

  /** Whether closing the tab could lose work. */
  get atRisk(): boolean {
    return [...this.unstored.value.values()].some(({ obstacle, downloaded }) => obstacle && !downloaded);
  }

  /** Returns the ID under which the change is kept. That is a copy's if another tab has changed the record. */
  async save(change: Change): Promise<string> {
    const { id } = change.record;
    const earlier = this.unstored.peek().get(id);
    const withheld = holdsRealData(change.record.run) && !this.allowed.has(id);
    const latest: Unstored = {
      writer: change.writer,
      record: { ...change.record, name: earlier?.record.name ?? change.record.name },
      edited: change.edited || earlier !== undefined,
      downloaded: !change.edited && earlier?.downloaded,
      obstacle: withheld ? "real" : earlier?.obstacle,
    };
    // A move of the reader's place alone is no work to lose, so it is not worth a warning.
    if (latest.edited) this.setUnstored(id, latest);
    return withheld ? id : this.store(latest);
  }

  /** It throws if the storage, or the record in it, cannot be read. */
  async get(id: string): Promise<RunRecord | undefined> {
    await this.recover();
    const unstored = this.unstored.peek().get(id);
    if (unstored?.obstacle) return unstored.record;
    const data = await database.readOne(id);
    return data === undefined ? this.unstored.peek().get(id)?.record : this.readStored(data);
  }

  async list(): Promise<Listing> {
    await this.recover();
    const stored = await database.readAll().catch(() => undefined);
    const records = new Map<string, RunRecord>();
    let unreadable = 0;
    for (const data of stored ?? []) {
      try {
        const record = this.readStored(data);
        records.set(record.id, record);
      } catch {
        unreadable++;
      }
    }
    for (const [id, { record }] of this.unstored.peek())
      records.set(id, { ...record, name: records.get(id)?.name ?? record.name });
    return { records: [...records.values()].sort((a, b) => b.changedAt - a.changedAt), unreadable, refused: !stored };
  }

  /** The record that holds just this work, if there is one. */
  async find(run: Saved): Promise<RunRecord | undefined> {
    return (await this.list()).records.find((record) => isSameWork(record.run, run));
  }

  /** Adds a record that is not open, such as one whose deletion is undone. */
  async add(record: RunRecord): Promise<void> {
    await this.save({ record, writer: newId(), edited: true });
  }

  async rename(id: string, name: string): Promise<void> {
    const unstored = this.unstored.peek().get(id);
    if (unstored) this.setUnstored(id, { ...unstored, record: { ...unstored.record, name } });
    await this.unlessOnlyHere(unstored, database.rename(id, name));
  }

  async remove(id: string): Promise<void> {
    await this.unlessOnlyHere(this.dropUnstored(id), database.remove(id));
    // There may now be room for what did not fit.
    const waiting = [...this.unstored.peek().values()].filter(({ obstacle }) => obstacle === "full");
    await Promise.all(waiting.map((change) => this.store(change)));
  }

  /** Removes a record in which the reader has left no work, unless another tab has added some. */
  async retire(record: RunRecord): Promise<void> {
    this.dropUnstored(record.id);
    // If this fails, the record is only listed for longer than it need be.
    await database.removeIfUnchanged(record).catch(() => undefined);
  }

  /** Stores a run with real data, and its later changes, because the reader has asked for that. */
  async allowRealData(id: string): Promise<void> {
    this.allowed.add(id);
    const unstored = this.unstored.peek().get(id);
    if (unstored) await this.store(unstored);
  }

  noteDownloaded(id: string): void {
    const unstored = this.unstored.peek().get(id);
    if (unstored) this.setUnstored(id, { ...unstored, downloaded: true });
  }

  private async store({ record, writer, edited }: Change): Promise<string> {
    const change = { record, writer, edited };
    const ifStillLatest = (): Unstored | undefined => {
      const latest = this.unstored.peek().get(record.id);
      return latest?.record.run === record.run ? latest : undefined;
    };
    journal.append(change);
    try {
      const id = await database.write(change);
      journal.settle(change);
      if (this.allowed.has(record.id)) this.allowed.add(id);
      if (ifStillLatest()) this.setUnstored(record.id, undefined);
      return id;
    } catch (error) {
      if (!edited) journal.settle(change);
      const latest = ifStillLatest();
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      if (latest) this.setUnstored(record.id, { ...latest, obstacle: isFull ? "full" : "refused" });
      return record.id;
    }
  }

  /** Stores what tabs have left in the journal. */
  private async recover(): Promise<void> {
    for (const change of journal.entries()) {
      const held = this.unstored.peek().get(change.record.id)?.record;
      const isNews = !held || (includes(change.record, held) && !includes(held, change.record));
      if (!isNews) continue;
      this.noteStored(change.record);
      await this.save(change);
    }
  }

  private readStored(data: unknown): RunRecord {
    const record = readRecord(data);
    this.noteStored(record);
    return record;
  }

  /** Real data that is in storage got there by the reader's wish. */
  private noteStored({ id, run }: RunRecord): void {
    if (holdsRealData(run)) this.allowed.add(id);
  }

  /** A run that only this tab holds can be renamed and deleted even if the storage is refused. */
  private async unlessOnlyHere(unstored: Unstored | undefined, inStorage: Promise<void>): Promise<void> {
    await inStorage.catch((error: unknown) => {
      if (!unstored) throw error;
    });
  }

  private dropUnstored(id: string): Unstored | undefined {
    const unstored = this.unstored.peek().get(id);
    this.setUnstored(id, undefined);
    for (const change of journal.entries()) if (change.record.id === id) journal.settle(change);
    return unstored;
  }

  private setUnstored(id: string, change: Unstored | undefined): void {
    const changes = new Map(this.unstored.peek());
    if (change) changes.set(id, change);
    else changes.delete(id);
    this.unstored.value = changes;
  }
}
