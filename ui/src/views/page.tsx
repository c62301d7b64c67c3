import type { JSX } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { App } from "../session/app";
import { Comparison } from "../session/comparison";
import { onPhone } from "../session/media";
import type { Notice } from "../session/notice";
import { presenting } from "../session/preferences";
import { isDocked, type RunWorkspace } from "../session/workspace";
import { Dialogs } from "./dialogs";
import { Dock } from "./dock/dock";
import { Header } from "./header/header";
import { Inspector } from "./inspector/inspector";
import { Logs } from "./logs/logs";
import { CloneNote } from "./real-data";
import { Tabs } from "./shared/tabs";
import { StorageWarning } from "./storage-warning";
import { Playground } from "./story/playground";
import { StoryPanel } from "./story/story";
import { SharedMemory } from "./terminal/prompt";
import { Replay } from "./timeline/replay";
import { Timeline } from "./timeline/timeline";
import { Caption } from "./topology/caption";
import { Topology } from "./topology/topology";
import "./page.css";
import "./page-phone.css";
import { lazy } from "./shared/lazy";

const SideBySide = lazy(async () => (await import("./compare/compare")).SideBySide);
const BridgePage = lazy(async () => (await import("./bridge/page")).BridgePage);
const DrillPanel = lazy(async () => (await import("./story/drill")).DrillPanel);

const passingTime = 7000;
const phoneTabs = { story: "Story", topology: "Cluster", logs: "Logs", dock: "Terminal", inspector: "Inspector" };

export function Page({ app }: { app: App }): JSX.Element {
  const [shown, notice] = [app.shown.value, app.notice.value];
  const memory = useContext(SharedMemory);
  const replayer = app.arriving.value?.player ?? app.workspace?.player;
  const bar = notice && <NoticeBar notice={notice} onDismiss={() => (app.notice.value = undefined)} />;
  if (app.bridged.value) return <BridgePage key={app.bridged.value} app={app} notice={bar} />;
  return (
    <div class={presenting.value ? "page presenting" : "page"}>
      <Header app={app} />
      <CloneNote app={app} />
      <StorageWarning myRuns={app.myRuns} />
      {bar}
      {shown instanceof Comparison ? (
        <SideBySide key={shown} comparison={shown} />
      ) : shown ? (
        // What is typed into a run with real data is neither stored nor recalled in another run.
        <SharedMemory.Provider value={shown.origin.real ? undefined : memory}>
          <Panes key={shown} app={app} workspace={shown} />
        </SharedMemory.Provider>
      ) : (
        !notice && <Loading />
      )}
      <Replay player={replayer} />
      <Dialogs app={app} />
    </div>
  );
}

function NoticeBar({ notice, onDismiss }: { notice: Notice; onDismiss: () => void }): JSX.Element {
  const { text, bad, passing, action } = notice;
  useEffect(() => {
    const timer = passing ? setTimeout(onDismiss, passingTime) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div class={bad ? "notice bad" : passing ? "notice passing" : "notice"} role={bad ? "alert" : "status"}>
      <p>{text}</p>
      {action && (
        <button type="button" onClick={action.run}>
          {action.label}
        </button>
      )}
      <button type="button" onClick={onDismiss}>
        Dismiss
      </button>
    </div>
  );
}

function Panes({ app, workspace }: { app: App; workspace: RunWorkspace }): JSX.Element {
  const { player, reading, drill } = workspace;
  const restart = (): void => void app.openStory(workspace.origin);
  const paneOf = (view: string): string => (isDocked(view) ? "dock" : view);
  const pane = paneOf(workspace.view.value) as keyof typeof phoneTabs;
  const focus = reading?.asking.value ? undefined : reading?.steps[reading.current.value]?.focus?.view;
  return (
    <main
      class="panes"
      data-pane={pane}
      data-focus={focus && paneOf(focus)}
      data-inspecting={focus === "inspector" || player.selection.value !== undefined}
    >
      {reading && drill ? (
        <DrillPanel onRestart={restart} reading={reading} drill={drill} />
      ) : reading ? (
        <StoryPanel onRestart={restart} reading={reading} />
      ) : (
        <Playground
          player={player}
          stories={app.catalogue.value}
          onGallery={() => (app.dialog.value = "gallery")}
          onHunt={() => (app.dialog.value = "hunt")}
          onSandbox={() => (app.dialog.value = "sandbox")}
        />
      )}
      <div class="centre">
        <Topology player={player} only={player.branch.value === 0 ? reading?.clusters : undefined} />
        <Logs player={player} />
        <Dock workspace={workspace} />
      </div>
      <Inspector player={player} />
      {onPhone.value && pane !== "topology" && pane !== "story" && <Caption player={player} />}
      <Timeline player={player} />
      <Tabs
        label="Views"
        class="phone-tabs"
        tabs={phoneTabs}
        chosen={pane}
        onChoose={(name) => workspace.show(name === "dock" ? workspace.dock.value : name)}
      />
    </main>
  );
}

function Loading(): JSX.Element {
  return (
    <main class="loading">
      <h1>Loading…</h1>
    </main>
  );
}
