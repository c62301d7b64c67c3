import { useComputed } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import iconUrl from "../../../../static/icon.svg";
import { bridgePath } from "../../generated/protocol";
import type { App } from "../../session/app";
import { LivePlayer } from "../../session/live";
import { onPhone } from "../../session/media";
import { presenting } from "../../session/preferences";
import { bridgeToken } from "../../session/token";
import { isDocked, RunWorkspace } from "../../session/workspace";
import { Dialogs } from "../dialogs";
import { Menu } from "../header/menu";
import { pressKey, workspaceKeys } from "../keys";
import { Tabs } from "../shared/tabs";
import { Replay } from "../timeline/replay";
import { Transport } from "../timeline/timeline";
import { Track } from "../timeline/track";
import { Caption } from "../topology/caption";
import { Banner, NoContact } from "./banner";
import { LiveVerdict } from "./diagnosis";
import { LiveDock } from "./dock";
import { LiveInspector } from "./inspector";
import { Panel } from "./panel";
import { Positions } from "./positions";
import { LiveTopology } from "./topology";
import "./bridge.css";

const phoneTabs = { story: "Targets", topology: "Cluster", logs: "Logs", dock: "Terminal", inspector: "Inspector" };

/** The page for real clusters. Its workspace is not the app's, so nothing can store, share or export it. */
export function BridgePage({ app, notice }: { app: App; notice: ComponentChildren }): JSX.Element {
  const { player, workspace } = useLive(app);
  return (
    <div class={presenting.value ? "page live presenting" : "page live"} data-contact={player.socket.contact.value}>
      <header class="header">
        <div class="brand">
          <img src={iconUrl} alt="" width="22" height="22" />
          Raftarium
        </div>
        {/* biome-ignore lint/a11y/useValidAnchor: the empty fragment is the playground's address */}
        <a href="#">Simulator</a>
        <div class="actions">
          {player.hello.value && <LiveVerdict player={player} onShow={() => workspace.show("story")} />}
          <Menu app={app} />
        </div>
      </header>
      {player.hello.value && <Banner player={player} />}
      {notice}
      {player.hello.value ? <Panes app={app} player={player} workspace={workspace} /> : <NoContact player={player} />}
      <Replay player={undefined} />
      <Dialogs app={app} />
    </div>
  );
}

function useLive(app: App): { player: LivePlayer; workspace: RunWorkspace } {
  const live = useMemo(() => {
    const complain = (text: string): void => {
      app.notice.value = { text, bad: true };
    };
    const player = new LivePlayer(location.origin.replace(/^http/, "ws") + bridgePath, bridgeToken(), complain);
    return { player, workspace: new RunWorkspace(player.engine, complain, { real: true }, player) };
  }, []);
  const hello = live.player.hello.value;
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (!app.dialog.value) pressKey(event, workspaceKeys, live.workspace);
    };
    addEventListener("keydown", onKey);
    let last = performance.now();
    let frame = requestAnimationFrame(function onFrame(now) {
      void live.player.frame(Math.max(now - last, 0));
      last = now;
      frame = requestAnimationFrame(onFrame);
    });
    return () => {
      removeEventListener("keydown", onKey);
      cancelAnimationFrame(frame);
      live.player.close();
    };
  }, []);
  useEffect(() => {
    const { title } = document;
    if (hello) document.title = `REAL CLUSTER, ${hello.allowWrites ? "WRITES ALLOWED" : "read-only"} · ${title}`;
    return () => {
      document.title = title;
    };
  }, [hello]);
  return live;
}

function Panes({ app, player, workspace }: { app: App; player: LivePlayer; workspace: RunWorkspace }): JSX.Element {
  const view = workspace.view.value;
  const pane = (isDocked(view) ? "dock" : view) as keyof typeof phoneTabs;
  return (
    <main class="panes" data-pane={pane} data-writes={player.hello.value?.allowWrites}>
      <Panel app={app} player={player} />
      <div class="centre">
        <LiveTopology player={player} />
        <Positions player={player} />
        <LiveDock player={player} workspace={workspace} />
      </div>
      <LiveInspector player={player} />
      {onPhone.value && pane !== "topology" && pane !== "story" && <Caption player={player} />}
      <footer class="timeline">
        <Transport player={player} />
        <Track player={player} />
        <LiveClock player={player} />
      </footer>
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

function LiveClock({ player }: { player: LivePlayer }): JSX.Element {
  const time = useComputed(() => player.timeOfDay(player.cursor.value)).value;
  return (
    <>
      <span class="clock wide-only" role="timer" aria-label="Time of day">
        {time}
      </span>
      <button type="button" class="live-now" disabled={player.following.value} onClick={() => player.follow()}>
        To now
      </button>
    </>
  );
}
