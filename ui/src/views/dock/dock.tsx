import type { JSX } from "preact";
import { byTouch, onPhone } from "../../session/media";
import type { DockedView, Stage } from "../../session/stage";
import { Terminal, TerminalStatus } from "../terminal/terminal";
import { DockFrame } from "./frame";
import "./dock.css";
import { later } from "../shared/later";

const ClientHistory = later(async () => (await import("../clients/clients")).ClientHistory);
const Events = later(async () => (await import("../events/events")).Events);
const MessageDiagram = later(async () => (await import("../messages/messages")).MessageDiagram);

const tabs: Record<DockedView, string> = {
  terminal: "Terminal",
  events: "Events",
  messages: "Messages",
  clients: "Client history",
};

/** The terminal, and the three views that take turns in its place. */
export function Dock({ stage }: { stage: Stage }): JSX.Element {
  const [{ player }, tab] = [stage, stage.dock.value];
  // A lifeline each for more than three members needs the logs' room too.
  const roomy = tab === "messages" && player.scene.value.world.clusters.some(({ members }) => members.length > 3);
  // In a story, letters and digits turn the steps. On a touch screen, the focus would bring up a keyboard.
  const isForTyping = !stage.reading || stage.drill !== undefined;
  return (
    <DockFrame
      stage={stage}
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
