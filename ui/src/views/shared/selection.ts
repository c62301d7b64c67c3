import type { FindingEvent } from "../../generated/protocol";
import type { Scene } from "../../session/player";
import type { Selection } from "../../session/selection";
import type { EntryId } from "../../state/history";
import type { Replica } from "../../state/replication";
import { countUpTo } from "../../state/timed";

/** The entry that a finding is about, if it is about one. */
export function entryOf({ history, time }: Scene, { cluster, index }: FindingEvent): EntryId | undefined {
  return history.entries.findLast((entry) => entry.t <= time && entry.cluster === cluster && entry.index === index);
}

/** The replica to show: the one the user chose, else a broken one, else the one that worked last. */
export function focusedReplica({ history, time }: Scene, selection: Selection | undefined): Replica | undefined {
  if (selection && !("route" in selection)) return undefined;
  const replicas = history.replication.replicasAt(time);
  const findings = history.findingsAt(time).filter(({ replica }) => replica);
  const route = selection?.route ?? (findings.findLast(({ repaired }) => !repaired) ?? findings.at(-1))?.replica;
  const lastPass = ({ passes }: Replica): number => passes.at(-1)?.start.t ?? 0;
  return (
    replicas.find((replica) => replica.route === route) ?? replicas.toSorted((a, b) => lastPass(b) - lastPass(a))[0]
  );
}

export function focusedCluster(scene: Scene, selection: Selection | undefined): string | undefined {
  if (selection && "member" in selection) return scene.world.members.get(selection.member)?.process.cluster;
  return (
    focusedReplica(scene, selection)?.destination ??
    focusedEntry(scene, selection)?.cluster ??
    scene.world.clusters[0]?.name
  );
}

/** The entry to show: the one the user chose, else one that is still broken, else the newest. */
export function focusedEntry(scene: Scene, selection: Selection | undefined): EntryId | undefined {
  const { history, time } = scene;
  if ((selection && "member" in selection) || focusedReplica(scene, selection)) return undefined;
  if (selection && "entry" in selection && history.entry(selection.entry, time)) {
    return selection.entry;
  }
  const broken = history.findingsAt(time).findLast(({ repaired, index }) => !repaired && index);
  return (broken && entryOf(scene, broken)) ?? history.entries[countUpTo(history.entries, time) - 1];
}
