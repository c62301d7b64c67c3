import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { App } from "../../session/app";
import type { Player } from "../../session/player";
import type { BridgeSource } from "../../sources/bridge";
import { reasonOf } from "../../sources/engine";
import { listOf } from "../../state/words";
import { Dialog } from "../shared/dialog";
import { productName } from "../shared/standing";
import { Diagnose } from "./diagnosis";

interface PanelProps {
  app: App;
  bridge: BridgeSource;
  player: Player;
}

/** The side panel for real clusters: how each target answers, Diagnose, and Clone. */
export function Panel({ app, bridge, player }: PanelProps): JSX.Element {
  const [cloning, setCloning] = useState(false);
  const connected = bridge.socket.contact.value === "open";
  return (
    <section class="side story playground" aria-label="Targets">
      <div class="story-text">
        <h1>Real clusters</h1>
        <ul class="playground-list live-targets">
          {bridge.targets.value.map(({ product, address, clusters = [], problem, notes = [] }) => (
            <li key={`${product} ${address}`}>
              <strong>{productName(product)}</strong> <code>{address}</code>
              <p class={!connected ? "muted" : problem ? "live-bad" : clusters.length > 0 ? "live-good" : "muted"}>
                {!connected
                  ? "Unknown, until the bridge is back."
                  : problem
                    ? `✕ ${problem}`
                    : clusters.length > 0
                      ? `✓ Watching ${listOf(clusters)}`
                      : "Waiting for its first answer…"}
              </p>
              {connected &&
                notes.map((note) => (
                  <p key={note} class="live-note">
                    ? {note}
                  </p>
                ))}
            </li>
          ))}
        </ul>
        <Diagnose bridge={bridge} player={player} />
        <h2 class="eyebrow">Rehearse a change</h2>
        <p class="live-note">Copies the members and some keys into the simulator, where it is safe to break them.</p>
        <button
          type="button"
          class="playground-wide"
          disabled={player.scene.value.world.clusters.length === 0}
          onClick={() => setCloning(true)}
        >
          Clone…
        </button>
      </div>
      {cloning && <CloneDialog app={app} bridge={bridge} player={player} onClose={() => setCloning(false)} />}
    </section>
  );
}

function CloneDialog({ app, bridge, player, onClose }: PanelProps & { onClose(): void }): JSX.Element {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  const { clusters } = player.scene.value.world;
  const clone = async (form: HTMLFormElement): Promise<void> => {
    const fields = new FormData(form);
    const [text, cluster] = [String(fields.get("prefix")), String(fields.get("cluster") ?? "")];
    setState({ busy: true });
    const { scenario, notes = [], error } = await bridge.request({ op: "clone", text, cluster });
    if (!form.isConnected) return;
    if (!scenario) return setState({ error: error ?? "The bridge sent no clone." });
    try {
      if (!(await app.openClone(scenario))) return onClose();
    } catch (failure) {
      return setState({ error: `The clone cannot be opened: ${reasonOf(failure)}.` });
    }
    if (notes.length > 0) app.notice.value = { text: notes.join(" ") };
  };
  return (
    <Dialog title="Clone into the simulator" class="real-question" onClose={onClose}>
      <form
        class="live-clone"
        onSubmit={(event) => {
          event.preventDefault();
          if (!busy) void clone(event.currentTarget);
        }}
      >
        <label>
          Key prefix
          <input name="prefix" autofocus spellcheck={false} autocapitalize="off" autocomplete="off" />
        </label>
        {clusters.length > 1 && (
          <label>
            Cluster
            <select name="cluster">
              <option value="">All of them</option>
              {clusters.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
        <p class="live-note">
          An empty prefix means every key. The real cluster is only read. The copy stays in this tab, and the page asks
          before it goes into a link or a file.
        </p>
        {error && (
          <p class="callout" role="alert">
            {error}
          </p>
        )}
        <button type="submit" class="primary" aria-disabled={busy}>
          {busy ? "Cloning…" : "Clone"}
        </button>
      </form>
    </Dialog>
  );
}
