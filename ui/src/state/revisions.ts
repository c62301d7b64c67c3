import type { Key, KeysEvent, TraceEvent } from "../generated/protocol";
import type { Applications } from "./applications";

/** What one member has been seen to write under one key. */
export interface KeyPast {
  /** Oldest first. Compacted ones are still here. */
  versions: Key[];
  /** By revision, the entry with which the member itself wrote a version. */
  writers: Map<number, { index: number; term: number }>;
  /** The revisions that came with a whole store, of which the trace tells only the outcome. */
  unseen: { after: number; upTo: number; source: KeysEvent["source"] }[];
}

/** The writes of each member, from which any key's history can be read. */
export class Revisions {
  /** By member, each key's first deletion, in time order. */
  private readonly deletions = new Map<string, Map<string, number>>();

  constructor(private readonly applications: Applications) {}

  add(event: TraceEvent): void {
    if (event.type !== "applied") return;
    for (const { key, deleted } of event.changes ?? []) {
      if (!deleted) continue;
      const times = this.deletions.get(event.member) ?? new Map<string, number>();
      this.deletions.set(event.member, times.set(key, times.get(key) ?? event.t));
    }
  }

  /** The keys that a member has ever deleted by a time. It may hold some of them again. */
  deletedBy(member: string, time: number): string[] {
    return [...(this.deletions.get(member) ?? [])].filter(([, t]) => t <= time).map(([key]) => key);
  }

  pastOf(member: string, key: string, time: number): KeyPast {
    let past: KeyPast = { versions: [], writers: new Map(), unseen: [] };
    let revision = 0;
    for (const event of this.applications.outcomesOn(member, time)) {
      if (event.type === "keys") past = reloaded(past, revision, event, key);
      else {
        for (const change of event.changes ?? []) {
          if (change.key !== key) continue;
          past.versions.push(change);
          past.writers.set(change.revision, event);
        }
      }
      revision = event.store.revision;
    }
    return past;
  }
}

/** A restart or a restore can take a store back, and a snapshot takes it forward. */
function reloaded(past: KeyPast, before: number, { store, keys, source }: KeysEvent, key: string): KeyPast {
  const held = keys?.find((candidate) => candidate.key === key);
  const versions = past.versions.filter(({ revision }) => revision < (held?.revision ?? store.revision + 1));
  const unseen = [...past.unseen, { after: before, upTo: store.revision, source }]
    .map((range) => ({ ...range, upTo: Math.min(range.upTo, store.revision) }))
    .filter(({ after, upTo: last }) => after < last);
  const writers = new Map([...past.writers].filter(([revision]) => revision <= store.revision));
  return { versions: held ? [...versions, held] : versions, writers, unseen };
}

/** Compaction spares the version that was current at its revision, unless that is an older deletion. */
export function isCompacted({ versions }: KeyPast, version: Key, compacted: number): boolean {
  if (version.revision >= compacted) return false;
  return version.deleted || versions.some(({ revision }) => revision > version.revision && revision <= compacted);
}
