import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { byTouch, onPhone } from "../../session/media";
import type { DockedView } from "../../session/view-choice";
import type { Workspace } from "../../session/workspace";
import type { Capabilities } from "../../sources/source";
import { lazy } from "../shared/lazy";
import { Tabs } from "../shared/tabs";
import { Terminal, TerminalStatus } from "../terminal/terminal";
import "./dock.css";
import { Unseen } from "./unseen";

// These three are 10 KB gzip, which would take the page's first picture past its ceiling.
const ClientHistory = lazy(async () => (await import("../clients/clients")).ClientHistory);
const Events = lazy(async () => (await import("../events/events")).Events);
const MessageDiagram = lazy(async () => (await import("../messages/messages")).MessageDiagram);

function tabsFor({ takesInput, hasMessages, isReal }: Capabilities): Partial<Record<DockedView, string>> {
  return {
    ...(takesInput && { terminal: isReal ? "Real terminal" : "Terminal" }),
    events: "Events",
    // Without messages, this tab says why there are none.
    ...(takesInput && { messages: "Messages" }),
    ...(hasMessages && { clients: "Client history" }),
  };
}

/** The terminal, and the views that take turns in its place. */
export function Dock({ workspace }: { workspace: Workspace }): JSX.Element {
  const { player, views, reading, drill } = workspace;
  const { takesInput, hasMessages, isReal } = player.capabilities;
  const tabs = tabsFor(player.capabilities);
  const firstTab = takesInput ? "terminal" : "events";
  const tab = tabs[views.docked.value] ? views.docked.value : firstTab;
  const inTerminal = tab === "terminal";
  const showsDiagram = tab === "messages" && hasMessages;

  // A lifeline each for more than three members needs the logs' room too, until the reader says otherwise.
  const [chosenLarge, setLarge] = useState<boolean>();
  const large =
    chosenLarge ?? (showsDiagram && player.scene.value.world.clusters.some(({ members }) => members.length > 3));
  // In a story, letters and digits turn the steps. On a touch screen, the focus would bring up a keyboard.
  // A real cluster must not get what was meant as a shortcut.
  const takesFocus = (!reading || drill !== undefined) && !byTouch.value && !onPhone.value && !isReal;

  return (
    <section
      class={large ? "card dock large" : "card dock"}
      aria-label={takesInput ? "Shell and histories" : "Histories"}
      data-theme={inTerminal ? "dark" : undefined}
    >
      <div class="dock-bar">
        <Tabs label="Histories" class="dock-tabs" tabs={tabs} chosen={tab} onChoose={(name) => views.show(name)} />
        <div class="dock-status">{inTerminal && <TerminalStatus player={player} />}</div>
        <button type="button" class="wide-only" onClick={() => setLarge(!large)}>
          {large ? "Shrink" : "Enlarge"}
        </button>
      </div>
      {/* The terminal stays, so that what has been typed in it does. */}
      {takesInput && (
        <div class="dock-panel" role="tabpanel" hidden={!inTerminal}>
          <Terminal player={player} takesFocus={takesFocus} />
        </div>
      )}
      {!inTerminal && (
        <div class="dock-panel" role="tabpanel" aria-label={tabs[tab]}>
          {tab === "events" && <Events player={player} />}
          {tab === "messages" && (hasMessages ? <MessageDiagram player={player} /> : <Unseen player={player} />)}
          {tab === "clients" && <ClientHistory player={player} />}
        </div>
      )}
    </section>
  );
}
