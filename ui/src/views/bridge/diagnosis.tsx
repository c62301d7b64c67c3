import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { DiagnosisEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import type { BridgeSource } from "../../sources/bridge";
import { nameOf, type Observed, timeOf } from "../../state/observed";
import { sentence } from "../../state/tell-observed";
import { clip, count, headlineOf } from "../../state/words";
import type { World } from "../../state/world";
import { useRows } from "../inspector/rows";

const gravity = { broken: 0, undecided: 1, holds: 2 };
const looks = { broken: "bad", undecided: "repaired", holds: "good" };
const signs = { broken: "✕", undecided: "?", holds: "✓" };

function diagnosesOf(world: Observed | undefined): DiagnosisEvent[] {
  return [...(world?.diagnoses.values() ?? [])].sort((a, b) => gravity[a.verdict] - gravity[b.verdict]);
}

function headline({ check, verdict }: DiagnosisEvent): string {
  if (verdict === "broken") return headlineOf(check);
  if (verdict === "undecided") return `No verdict on ${check === "replica" ? "the replica" : check}`;
  return check === "replica" ? "Replica matched" : "Members agreed";
}

/** A phone shows only the sign, so an all-clear loses its green while a member of its cluster is silent. */
function lookOf(world: World, { verdict, cluster }: DiagnosisEvent): string {
  const silent = world.membersAt(cluster).some((name) => world.members.get(name)?.process.status === "unreachable");
  return verdict === "holds" && silent ? "live-unchecked" : looks[verdict];
}

/** The gravest result, with its time. It speaks only of checks that ran. */
export function DiagnosisVerdict({ player, onShow }: { player: Player; onShow(): void }): JSX.Element {
  const { world, observed } = player.scene.value;
  const [worst] = diagnosesOf(observed);
  const where = worst && world.clusters.length > 1 ? `${worst.cluster}: ` : "";
  const when = worst?.verdict === "holds" ? ` at ${timeOf(worst)}` : "";
  return (
    <button type="button" class={`verdict ${worst ? lookOf(world, worst) : "live-unchecked"}`} onClick={onShow}>
      {worst ? signs[worst.verdict] : "–"}
      <span class="verdict-words"> {worst ? where + headline(worst) + when : "Not checked"}</span>
    </button>
  );
}

function size(bytes: number): string {
  const [unit, scale] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${(bytes / scale).toLocaleString("en", { maximumSignificantDigits: 2 })} ${unit}`;
}

/** What Diagnose will ask of the clusters, said before it is pressed. */
function costOf(world: Observed): string {
  const members = world.clusters.flatMap((cluster) => world.membersOf(cluster));
  const bytes = Math.max(0, ...members.map(({ name }) => world.health.get(name)?.bytes ?? 0));
  const costs = {
    etcd: `It hashes each etcd member’s whole store${bytes ? ` (${size(bytes)})` : ""}, one member at a time. On a large store that can delay writes for seconds.`,
    consul: "It reads every key and value of each Consul replica, and of its source.",
  };
  return Object.entries(costs)
    .flatMap(([product, cost]) => (members.some((member) => member.product === product) ? cost : []))
    .join(" ");
}

export function Diagnose({ bridge, player }: { bridge: BridgeSource; player: Player }): JSX.Element {
  const { observed } = player.scene.value;
  const [{ busy, error, notes = [] }, setState] = useState<{ busy?: boolean; error?: string; notes?: string[] }>({});
  const seconds = bridge.hello.value?.checkSeconds;
  const diagnose = async (): Promise<void> => {
    if (busy) return;
    setState({ busy: true });
    void player.follow();
    setState(await bridge.request({ op: "diagnose" }));
  };
  return (
    <section aria-label="Diagnosis">
      <h2 class="eyebrow">Checks</h2>
      <p class="live-note" id="live-cost">
        Diagnose runs {seconds ? `every ${seconds % 60 ? `${seconds} s` : `${seconds / 60} min`}, and ` : "only "}when
        you ask. {observed && costOf(observed)}
      </p>
      <button
        type="button"
        class="playground-wide"
        aria-describedby="live-cost"
        aria-disabled={busy}
        onClick={() => void diagnose()}
      >
        {busy ? "Diagnosing…" : "Diagnose"}
      </button>
      {error && (
        <p class="callout" role="alert">
          {error}
        </p>
      )}
      {diagnosesOf(observed).map((diagnosis) => (
        <Result key={nameOf(diagnosis)} diagnosis={diagnosis} />
      ))}
      <p class="live-note live-spared" role="status">
        {notes.join(" ")}
      </p>
    </section>
  );
}

function Result({ diagnosis }: { diagnosis: DiagnosisEvent }): JSX.Element {
  const { verdict, cluster, text, cost, keys = [], more = 0 } = diagnosis;
  const [shown, moreRows] = useRows(keys, 2, 3);
  return (
    <div class={`live-result live-${verdict}`}>
      <h3>
        {signs[verdict]} {headline(diagnosis)}
      </h3>
      <p class="live-note">
        {cluster} · checked at {timeOf(diagnosis)}
      </p>
      <p>{sentence(text)}</p>
      {keys.length > 0 && (
        <table aria-label={`Keys that differ in ${cluster}`}>
          {shown.map(({ key, holdings }) => (
            <tbody key={key}>
              <tr>
                <th scope="rowgroup" colSpan={2}>
                  <code>{clip(key, 120)}</code>
                </th>
              </tr>
              {holdings.map(({ holder, absent, value = "", revision }) => (
                <tr key={holder}>
                  <th scope="row">{holder}</th>
                  <td>
                    {absent ? <i>absent</i> : <code>{clip(value, 80) || '""'}</code>}
                    {!!revision && <span class="muted"> at {revision}</span>}
                  </td>
                </tr>
              ))}
            </tbody>
          ))}
          {moreRows && <tfoot>{moreRows}</tfoot>}
        </table>
      )}
      {cost && <p class="live-note">{cost}</p>}
      {more > 0 && <p class="live-note">Not listed: {count(more, "more key")}.</p>}
    </div>
  );
}
