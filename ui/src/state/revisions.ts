import type { AppliedEvent, Key, KeysEvent, TraceEvent } from "../generated/protocol";
import { upTo } from "./timed";

/** What one member has been seen to write under one key. */
export interface KeyPast {
  /** Oldest first. Compacted ones are still here. */
  versions: Key[];
  /** The revisions that it got in a snapshot, of which the trace tells only the outcome. */
  unseen: { after: number; upTo: number }[];
}

/** The writes of each member, from which any key's history can be read. */
export class Revisions {
  private readonly writes = new Map<string, (AppliedEvent | KeysEvent)[]>();
  /** By member, each key's first deletion, in time order. */
  private readonly deletions = new Map<string, Map<string, number>>();

  add(event: TraceEvent): void {
    if (event.type !== "keys" && (event.type !== "applied" || !event.changes)) return;
    const known = this.writes.get(event.member);
    if (known) known.push(event);
    else this.writes.set(event.member, [event]);
    for (const { key, deleted } of event.type === "applied" ? (event.changes ?? []) : []) {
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
    let past: KeyPast = { versions: [], unseen: [] };
    let revision = 0;
    for (const event of upTo(this.writes.get(member) ?? [], time)) {
      if (event.type === "keys") past = reloaded(past, revision, event, key);
      else past.versions.push(...(event.changes?.filter((change) => change.key === key) ?? []));
      revision = event.store.revision;
    }
    return past;
  }
}

/** A restart or a restore can take a store back, and a snapshot takes it forward. */
function reloaded(past: KeyPast, before: number, { store, keys }: KeysEvent, key: string): KeyPast {
  const held = keys?.find((candidate) => candidate.key === key);
  const versions = past.versions.filter(({ revision }) => revision < (held?.revision ?? store.revision + 1));
  const unseen = [...past.unseen, { after: before, upTo: store.revision }]
    .map(({ after, upTo: last }) => ({ after, upTo: Math.min(last, store.revision) }))
    .filter(({ after, upTo: last }) => after < last);
  return { versions: held ? [...versions, held] : versions, unseen };
}

/** Compaction spares the version that was current at its revision, unless that is an older deletion. */
export function isCompacted({ versions }: KeyPast, version: Key, compacted: number): boolean {
  if (version.revision >= compacted) return false;
  return version.deleted || versions.some(({ revision }) => revision > version.revision && revision <= compacted);
}
