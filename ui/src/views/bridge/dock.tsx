import type { JSX } from "preact";
import type { LivePlayer } from "../../session/live";
import type { RunWorkspace } from "../../session/workspace";
import { DockFrame } from "../dock/frame";
import { Events } from "../events/events";
import { SharedMemory } from "../terminal/prompt";
import { StatusLine, Terminal } from "../terminal/terminal";

const tabs = { terminal: "Real terminal", events: "Events", messages: "Messages" };

export function LiveDock({ player, workspace }: { player: LivePlayer; workspace: RunWorkspace }): JSX.Element {
  const tab = workspace.dock.value === "clients" ? "terminal" : workspace.dock.value;
  // Without the page's memory, nothing typed here is stored, or recalled in the simulator.
  const terminal = (
    <SharedMemory.Provider value={undefined}>
      <Terminal player={player} />
    </SharedMemory.Provider>
  );
  return (
    <DockFrame workspace={workspace} tabs={tabs} tab={tab} status={<Status player={player} />} terminal={terminal}>
      {tab === "events" ? (
        <Events player={player} timeOf={(time) => player.timeOfDay(time)} />
      ) : (
        <Unseen player={player} />
      )}
    </DockFrame>
  );
}

function Status({ player }: { player: LivePlayer }): JSX.Element {
  const { busy, waiting } = player.terminal.value;
  let hint = player.hello.value?.allowWrites ? "Commands change the real cluster." : "Commands read the real cluster.";
  if (player.socket.contact.value !== "open") hint = "Not connected.";
  else if (waiting) hint = "Reading your input. Ctrl-D ends it.";
  else if (busy) hint = "Running on the real cluster…";
  else if (!player.following.value) hint = "In the past. A command acts on the present.";
  return <StatusLine player={player} hint={hint} />;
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
