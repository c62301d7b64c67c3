import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import iconUrl from "../../../../static/icon.svg";
import { bridgePath } from "../../generated/protocol";
import type { App } from "../../session/app";
import { Player } from "../../session/player";
import { presenting } from "../../session/preferences";
import { bridgeToken } from "../../session/token";
import { ViewChoice } from "../../session/view-choice";
import type { Workspace } from "../../session/workspace";
import { BridgeSource } from "../../sources/bridge";
import { Console } from "../console";
import { Dialogs } from "../dialogs";
import { Menu } from "../header/menu";
import { pressKey, workspaceKeys } from "../keys";
import { onEachFrame } from "../shared/frames";
import { Replay } from "../timeline/replay";
import { Banner, NoContact } from "./banner";
import { DiagnosisVerdict } from "./diagnosis";
import { Panel } from "./panel";
import "./bridge.css";

/** The page for real clusters. Its workspace is not the app's, so nothing can store, share or export it. */
export function BridgePage({ app, notice }: { app: App; notice: ComponentChildren }): JSX.Element {
  const { bridge, workspace } = useBridge(app);
  const { player, views } = workspace;
  const hello = bridge.hello.value;
  useEffect(() => {
    const { title } = document;
    if (hello) document.title = `REAL CLUSTER, ${hello.allowWrites ? "WRITES ALLOWED" : "read-only"} · ${title}`;
    return () => {
      document.title = title;
    };
  }, [hello]);
  return (
    <div
      class={presenting.value ? "page live presenting" : "page live"}
      data-contact={bridge.socket.contact.value}
      data-writes={hello?.allowWrites}
    >
      <header class="header">
        <div class="brand">
          <img src={iconUrl} alt="" width="22" height="22" />
          Raftarium
        </div>
        {/* biome-ignore lint/a11y/useValidAnchor: the empty fragment is the playground's address */}
        <a href="#">Simulator</a>
        <div class="actions">
          {hello && <DiagnosisVerdict player={player} onShow={() => views.show("story")} />}
          <Menu app={app} />
        </div>
      </header>
      {hello && <Banner bridge={bridge} player={player} />}
      {notice}
      {hello ? (
        <Console workspace={workspace} sideLabel="Targets">
          <Panel app={app} bridge={bridge} player={player} />
        </Console>
      ) : (
        <NoContact bridge={bridge} />
      )}
      <Replay preparing={app.preparing.value?.what} />
      <Dialogs app={app} />
    </div>
  );
}

/** Connects to the bridge, and plays what it reports, for as long as the page is on show. */
function useBridge(app: App): { bridge: BridgeSource; workspace: Workspace } {
  const [connected] = useState(() => {
    const bridge = new BridgeSource(location.origin.replace(/^http/, "ws") + bridgePath, bridgeToken());
    const player = Player.watching(bridge, (text) => {
      app.notice.value = { text, bad: true };
    });
    return { bridge, workspace: { player, views: new ViewChoice() } };
  });
  useLayoutEffect(() => {
    const { workspace } = connected;
    const onKey = (event: KeyboardEvent): void => {
      if (!app.dialog.value) pressKey(event, workspaceKeys, workspace);
    };
    addEventListener("keydown", onKey);
    const stopFrames = onEachFrame((elapsed) => void workspace.player.frame(elapsed));
    return () => {
      removeEventListener("keydown", onKey);
      stopFrames();
      workspace.player.close();
    };
  }, []);
  return connected;
}
