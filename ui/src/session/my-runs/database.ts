// My runs in IndexedDB. Each function is one transaction, so no other tab can come between its read and its write.
// Opening a database that the browser refuses throws at once. The `async` functions make that a rejection.
import { createStore, del, get, promisifyRequest, values } from "idb-keyval";
import { includes, type RunRecord, readRecord } from "./record";

const runs = createStore("raftarium", "runs");

export interface Change {
  record: RunRecord;
  /** Who made the change. It is also the ID of the copy that is made if another tab has changed the record. */
  writer: string;
  /** False if only the reader's place has moved, which does not bring back a deleted record. */
  edited: boolean;
}

export async function readOne(id: string): Promise<unknown> {
  return get(id, runs);
}

export async function readAll(): Promise<unknown[]> {
  return values(runs);
}

/** Stores a change without overwriting another writer's, and returns the ID of the record that holds it. */
export function write({ record, writer, edited }: Change): Promise<string> {
  return transact(async (store) => {
    const stored = await recordIn(store, record.id);
    if (!stored || includes(record, stored)) {
      // The stored name stands, since it may have been changed after the run was opened.
      if (stored || edited) store.put({ ...record, name: stored?.name ?? record.name }, record.id);
      return record.id;
    }
    if (includes(stored, record)) return record.id;
    const copy = await recordIn(store, writer);
    const name = copy?.name ?? `${stored.name} (copy)`;
    if (!copy || includes(record, copy)) store.put({ ...record, id: writer, name }, writer);
    return writer;
  });
}

export function rename(id: string, name: string): Promise<void> {
  return transact(async (store) => {
    const stored = await recordIn(store, id);
    if (stored) store.put({ ...stored, name }, id);
  });
}

export async function remove(id: string): Promise<void> {
  return del(id, runs);
}

/** Removes a record, unless another writer has changed it since. */
export function removeIfUnchanged(record: RunRecord): Promise<void> {
  return transact(async (store) => {
    const stored = await recordIn(store, record.id);
    if (stored && includes(record, stored)) store.delete(record.id);
  });
}

/** It throws at a record that it cannot read, so a newer release's is never written over. */
async function recordIn(store: IDBObjectStore, id: string): Promise<RunRecord | undefined> {
  const stored: unknown = await promisifyRequest(store.get(id));
  return stored === undefined ? undefined : readRecord(stored);
}

/** Settles when the transaction has committed. A full disk shows only then. */
async function transact<Result>(task: (store: IDBObjectStore) => Promise<Result>): Promise<Result> {
  return runs("readwrite", async (store) => {
    const [result] = await Promise.all([task(store), promisifyRequest(store.transaction)]);
    return result;
  });
}
