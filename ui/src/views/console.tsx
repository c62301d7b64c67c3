import type { ComponentChildren, JSX } from "preact";
import { onPhone } from "../session/media";
import type { View } from "../session/steps";
import { isDocked } from "../session/view-choice";
import type { Workspace } from "../session/workspace";
import { Dock } from "./dock/dock";
import { Inspector } from "./inspector/inspector";
import { Logs } from "./logs/logs";
import { Tabs } from "./shared/tabs";
import { Timeline } from "./timeline/timeline";
import { Caption } from "./topology/caption";
import { Topology } from "./topology/topology";

type Pane = "story" | "topology" | "logs" | "dock" | "inspector";

interface ConsoleProps {
  workspace: Workspace;
  /** What a phone's tab calls the side panel. */
  sideLabel: string;
  /** The only clusters to draw, if a story does not say. */
  clusters?: string[];
  /** The side panel. */
  children: ComponentChildren;
}

/** The layout with every view at once, for any source. A phone shows one pane at a time. */
export function Console({ workspace, sideLabel, clusters, children }: ConsoleProps): JSX.Element {
  const { player, views, reading } = workspace;
  const pane = paneOf(views.current.value);
  const focus = reading?.asking.value ? undefined : reading?.steps[reading.current.value]?.focus?.view;
  const isInspecting = focus === "inspector" || player.selection.value !== undefined;
  const tabs = { story: sideLabel, topology: "Cluster", logs: "Logs", dock: "Terminal", inspector: "Inspector" };
  return (
    <main
      class="panes"
      data-pane={pane}
      data-focus={focus && paneOf(focus)}
      // Presenter mode shows the inspector or the dock. With a real cluster, whose keys are the point, it shows both.
      data-inspecting={player.capabilities.isReal ? undefined : isInspecting}
    >
      {children}
      <div class="centre">
        <Topology player={player} only={clusters ?? (player.onFirstBranch ? reading?.clusters : undefined)} />
        <Logs player={player} />
        <Dock workspace={workspace} />
      </div>
      <Inspector player={player} />
      {onPhone.value && pane !== "topology" && pane !== "story" && <Caption player={player} />}
      <Timeline player={player} />
      <Tabs
        label="Views"
        class="phone-tabs"
        tabs={tabs}
        chosen={pane}
        onChoose={(name) => views.show(name === "dock" ? views.docked.value : name)}
      />
    </main>
  );
}

function paneOf(view: View | "story"): Pane {
  return isDocked(view) ? "dock" : view;
}
