import type { JSX } from "preact";
import { useId } from "preact/hooks";
import type { QuorumEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { describeShortage, lacksQuorum } from "../../state/quorum";
import { headlineOf, listOf } from "../../state/words";
import { selectFinding } from "../timeline/violation";
import "./verdict.css";

export function Verdict({ player, onShow }: { player: Player; onShow?: () => void }): JSX.Element {
  const scene = player.scene.value;
  const findings = scene.history.findingsAt(scene.time);
  const finding = findings.find(({ repaired }) => !repaired) ?? findings[0];
  if (!finding) {
    const stalled = [...scene.world.quorums.values()].filter(lacksQuorum);
    if (stalled.length > 0) return <NoQuorum stalled={stalled} named={scene.world.clusters.length > 1} />;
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

/** Stands in for the all-clear, which would pass for health beside a cluster that can do nothing. */
function NoQuorum({ stalled, named }: { stalled: QuorumEvent[]; named: boolean }): JSX.Element {
  const id = useId();
  const where = stalled.length > 2 ? `${stalled.length} clusters` : listOf(stalled.map(({ cluster }) => cluster));
  return (
    <>
      <button type="button" class="verdict stalled" popovertarget={id}>
        !<span class="verdict-words"> {named ? `No quorum in ${where}` : "No quorum, so no writes"}</span>
      </button>
      <div id={id} class="card verdict-meaning" popover="auto">
        {stalled.map((quorum) => (
          <p key={quorum.cluster}>
            <strong>{named ? quorum.cluster : "The cluster"} has no quorum.</strong> {describeShortage(quorum)}
          </p>
        ))}
        <p>Without that majority it can neither elect a leader nor commit a write.</p>
        <p>
          No check is broken. The checks look for wrong answers and lost data, and stopping is how Raft avoids both.
        </p>
      </div>
    </>
  );
}
