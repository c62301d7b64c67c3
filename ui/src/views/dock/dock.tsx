import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Player } from "../../session/player";
import { ClientHistory } from "../clients/clients";
import { Events } from "../events/events";
import { MessageDiagram } from "../messages/messages";
import { Terminal } from "../terminal/terminal";
import "./dock.css";

const tabs = { terminal: "Terminal", events: "Events", messages: "Messages", clients: "Client history" };

export function Dock({ player }: { player: Player }): JSX.Element {
  const [tab, setTab] = useState("terminal");
  return (
    <div class="card dock">
      <div class="dock-tabs" role="tablist">
        {Object.entries(tabs).map(([name, label]) => (
          <button key={name} type="button" role="tab" aria-selected={name === tab} onClick={() => setTab(name)}>
            {label}
          </button>
        ))}
      </div>
      {tab === "terminal" && <Terminal player={player} />}
      {tab === "events" && <Events player={player} />}
      {tab === "messages" && <MessageDiagram player={player} />}
      {tab === "clients" && <ClientHistory player={player} />}
    </div>
  );
}
