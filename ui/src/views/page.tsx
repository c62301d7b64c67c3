import type { JSX } from "preact";
import type { App, Stage } from "../session/app";
import { Header } from "./header/header";
import { Inspector } from "./inspector/inspector";
import { Logs } from "./logs/logs";
import "./page.css";
import { Dock } from "./dock/dock";
import { Playground } from "./story/playground";
import { StoryPanel } from "./story/story";
import { Timeline } from "./timeline/timeline";
import { Topology } from "./topology/topology";

export function Page({ app }: { app: App }): JSX.Element {
  const [stage, notice] = [app.stage.value, app.notice.value];
  return (
    <div class="page">
      <Header app={app} />
      {notice && (
        <div class={notice.bad ? "notice bad" : "notice"} role={notice.bad ? "alert" : "status"}>
          <p>{notice.text}</p>
          <button type="button" onClick={() => (app.notice.value = undefined)}>
            Dismiss
          </button>
        </div>
      )}
      {stage ? <Panes key={stage} app={app} stage={stage} /> : !notice && <Loading />}
    </div>
  );
}

function Panes({ app, stage: { player, reading } }: { app: App; stage: Stage }): JSX.Element {
  return (
    <>
      <main class="panes">
        {reading ? <StoryPanel app={app} reading={reading} /> : <Playground app={app} player={player} />}
        <div class="centre">
          <Topology player={player} />
          <Logs player={player} />
          <Dock player={player} />
        </div>
        <Inspector player={player} />
      </main>
      <Timeline player={player} />
    </>
  );
}

function Loading(): JSX.Element {
  return (
    <main class="loading">
      <h1>Loading the engine and electing a leader…</h1>
    </main>
  );
}
