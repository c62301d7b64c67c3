// A write-ahead journal in localStorage. A tab that closes may drop its IndexedDB transactions, but a write to
// localStorage is done at once. Each writer has one entry, from a change until IndexedDB has committed it.
import * as v from "valibot";
import { forget, keep, keysUnder, recall } from "../storage";
import type { Change } from "./database";
import { includes, readRecord } from "./record";

const prefix = "journal.";
const entry = v.object({ record: v.unknown(), writer: v.string(), edited: v.boolean() });

export function append(change: Change): void {
  keep("localStorage", prefix + change.writer, change);
}

/** Removes a writer's entry, unless the writer has since put a later change there. */
export function settle({ writer, record }: Change): void {
  const latest = read(prefix + writer);
  if (latest && includes(record, latest.record)) forget("localStorage", prefix + writer);
}

/** The entries of every tab, open or closed. */
export function entries(): Change[] {
  return keysUnder("localStorage", prefix).flatMap((key) => read(key) ?? []);
}

function read(key: string): Change | undefined {
  try {
    const change = v.parse(entry, recall("localStorage", key));
    return { ...change, record: readRecord(change.record) };
  } catch {
    // The entry is left for the release that can read it.
    return undefined;
  }
}
