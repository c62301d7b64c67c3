import { batch } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { panelsOf } from "../../session/steps";
import type { Workspace } from "../../session/workspace";
import type { Framing } from "../framing";
import { StepPanel } from "../panels/panel";
import { lazy } from "../shared/lazy";
import { Topology } from "../topology/topology";

const Inspector = lazy(async () => (await import("../inspector/inspector")).Inspector);

interface StageProps {
  workspace: Workspace;
  framing: Framing;
  /** The only clusters to draw, if a story does not say. */
  clusters?: string[];
  /** What stands below the panels. */
  children?: ComponentChildren;
}

/** The picture, and under it the panels that a step names. Whatever the reader picks in them opens at the side. */
export function Stage({ workspace, framing, clusters, children }: StageProps): JSX.Element {
  const { player, views, reading } = workspace;
  const panels = [...panelsOf(framing), ...(framing.subject.finding ? (["finding"] as const) : [])];
  const selection = player.selection.value;
  // A click on a member opens its menu of faults, which is answer enough.
  const isInspecting = views.asked.value === "inspector" || (selection !== undefined && !("member" in selection));
  const close = (): void =>
    batch(() => {
      player.selection.value = undefined;
      views.show("topology");
    });
  return (
    <div class="stage">
      <div class="stage-views">
        <Topology
          player={player}
          only={clusters ?? (player.onFirstBranch ? reading?.clusters : undefined)}
          framing={framing}
        />
        {panels.length > 0 && (
          <div class="stage-panels">
            {panels.map((name) => (
              <StepPanel key={name} player={player} name={name} framing={framing} />
            ))}
          </div>
        )}
        {children}
      </div>
      {isInspecting && (
        <div class="card stage-details">
          <button type="button" onClick={close}>
            Close
          </button>
          <Inspector player={player} />
        </div>
      )}
    </div>
  );
}
