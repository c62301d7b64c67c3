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
  /** Views that take the place of the usual ones. Null leaves one out. */
  parts?: Partial<Record<"logs" | "dock" | "inspector" | "timeline", JSX.Element | null>>;
  /** The side panel. */
  children: ComponentChildren;
}

/** The layout with every view at once, for any source. A phone shows one pane at a time. */
export function Console({ workspace, sideLabel, clusters, parts, children }: ConsoleProps): JSX.Element {
  const { player, views, reading } = workspace;
  const pane = paneOf(views.current.value);
  const focus = reading?.asking.value ? undefined : reading?.steps[reading.current.value]?.focus?.view;
  const isInspecting = focus === "inspector" || player.selection.value !== undefined;
  const {
    logs = <Logs player={player} />,
    dock = <Dock workspace={workspace} />,
    inspector = <Inspector player={player} />,
    timeline = <Timeline player={player} />,
  } = parts ?? {};
  const { takesInput } = player.capabilities;
  const tabs = {
    story: sideLabel,
    topology: "Cluster",
    // Beside the logs of real members, "Logs" would be taken for those.
    ...(logs && { logs: takesInput ? "Logs" : "Entries" }),
    ...(dock && { dock: takesInput ? "Terminal" : "Events" }),
    inspector: "Inspector",
  };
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
        {logs}
        {dock}
      </div>
      {inspector}
      {onPhone.value && takesInput && pane !== "topology" && pane !== "story" && <Caption player={player} />}
      {timeline}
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
