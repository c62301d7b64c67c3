import type { EntryEvent, MessageEvent } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import type { Subject } from "../../state/moments";
import { isChore } from "../../state/plain-words";
import type { Replica } from "../../state/replication";
import { upTo } from "../../state/timed";
import { termAt } from "../../state/world";

const mostChoresPassed = 100;

/** The replica to show: the one the user chose, else a broken one, else the one that worked last. */
export function focusedReplica({ history, time }: Scene, selection: Subject | undefined): Replica | undefined {
  if (selection && !("route" in selection)) return undefined;
  const replicas = history.replication.replicasAt(time);
  const findings = history.findingsAt(time).filter(({ replica }) => replica);
  const route = selection?.route ?? (findings.findLast(({ repaired }) => !repaired) ?? findings.at(-1))?.replica;
  const lastPass = ({ passes }: Replica): number => passes.at(-1)?.start.t ?? 0;
  return (
    replicas.find((replica) => replica.route === route) ?? replicas.toSorted((a, b) => lastPass(b) - lastPass(a))[0]
  );
}

function memberOf({ history }: Scene, selection: Subject | undefined): string | undefined {
  if (!selection) return undefined;
  if ("member" in selection) return selection.member;
  if ("message" in selection) return selection.message.from;
  return "request" in selection ? history.exchange(selection.request)?.request.member : undefined;
}

/** The last of the entries that a message carries or speaks of. */
function entryOfMessage({ history }: Scene, message: MessageEvent): EntryEvent | undefined {
  const span = history.traffic.hopOf(message)?.span;
  return (
    span && history.entry({ cluster: span.cluster, index: span.to, term: termAt(span.log, span.to) ?? 0 }, message.t)
  );
}

/** The entry that the user chose, by itself or by its request or message. It may lie after the cursor. */
export function chosenEntry(scene: Scene, selection: Subject | undefined): EntryEvent | undefined {
  if (!selection) return undefined;
  if ("entry" in selection) return scene.history.nearestEntry(selection.entry, scene.time);
  if ("message" in selection) return entryOfMessage(scene, selection.message);
  return "request" in selection ? scene.history.exchange(selection.request)?.entry : undefined;
}

export function focusedCluster(scene: Scene, selection: Subject | undefined): string | undefined {
  return (
    focusedReplica(scene, selection)?.destination ??
    focusedEntry(scene, selection)?.cluster ??
    scene.world.clusterOf(memberOf(scene, selection) ?? "") ??
    scene.world.clusters[0]?.name
  );
}

/** The entry to show: the one the user chose, else one that is still broken, else the newest. */
export function focusedEntry(scene: Scene, selection: Subject | undefined): EntryEvent | undefined {
  const { history, time } = scene;
  const chosen = chosenEntry(scene, selection);
  if (chosen || memberOf(scene, selection) || focusedReplica(scene, selection)) return chosen;
  const broken = history.findingsAt(time).findLast(({ repaired, index }) => !repaired && index);
  return (broken && history.entryOf(broken, time)) ?? latestEntry(scene);
}

/** The newest entry. A chore does not take the eye from a client's. */
export function latestEntry({ history, time }: Scene): EntryEvent | undefined {
  const recent = upTo(history.entries, time, mostChoresPassed);
  return recent.findLast((entry) => !isChore(entry)) ?? recent.at(-1);
}
