import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { DiagnosisEvent } from "../../generated/protocol";
import type { LivePlayer } from "../../session/live";
import { nameOf } from "../../state/observed";
import { sentence } from "../../state/tell-observed";
import { clip, count, headlineOf } from "../../state/words";
import { useRows } from "../inspector/rows";

const gravity = { broken: 0, undecided: 1, holds: 2 };
const looks = { broken: "bad", undecided: "repaired", holds: "good" };
const signs = { broken: "✕", undecided: "?", holds: "✓" };

function diagnosesOf(player: LivePlayer): DiagnosisEvent[] {
  return [...player.world.diagnoses.values()].sort((a, b) => gravity[a.verdict] - gravity[b.verdict]);
}

function headline({ check, verdict }: DiagnosisEvent): string {
  if (verdict === "broken") return headlineOf(check);
  if (verdict === "undecided") return `No verdict on ${check === "replica" ? "the replica" : check}`;
  return check === "replica" ? "Replica matched" : "Members agreed";
}

/** The gravest result, with its time. It speaks only of checks that ran. */
export function LiveVerdict({ player, onShow }: { player: LivePlayer; onShow(): void }): JSX.Element {
  const [worst] = diagnosesOf(player);
  const where = worst && player.world.clusters.length > 1 ? `${worst.cluster}: ` : "";
  const when = worst?.verdict === "holds" ? ` at ${player.timeOfDay(worst.t)}` : "";
  return (
    <button type="button" class={`verdict ${worst ? looks[worst.verdict] : "live-unchecked"}`} onClick={onShow}>
      {worst ? signs[worst.verdict] : "–"}
      <span class="verdict-words"> {worst ? where + headline(worst) + when : "Not checked"}</span>
    </button>
  );
}

export function Diagnose({ player }: { player: LivePlayer }): JSX.Element {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  const seconds = player.hello.value?.checkSeconds;
  const diagnose = async (): Promise<void> => {
    if (busy) return;
    setState({ busy: true });
    player.follow();
    setState({ error: (await player.request({ op: "diagnose" })).error });
  };
  return (
    <section aria-label="Diagnosis">
      <h2 class="eyebrow">Checks</h2>
      <p class="live-note">
        Compares members with each other, and a replica with its source. Hashing loads a server, so it runs{" "}
        {seconds ? `every ${seconds % 60 ? `${seconds} s` : `${seconds / 60} min`}, and ` : "only "}when you ask.
      </p>
      <button type="button" class="playground-wide" aria-disabled={busy} onClick={() => void diagnose()}>
        {busy ? "Diagnosing…" : "Diagnose"}
      </button>
      {error && (
        <p class="callout" role="alert">
          {error}
        </p>
      )}
      {diagnosesOf(player).map((diagnosis) => (
        <Result key={nameOf(diagnosis)} diagnosis={diagnosis} time={player.timeOfDay(diagnosis.t)} />
      ))}
    </section>
  );
}

function Result({ diagnosis, time }: { diagnosis: DiagnosisEvent; time: string }): JSX.Element {
  const { verdict, cluster, text, keys = [], more = 0 } = diagnosis;
  const [shown, moreRows] = useRows(keys, 2, 3);
  return (
    <div class={`live-result live-${verdict}`}>
      <h3>
        {signs[verdict]} {headline(diagnosis)}
      </h3>
      <p class="live-note">
        {cluster} · reported at {time}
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
      {more > 0 && <p class="live-note">Not listed: {count(more, "more key")}.</p>}
    </div>
  );
}
