import type { JSX } from "preact";
import { byTouch, onPhone } from "../../session/media";
import type { DockedView, RunWorkspace } from "../../session/workspace";
import { Terminal, TerminalStatus } from "../terminal/terminal";
import { DockFrame } from "./frame";
import "./dock.css";
import { lazy } from "../shared/lazy";

const ClientHistory = lazy(async () => (await import("../clients/clients")).ClientHistory);
const Events = lazy(async () => (await import("../events/events")).Events);
const MessageDiagram = lazy(async () => (await import("../messages/messages")).MessageDiagram);

const tabs: Record<DockedView, string> = {
  terminal: "Terminal",
  events: "Events",
  messages: "Messages",
  clients: "Client history",
};

/** The terminal, and the three views that take turns in its place. */
export function Dock({ workspace }: { workspace: RunWorkspace }): JSX.Element {
  const [{ player }, tab] = [workspace, workspace.dock.value];
  // A lifeline each for more than three members needs the logs' room too.
  const roomy = tab === "messages" && player.scene.value.world.clusters.some(({ members }) => members.length > 3);
  // In a story, letters and digits turn the steps. On a touch screen, the focus would bring up a keyboard.
  const isForTyping = !workspace.reading || workspace.drill !== undefined;
  return (
    <DockFrame
      workspace={workspace}
      tabs={tabs}
      tab={tab}
      roomy={roomy}
      status={<TerminalStatus player={player} />}
      terminal={<Terminal player={player} takesFocus={isForTyping && !byTouch.value && !onPhone.value} />}
    >
      {tab === "events" && <Events player={player} />}
      {tab === "messages" && <MessageDiagram player={player} />}
      {tab === "clients" && <ClientHistory player={player} />}
    </DockFrame>
  );
}
