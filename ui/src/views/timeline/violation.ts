import type { FindingEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";

/** When a check first broke on the branch on show, wherever the cursor is. */
export function firstViolation(player: Player, since = 0): number | undefined {
  return player.scene.value.history.landmarks.find(({ kind, t }) => kind === "broken" && t >= since)?.t;
}

export async function showFirstViolation(player: Player, since = 0): Promise<void> {
  const time = firstViolation(player, since);
  if (time === undefined) return;
  await player.seek(time);
  const finding = player.scene.value.history.findingsAt(time).find(({ t }) => t >= since);
  if (finding) selectFinding(player, finding);
}

export function selectFinding(player: Player, finding: FindingEvent): void {
  const { history, time } = player.scene.value;
  const entry = history.entryOf(finding, time);
  const request = finding.requests?.at(-1);
  player.selection.value = finding.replica ? { route: finding.replica } : request ? { request } : entry && { entry };
}
