// The stored form of one of the reader's runs. Every release must open format 1.
import * as v from "valibot";
import { readSaved, refuseNewer, type Saved, savedFormat } from "../saved";

const addressPrefix = "my=";

const envelope = v.object({
  format: v.literal(savedFormat),
  id: v.string(),
  name: v.string(),
  /** When the reader last changed it, in milliseconds since 1970. */
  changedAt: v.number(),
  /** A version vector: how many changes each writer has made. Each opening of a run is a writer of its own. */
  version: v.record(v.string(), v.number()),
  /** The address of the story or playground that the run would be without the reader's work. */
  home: v.optional(v.string()),
  run: v.unknown(),
});

export type RunRecord = v.InferOutput<typeof envelope> & { run: Saved };

/** Checks what came from storage. It throws the reason that it is no use. */
export function readRecord(data: unknown): RunRecord {
  if (v.is(v.object({ format: v.number() }), data)) refuseNewer(data.format);
  const { success, output } = v.safeParse(envelope, data);
  if (!success) throw new Error("it is damaged");
  return { ...output, run: readSaved(output.run) };
}

/** A record that no writer has changed yet. */
export function newRecord(run: Saved, name = defaultName(run)): RunRecord {
  return { format: savedFormat, id: newId(), name, changedAt: Date.now(), version: {}, run };
}

export function newId(): string {
  // crypto.randomUUID is missing from a page that is served over plain HTTP.
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function addressOf(id: string): string {
  return addressPrefix + id;
}

/** The ID that a fragment names, if it is the address of a record. */
export function idIn(fragment: string): string | undefined {
  return fragment.startsWith(addressPrefix) ? fragment.slice(addressPrefix.length) : undefined;
}

/** Whether the first record has every change that the second has, so that it may replace the second. */
export function includes(first: RunRecord, second: RunRecord): boolean {
  return Object.entries(second.version).every(([writer, changes]) => changes <= (first.version[writer] ?? 0));
}

export function defaultName({ story, real }: Saved): string {
  if (!story) return real ? "Clone of a real cluster" : "Playground";
  const title = /\.(md|markdown)$/i.test(story.path) ? /^# (.+)/m.exec(story.source)?.[1] : undefined;
  return title?.replaceAll("`", "").trim() || story.path;
}
