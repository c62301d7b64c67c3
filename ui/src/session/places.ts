// Where the reader was in each entry of the tab's history, for Back, Forward and a reload. Work is in My runs.
import * as v from "valibot";
import { readSaved, type Saved } from "./saved";
import { keep, recall } from "./storage";

const mostPlaces = 30;

const placeSchema = v.object({
  key: v.string(),
  address: v.string(),
  run: v.optional(v.unknown()),
  row: v.optional(v.number()),
  editing: v.optional(v.boolean()),
});

export interface Place {
  address: string;
  /** A story or a link that the reader has only read, as far as they had got. */
  run?: Saved;
  /** The row of two runs side by side. */
  row?: number;
  /** The editor was open. */
  editing?: boolean;
}

export function keepPlace(key: string, place: Place): void {
  const others = storedPlaces().filter((other) => other.key !== key);
  const latest = { key, ...place };
  if (keep("sessionStorage", "places", [...others, latest].slice(-mostPlaces))) return;
  // Long links can fill the storage. The place that a reload needs matters most.
  keep("sessionStorage", "places", [latest]);
}

/** The place that was kept for an entry, unless the entry's address has changed since. */
export function recallPlace(key: string, address: string): Place | undefined {
  const place = storedPlaces().find((other) => other.key === key && other.address === address);
  try {
    return place && { ...place, run: place.run === undefined ? undefined : readSaved(place.run) };
  } catch {
    return undefined;
  }
}

function storedPlaces(): v.InferOutput<typeof placeSchema>[] {
  return v.parse(v.fallback(v.array(placeSchema), []), recall("sessionStorage", "places"));
}
