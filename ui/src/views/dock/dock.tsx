import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { DockedView, Stage } from "../../session/stage";
import { Tabs } from "../shared/tabs";
import { Terminal, TerminalStatus } from "../terminal/terminal";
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
  const [chosen, setLarge] = useState<boolean>();
  // A lifeline each for more than three members needs the logs' room too.
  const large =
    chosen ?? (tab === "messages" && player.scene.value.world.clusters.some(({ members }) => members.length > 3));
  return (
    <section
      class={large ? "card dock large" : "card dock"}
      aria-label="Shell and histories"
      data-theme={tab === "terminal" ? "dark" : undefined}
    >
      <div class="dock-bar">
        <Tabs label="Histories" class="dock-tabs" tabs={tabs} chosen={tab} onChoose={(name) => stage.show(name)} />
        <div class="dock-status">{tab === "terminal" && <TerminalStatus player={player} />}</div>
        <button type="button" class="wide-only" onClick={() => setLarge(!large)}>
          {large ? "Shrink" : "Enlarge"}
        </button>
      </div>
      {/* The terminal stays, so that what has been typed in it does. */}
      <div class="dock-panel" role="tabpanel" hidden={tab !== "terminal"}>
        <Terminal player={player} />
      </div>
      {tab !== "terminal" && (
        <div class="dock-panel" role="tabpanel" aria-label={tabs[tab]}>
          {tab === "events" && <Events player={player} />}
          {tab === "messages" && <MessageDiagram player={player} />}
          {tab === "clients" && <ClientHistory player={player} />}
        </div>
      )}
    </section>
  );
}
