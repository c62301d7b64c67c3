import type { ComponentType, JSX } from "preact";
import type { Player } from "../session/player";
import { type View, views } from "../session/steps";
import type { RunWorkspace } from "../session/workspace";
import { Verdict } from "../views/header/verdict";
import { Logs } from "../views/logs/logs";
import { lazy } from "../views/shared/lazy";
import { Tabs } from "../views/shared/tabs";
import { DrillPanel } from "../views/story/drill";
import { StoryPanel } from "../views/story/story";
import { Terminal, TerminalStatus } from "../views/terminal/terminal";
import { Clock, Transport } from "../views/timeline/timeline";
import { Track } from "../views/timeline/track";
import { Topology } from "../views/topology/topology";
import "../views/dock/dock.css";
import "./console.css";

type PlayerView = ComponentType<{ player: Player }>;

const labels: Record<View, string> = {
  topology: "Cluster",
  logs: "Logs",
  terminal: "Terminal",
  inspector: "Inspector",
  events: "Events",
  messages: "Messages",
  clients: "Clients",
};

/** The last four are fetched when they are first shown. They are 27 KB gzip, for which a first picture has no room. */
const components: Record<View, PlayerView> = {
  topology: Topology,
  logs: Logs,
  terminal: Terminal,
  inspector: lazy(async () => (await import("../views/inspector/inspector")).Inspector),
  events: lazy(async () => (await import("../views/events/events")).Events),
  messages: lazy(async () => (await import("../views/messages/messages")).MessageDiagram),
  clients: lazy(async () => (await import("../views/clients/clients")).ClientHistory),
};

interface ConsoleProps {
  workspace: RunWorkspace;
  wanted: string[];
  /** How many views can have a place of their own. The rest take turns. */
  places: number;
  onRestart: () => void;
}

/** The layout with the views that the attribute names. */
export function EmbeddedConsole({ workspace, wanted, places, onRestart }: ConsoleProps): JSX.Element {
  const { player, reading, drill } = workspace;
  const chosen = [...new Set(wanted.flatMap((name) => views.filter((view) => view === name)))];
  const fixed = chosen.slice(0, Math.min(chosen.length - 1, places));
  const tabbed = chosen.slice(fixed.length);
  const tab = [workspace.views.current.value, workspace.views.docked.value, tabbed[0]].find((view) =>
    tabbed.some((one) => one === view),
  ) as View;
  const shown = places > 0 || workspace.views.current.value !== "story" ? tab : (tabbed[0] as View);
  return (
    <div
      class={
        wanted.includes("story") && workspace.origin.story?.steps.some(({ title, prose }) => title || prose)
          ? "embed-layout"
          : "embed-layout untold"
      }
    >
      {reading && drill ? (
        <DrillPanel reading={reading} drill={drill} onRestart={onRestart} />
      ) : (
        reading && <StoryPanel reading={reading} onRestart={onRestart} />
      )}
      <div class="embed-views">
        {fixed.map((view) => (
          <Pane key={view} view={view} player={player} />
        ))}
        {tabbed.length > 0 && (
          <div class="card dock" data-theme={shown === "terminal" ? "dark" : undefined}>
            <div class="dock-bar">
              <Tabs
                label="Views"
                class="dock-tabs"
                tabs={Object.fromEntries(tabbed.map((view) => [view, labels[view]])) as Record<View, string>}
                chosen={shown}
                onChoose={(view) => workspace.views.show(view)}
              />
              <div class="dock-status">{shown === "terminal" && <TerminalStatus player={player} />}</div>
              <Verdict player={player} onShow={() => workspace.views.show("inspector")} />
            </div>
            <Pane key={shown} view={shown} player={player} />
          </div>
        )}
      </div>
      {wanted.includes("timeline") && (
        <div class="timeline">
          <Transport player={player} />
          <Track player={player} />
          <Clock player={player} />
        </div>
      )}
    </div>
  );
}

function Pane({ view, player }: { view: View; player: Player }): JSX.Element {
  const Component = components[view];
  return (
    <div class={`embed-pane embed-${view}`} data-theme={view === "terminal" ? "dark" : undefined}>
      <Component player={player} />
    </div>
  );
}
