import type { FindingEvent } from "../../generated/protocol";
import type { Selection } from "../../session/app";
import type { Scene } from "../../session/player";
import { countUpTo, type EntryId } from "../../state/history";

/** The entry that a finding is about, if it is about one. */
export function entryOf({ history, time }: Scene, { cluster, index }: FindingEvent): EntryId | undefined {
  return history.entries.findLast((entry) => entry.t <= time && entry.cluster === cluster && entry.index === index);
}

/** The entry to show: the one the user chose, else one that is still broken, else the newest. */
export function focusedEntry(scene: Scene, selection: Selection | undefined): EntryId | undefined {
  const { history, time } = scene;
  if (selection && "entry" in selection && (history.entry(selection.entry)?.t ?? time + 1) <= time) {
    return selection.entry;
  }
  const broken = history.findingsAt(time).findLast(({ repaired, index }) => !repaired && index);
  return (broken && entryOf(scene, broken)) ?? history.entries[countUpTo(history.entries, time) - 1];
}
