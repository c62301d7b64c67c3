import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Player } from "../../session/player";
import type { Framing } from "../framing";
import { classes } from "../shared/classes";
import { pixels } from "../shared/pixels";
import { useSize } from "../shared/use-size";
import { Caption } from "./caption";
import { choicesOf, requestsToDraw } from "./contents";
import { FaultMenu } from "./fault-menu";
import type { Target } from "./picking";
import { Picture, selectedMember, takesFaults } from "./picture";
import { replicasIn } from "./replica-card";
import { useLayout } from "./use-layout";
import "./topology.css";
import "./members.css";
import "./sites.css";

/** The height of the line that says what is unknown, in pixels. */
const legendHeight = 22;

interface TopologyProps {
  player: Player;
  label?: string;
  /** The clusters to draw, once one of them exists. */
  only?: string[];
  framing?: Framing;
}

/**
 * The members and what joins them, with a caption. It fills the box that it is given. Without messages in the trace,
 * it leaves out timers and the state of links too.
 */
export function Topology({ player, label = "Topology", only = [], framing }: TopologyProps): JSX.Element {
  const scene = player.scene.value;
  const { hasMessages, isReal, takesInput } = player.capabilities;
  const [frame, size] = useSize<HTMLDivElement>();
  const [target, setTarget] = useState<Target>();

  const scope = {
    only,
    framing,
    isChanged: !player.onFirstBranch,
    selected: selectedMember(player),
    isClientless: !takesInput,
  };
  const requests = hasMessages ? requestsToDraw(scene, scope) : [];
  const replicas = replicasIn(scene);
  const choices = choicesOf(scene, scope, replicas, requests);
  const { layout, current, heights } = useLayout(choices, size);
  const extra = 2 + (hasMessages ? 0 : legendHeight);

  const pick = (picked: Target): void => {
    if (takesFaults(player) || "crowd" in picked) setTarget(picked);
    if ("members" in picked && picked.members.length === 1) player.selection.value = { member: picked.members[0] };
  };

  return (
    <section
      class={classes("card topology", framing && "framed")}
      aria-label={label}
      style={pixels({ "--wanted": Math.ceil(heights.wanted) + extra, "--least": Math.ceil(heights.least) + extra })}
    >
      <div class="picture" ref={frame} aria-busy={current !== layout}>
        {choices[0]?.shapes.length === 0 && (
          <p class="empty muted">
            {isReal
              ? "No cluster has answered at this time."
              : "No cluster yet. The first command that needs one makes it."}
          </p>
        )}
        {layout && current && (
          <svg
            width={size.width}
            height={Math.floor(layout.height)}
            aria-label={isReal ? "Members of the real clusters" : "Members and the links between them"}
          >
            <Picture
              player={player}
              framing={framing}
              replicas={replicas}
              requests={requests}
              layout={current}
              atRest={layout}
              onPick={pick}
            />
          </svg>
        )}
      </div>
      {!hasMessages && (
        <p class="topology-legend">The state of the dotted links is unknown, and so are the election timers.</p>
      )}
      <Caption player={player} framing={framing} />
      {target && <FaultMenu key={target} target={target} player={player} onClose={() => setTarget(undefined)} />}
    </section>
  );
}
