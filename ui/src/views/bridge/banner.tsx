import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { bridgeToken } from "../../session/token";
import type { BridgeSource } from "../../sources/bridge";
import { productName } from "../shared/standing";

const newAddress = "Each start of the bridge has a new token. Open the address that it printed last.";

/** Says that the cluster is real, and never goes away. Below it is anything that makes the picture out of date. */
export function Banner({ bridge, player }: { bridge: BridgeSource; player: Player }): JSX.Element {
  const writes = bridge.hello.value?.allowWrites;
  const targets = bridge.targets.value;
  const contact = bridge.socket.contact.value;
  const past = useComputed(() => !player.following.value && bridge.timeOfDay(player.cursor.value)).value;
  const failing = targets.filter(({ problem }) => problem);
  return (
    <section aria-label="Real cluster">
      <div class="live-banner">
        <strong>REAL CLUSTER</strong>
        <span class="live-mode">{writes ? "WRITES ALLOWED" : "Read-only"}</span>
        <span class="live-addresses">
          {targets.map(({ product, address }) => `${productName(product)} ${address}`).join(" · ")}
        </span>
        {past && <span class="live-past">Showing {past}, not the present</span>}
      </div>
      <div role="status">
        {contact !== "open" ? (
          <p class="live-trouble">
            {contact === "refused"
              ? `✕ The bridge turns this page away. ${newAddress}`
              : "✕ The connection to the bridge is lost. Reconnecting…"}{" "}
            What is shown is the last that was heard.
          </p>
        ) : (
          failing.length > 0 && (
            <p class="live-trouble narrow-only">
              ✕ {failing.length} of {targets.length} targets cannot be read. Targets says why.
            </p>
          )
        )}
      </div>
    </section>
  );
}

/** Stands in for everything until the bridge has said hello. */
export function NoContact({ bridge }: { bridge: BridgeSource }): JSX.Element {
  const contact = bridge.socket.contact.value;
  return (
    <main class="live-waiting" aria-live="polite">
      {contact === "refused" ? (
        <>
          <h1>{bridgeToken() ? "The bridge turned this page away" : "This address has no token"}</h1>
          <p>
            {bridgeToken() && "Most likely its token is wrong or old. "}
            {newAddress}
          </p>
          {bridgeToken() && <p class="muted">If that is the address, too many pages are connected. Close one.</p>}
        </>
      ) : contact === "absent" ? (
        <>
          <h1>No bridge answers at {location.host}</h1>
          <p>Real clusters are reached through a server on your own machine. Start one, and open what it prints:</p>
          <pre>raftarium serve --etcd 127.0.0.1:2379</pre>
          <p class="muted">This page keeps trying.</p>
        </>
      ) : (
        <h1>Connecting to the bridge…</h1>
      )}
    </main>
  );
}
