import type { JSX } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { App } from "../session/app";
import { Comparison } from "../session/comparison";
import type { Notice } from "../session/notice";
import { presenting } from "../session/preferences";
import type { RunWorkspace } from "../session/workspace";
import { Console } from "./console";
import { Dialogs } from "./dialogs";
import { Header } from "./header/header";
import { CloneNote } from "./real-data";
import { StorageWarning } from "./storage-warning";
import { Playground } from "./story/playground";
import { SharedMemory } from "./terminal/prompt";
import { Replay } from "./timeline/replay";
import "./page.css";
import "./page-phone.css";
import { lazy } from "./shared/lazy";

const SideBySide = lazy(async () => (await import("./compare/compare")).SideBySide);
const StoryPage = lazy(async () => (await import("./story-layout/page")).StoryPage);
const QuizPage = lazy(async () => (await import("./quiz/page")).QuizPage);
const LivePage = lazy(async () => (await import("./live/page")).LivePage);
const InspectionPage = lazy(async () => (await import("./inspection/page")).InspectionPage);
const BridgePage = lazy(async () => (await import("./bridge/page")).BridgePage);

const passingTime = 7000;

export function Page({ app }: { app: App }): JSX.Element {
  const [shown, notice, quiz] = [app.shown.value, app.notice.value, app.quiz.value];
  const memory = useContext(SharedMemory);
  const replayer = app.arriving.value?.player ?? app.quiz.value?.copy.player ?? app.workspace?.player;
  const bar = notice && <NoticeBar notice={notice} onDismiss={() => (app.notice.value = undefined)} />;
  if (app.inspection.value) return <InspectionPage app={app} intake={app.inspection.value} notice={bar} />;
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
          {quiz ? <QuizPage app={app} quiz={quiz} /> : <RunView key={shown} app={app} workspace={shown} />}
        </SharedMemory.Provider>
      ) : (
        !notice && <Loading />
      )}
      <Replay player={replayer} preparing={app.preparing.value?.what} />
      <Dialogs app={app} />
    </div>
  );
}

function NoticeBar({ notice, onDismiss }: { notice: Notice; onDismiss: () => void }): JSX.Element {
  const { text, bad, passing, atTop, action } = notice;
  useEffect(() => {
    const timer = passing ? setTimeout(onDismiss, passingTime) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div
      class={bad ? "notice bad" : passing ? "notice passing" : "notice"}
      role={bad ? "alert" : "status"}
      data-at-top={atTop}
    >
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

/** A simulated run: a story in its own layout or in the console, a live run, or else the playground. */
function RunView({ app, workspace }: { app: App; workspace: RunWorkspace }): JSX.Element {
  const { player, reading, live } = workspace;
  if (live) return <LivePage app={app} workspace={workspace} live={live} />;
  if (reading) return <StoryPage app={app} workspace={workspace} reading={reading} />;
  return (
    <Console workspace={workspace} sideLabel="Story">
      <Playground
        player={player}
        views={workspace.views}
        stories={app.catalogue.value}
        onGallery={() => (app.dialog.value = "gallery")}
        onHunt={() => (app.dialog.value = "hunt")}
        onSandbox={() => (app.dialog.value = "sandbox")}
      />
    </Console>
  );
}

function Loading(): JSX.Element {
  return (
    <main class="loading">
      <h1>Loading…</h1>
    </main>
  );
}
