import type { FindingEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";

/** When a check first broke on the branch on show, wherever the cursor is. */
export function firstViolation(player: Player): number | undefined {
  return player.scene.value.history.landmarks.find(({ kind }) => kind === "broken")?.t;
}

export async function showFirstViolation(player: Player): Promise<void> {
  const time = firstViolation(player);
  if (time === undefined) return;
  await player.seek(time);
  const [finding] = player.scene.value.history.findingsAt(time);
  if (finding) selectFinding(player, finding);
}

export function selectFinding(player: Player, finding: FindingEvent): void {
  const { history, time } = player.scene.value;
  const entry = history.entryOf(finding, time);
  const request = finding.requests?.at(-1);
  player.selection.value = finding.replica ? { route: finding.replica } : request ? { request } : entry && { entry };
}
