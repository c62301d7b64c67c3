import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { headlineOf } from "../../state/words";
import { selectFinding } from "../timeline/violation";
import "./verdict.css";

export function Verdict({ player, onShow }: { player: Player; onShow?: () => void }): JSX.Element {
  const scene = player.scene.value;
  const findings = scene.history.findingsAt(scene.time);
  const finding = findings.find(({ repaired }) => !repaired) ?? findings[0];
  if (!finding) {
    return (
      <span class="verdict good">
        ✓<span class="verdict-words"> All checks hold</span>
      </span>
    );
  }
  const show = (): void => {
    selectFinding(player, finding);
    onShow?.();
  };
  return (
    <button type="button" class={finding.repaired ? "verdict repaired" : "verdict bad"} onClick={show}>
      {finding.repaired ? <span class="narrow-only">!</span> : "✕"}
      <span class="verdict-words">
        {finding.repaired ? "Repaired: " : " "}
        {headlineOf(finding.check)}
        {findings.length > 1 && ` +${findings.length - 1}`}
      </span>
    </button>
  );
}
