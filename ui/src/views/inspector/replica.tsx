import type { JSX } from "preact";
import type { Player } from "../../session/player";
import type { Scene } from "../../session/scene";
import type { Subject } from "../../state/moments";
import {
  type Decision,
  decisionsOf,
  differs,
  isMirror,
  type Pairing,
  type Pass,
  pairings,
  type Replica,
} from "../../state/replication";
import { clip, count } from "../../state/words";
import { ColumnHeadings } from "../shared/tables";
import { useRows } from "./rows";

const firstRows = 6;
const briefRows = 3;
const mostPasses = 6;

function chosenPass({ passes }: Replica, selection: Subject | undefined): Pass | undefined {
  const id = selection && "route" in selection ? selection.pass : undefined;
  return passes.find(({ start }) => start.id === id) ?? passes.at(-1);
}

interface ReplicaProps {
  player: Player;
  scene: Scene;
  replica: Replica;
  /** With this it is brief, as a story's step needs it: a few rows, starting with these keys, and no explanation. */
  firstKeys?: string[];
}

/** The source beside the replica, with what one pass decided about each key. */
export function ReplicaDetails({ player, scene, replica, firstKeys }: ReplicaProps): JSX.Element {
  const isBrief = firstKeys !== undefined;
  const mirror = isMirror(replica);
  const pass = chosenPass(replica, player.selection.value);
  const held = pairings(scene.world, replica);
  const decisions = decisionsOf(pass, held);
  const heldKeys = new Set(held.map(({ key }) => key));
  const gone = [...decisions.keys()].filter((key) => !heldKeys.has(key));
  const rankOf = (row: Pairing): number => (firstKeys?.includes(row.key) ? 2 : Number(differs(row)));
  const rows = [...held, ...gone.map((key): Pairing => ({ key }))].sort(
    (a, b) => rankOf(b) - rankOf(a) || a.key.localeCompare(b.key, "en", { numeric: true }),
  );
  const [shown, more] = useRows(rows, 4, isBrief ? briefRows : firstRows);
  const folder = commonFolder(rows.map(({ key }) => key));
  const broken = scene.history
    .findingsAt(scene.time)
    .some((finding) => finding.replica === replica.route && !finding.repaired);

  return (
    <>
      {!isBrief && (
        <p class="eyebrow">
          {replica.source} → {replica.destination}
        </p>
      )}
      <h2>
        {headline(rows, mirror ? new Map() : decisions)}
        {isBrief && pass && !mirror && <small class="muted"> Checkpoint {replica.checkpoint}</small>}
      </h2>
      {!isBrief && mirror && (
        <p class="summary muted">
          make-mirror copies the live keys once, and then each change. It saves no position, and leaves alone any key
          that only the replica has.
        </p>
      )}
      {!isBrief && pass && !mirror && (
        <p class="summary muted">
          This pass copies a key only if its index is above {pass.start.checkpoint}, and deletes any that its listing
          lacks. It never compares values.
        </p>
      )}
      <table aria-label="Source against replica">
        <ColumnHeadings
          names={[
            (isBrief ? "" : clip(folder, 22)) || "Key",
            isBrief ? replica.source : "Source",
            "Pass",
            isBrief ? replica.destination : "Replica",
          ]}
        />
        <tbody>
          {shown.map((row) => (
            <tr key={row.key}>
              <th scope="row">
                <code>{clip(row.key.slice(folder.length), 60)}</code>
              </th>
              <td>
                <code>{row.source ? clip(row.source.value, 40) : "—"}</code>
                {row.source && (
                  <small class="muted">
                    {mirror ? "revision" : "index"} {row.source.revision}
                  </small>
                )}
              </td>
              <td>{decisions.get(row.key)?.action ?? "—"}</td>
              <td class={!differs(row) ? "" : broken ? "odd" : "behind"}>
                {row.copy ? <code>{clip(row.copy.value, 40)}</code> : row.source ? "missing" : "—"}
              </td>
            </tr>
          ))}
          {more}
        </tbody>
      </table>
    </>
  );
}

function headline(rows: Pairing[], decisions: Map<string, Decision>): string {
  const wrong = rows.filter(differs);
  const skipped = wrong.filter(
    ({ key, source }) => decisions.get(key)?.action === "skip" && decisions.get(key)?.index === source?.revision,
  );
  if (wrong.length === 0) return "The replica equals its source";
  if (skipped.length > 0) return `Skipped, though ${skipped.some(({ copy }) => !copy) ? "missing" : "outdated"}`;
  if (wrong.some(({ key, source }) => source && decisions.get(key)?.action === "delete"))
    return "Deleted, though the source has them";
  return `The replica differs in ${count(wrong.length, "key")}`;
}

function commonFolder([first = "", ...others]: string[]): string {
  let folder = first.slice(0, first.lastIndexOf("/") + 1);
  while (others.some((key) => !key.startsWith(folder)))
    folder = folder.slice(0, folder.slice(0, -1).lastIndexOf("/") + 1);
  return folder;
}

export function Passes({ player, replica }: { player: Player; replica: Replica }): JSX.Element | null {
  const chosen = chosenPass(replica, player.selection.value);
  if (!chosen) return null;
  const mirror = isMirror(replica);
  return (
    <>
      <h3 class="eyebrow">Passes{replica.passes.length > mostPasses && ` · the last ${mostPasses}`}</h3>
      <table aria-label="Passes">
        <ColumnHeadings
          names={[mirror ? "Changes" : "Listing", "Copied", "Deleted", mirror ? "Revision" : "Checkpoint"]}
        />
        <tbody>
          {replica.passes.slice(-mostPasses).map(({ start, decisions, end }) => {
            const [copied, deleted] = ["copy", "delete"].map(
              (kind) => decisions.filter(({ action }) => action === kind).length,
            );
            const after = !end
              ? " → …"
              : !end.saved
                ? ", cut short"
                : end.index !== start.checkpoint && ` → ${end.index}`;
            return (
              <tr key={start.id} class={start === chosen.start ? "chosen" : undefined}>
                <th scope="row" class={start.listed === 0 && deleted ? "warn" : undefined}>
                  <button
                    type="button"
                    class="choose"
                    aria-pressed={start === chosen.start}
                    onClick={() => (player.selection.value = { route: replica.route, pass: start.id })}
                  >
                    {start.listed === 0 ? "empty" : count(start.listed, "key")} via {start.member}
                  </button>
                </th>
                <td>{copied}</td>
                <td class={start.listed === 0 && deleted ? "warn" : undefined}>{deleted}</td>
                <td>
                  {start.checkpoint}
                  {after}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </>
  );
}

export function Renders({ scene: { history, time } }: { scene: Scene }): JSX.Element {
  return (
    <>
      {history.replication.rendersAt(time).map(({ path, member, text }) => (
        <section key={path} aria-label={`Rendered ${path}`} class="render">
          <h3 class="eyebrow">
            {clip(path, 30)} · rendered through {member}
          </h3>
          <pre class="rendered">{clip(text, 2000)}</pre>
        </section>
      ))}
    </>
  );
}
