import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { LivePlayer } from "../../session/live";
import type { Stage } from "../../session/stage";
import { Events } from "../events/events";
import { Tabs } from "../shared/tabs";
import { SharedMemory } from "../terminal/prompt";
import { Terminal } from "../terminal/terminal";

const tabs = { terminal: "Real terminal", events: "Events", messages: "Messages" };

export function LiveDock({ player, stage }: { player: LivePlayer; stage: Stage }): JSX.Element {
  const tab = stage.dock.value === "clients" ? "terminal" : stage.dock.value;
  const [large, setLarge] = useState(false);
  return (
    <section
      class={large ? "card dock large" : "card dock"}
      aria-label="Shell and histories"
      data-theme={tab === "terminal" ? "dark" : undefined}
    >
      <div class="dock-bar">
        <Tabs label="Histories" class="dock-tabs" tabs={tabs} chosen={tab} onChoose={(name) => stage.show(name)} />
        <div class="dock-status">{tab === "terminal" && <Status player={player} />}</div>
        <button type="button" class="wide-only" onClick={() => setLarge(!large)}>
          {large ? "Shrink" : "Enlarge"}
        </button>
      </div>
      <div class="dock-panel" role="tabpanel" hidden={tab !== "terminal"}>
        {/* Without the page's memory, nothing typed here is stored, or recalled in the simulator. */}
        <SharedMemory.Provider value={undefined}>
          <Terminal player={player} />
        </SharedMemory.Provider>
      </div>
      {tab !== "terminal" && (
        <div class="dock-panel" role="tabpanel" aria-label={tabs[tab]}>
          {tab === "events" ? (
            <Events player={player} timeOf={(time) => player.timeOfDay(time)} />
          ) : (
            <Unseen player={player} />
          )}
        </div>
      )}
    </section>
  );
}

function Status({ player }: { player: LivePlayer }): JSX.Element {
  const { busy, waiting } = player.terminal.value;
  let hint = player.hello.value?.allowWrites ? "Commands change the real cluster." : "Commands read the real cluster.";
  if (player.socket.contact.value !== "open") hint = "Not connected.";
  else if (waiting) hint = "Reading your input. Ctrl-D ends it.";
  else if (busy) hint = "Running on the real cluster…";
  else if (!player.following.value) hint = "In the past. A command acts on the present.";
  return (
    <>
      <span class="terminal-hint">{hint}</span>
      {busy && (
        <button type="button" onClick={() => void player.input({ op: "interrupt" })}>
          Ctrl-C
        </button>
      )}
    </>
  );
}

function Unseen({ player }: { player: LivePlayer }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div class="live-unseen" tabIndex={0}>
      <p>A real cluster’s messages cannot be seen, so none are drawn. A clone in the simulator shows its own.</p>
      <ul>
        {player.hello.value?.unseen.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </div>
  );
}
