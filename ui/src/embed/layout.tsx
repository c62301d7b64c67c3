import type { Signal } from "@preact/signals";
import type { ComponentType, JSX } from "preact";
import { realMark } from "../generated/protocol";
import type { Player } from "../session/player";
import { hasRealMark } from "../session/real";
import { type View, views } from "../session/steps";
import type { RunWorkspace } from "../session/workspace";
import "../views/shared/base.css";
import { Verdict } from "../views/header/verdict";
import { Logs } from "../views/logs/logs";
import { lazy } from "../views/shared/lazy";
import { Tabs } from "../views/shared/tabs";
import { useSize } from "../views/shared/use-size";
import { DrillPanel } from "../views/story/drill";
import { StoryPanel } from "../views/story/story";
import { Terminal, TerminalStatus } from "../views/terminal/terminal";
import { Replay } from "../views/timeline/replay";
import { Clock, Transport } from "../views/timeline/timeline";
import { Track } from "../views/timeline/track";
import { Topology } from "../views/topology/topology";
import "../views/dock/dock.css";
import "./layout.css";

export interface EmbeddedState {
  workspace: Signal<RunWorkspace | undefined>;
  problem: Signal<string | undefined>;
  /** The attribute, as it was written. */
  views: Signal<string | null>;
  dark: Signal<boolean>;
  restart: () => void;
}

type PlayerView = ComponentType<{ player: Player }>;

const usualViews = "story topology logs terminal inspector timeline";
const parts = ["story", ...views, "timeline"];
/** From these widths on, two views are shown at once, and then the story stands beside them. */
const [medium, wide] = [560, 980];
/** From this height on, three views are. */
const tall = 800;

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
  inspector: styled(async () => (await import("../views/inspector/inspector")).Inspector),
  events: styled(async () => (await import("../views/events/events")).Events),
  messages: styled(async () => (await import("../views/messages/messages")).MessageDiagram),
  clients: styled(async () => (await import("../views/clients/clients")).ClientHistory),
};

function styled(load: () => Promise<PlayerView>): PlayerView {
  return lazy(async () => (await Promise.all([load(), import("./later-styles")]))[0]);
}

export function Embedded({ state }: { state: EmbeddedState }): JSX.Element {
  const [frame, { width, height }] = useSize<HTMLDivElement>();
  const workspace = state.workspace.value;
  const wanted = (state.views.value || usualViews).match(/[^\s,]+/g) ?? [];
  const unknown = wanted.find((name) => !parts.includes(name));
  const problem = state.problem.value ?? (unknown && `No view is named “${unknown}”. There are: ${parts.join(", ")}.`);
  const size = width >= wide ? "wide" : width >= medium ? "medium" : "narrow";
  return (
    <div ref={frame} class={`embed ${size}`} data-theme={state.dark.value ? "dark" : "light"} tabIndex={-1}>
      {problem && (
        <p class="embed-problem" role="alert">
          {problem}
        </p>
      )}
      {hasRealMark(workspace?.origin.story?.source ?? "") && <p class="embed-real">{realMark}</p>}
      {workspace ? (
        <Shown
          key={workspace}
          workspace={workspace}
          wanted={wanted}
          places={size === "narrow" ? 0 : height >= tall && size === "wide" ? 2 : 1}
          onRestart={state.restart}
        />
      ) : (
        <slot />
      )}
      <Replay player={workspace?.player} quiet={workspace !== undefined} />
    </div>
  );
}

interface ShownProps {
  workspace: RunWorkspace;
  wanted: string[];
  /** How many views can have a place of their own. The rest take turns. */
  places: number;
  onRestart: () => void;
}

function Shown({ workspace, wanted, places, onRestart }: ShownProps): JSX.Element {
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
