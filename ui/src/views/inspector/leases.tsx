import type { JSX } from "preact";
import type { Player } from "../../session/player";
import type { Lease } from "../../state/leases";
import { clip } from "../../state/words";
import { ColumnHeadings } from "../shared/tables";
import { useRows } from "./rows";

const mostKeys = 3;

export function Leases({ player }: { player: Player }): JSX.Element | null {
  const { world, history, time } = player.scene.value;
  const leases = history.leases.at(time, world, history.elections);
  const [shown, more] = useRows(leases, 2);
  if (leases.length === 0) return null;
  return (
    <>
      <h3 class="eyebrow">Leases</h3>
      <table class="leases" aria-label="Leases">
        <ColumnHeadings names={["ID and keys", "Time left"]} />
        <tbody>
          {shown.map((lease) => (
            <tr key={`${lease.cluster} ${lease.id}`}>
              <th scope="row">
                <code>
                  {lease.id}
                  {world.clusters.length > 1 && <span class="muted"> in {clip(lease.cluster, 16)}</span>}
                </code>
                <div class="attached muted">
                  {lease.keys.slice(0, mostKeys).map((key) => (
                    <code key={key}>{clip(key, 40)}</code>
                  ))}
                  {lease.keys.length > mostKeys && `and ${lease.keys.length - mostKeys} more`}
                  {lease.keys.length === 0 && "no keys"}
                </div>
              </th>
              <TimeLeft player={player} lease={lease} />
            </tr>
          ))}
          {more}
        </tbody>
      </table>
      {leases.some(({ expiry }) => expiry === undefined) && (
        <p class="footnote">Only a leader counts a lease down. The next one starts each afresh.</p>
      )}
    </>
  );
}

/** It alone reads the cursor, so the rest of the table is not drawn on every frame. */
function TimeLeft({ player, lease: { ttl, expiry } }: { player: Player; lease: Lease }): JSX.Element {
  if (expiry === undefined) return <td class="warn">no leader</td>;
  const left = Math.max(expiry - player.cursor.value, 0) / 1_000_000;
  const share = Math.min(left / ttl, 1);
  return (
    <td class={share < 0.3 ? "warn" : undefined}>
      {left === 0 ? "expiring" : `${left.toFixed(left < 100 ? 1 : 0)} of ${ttl} s`}
      <span class="gauge" style={{ "--share": share.toFixed(3) }} />
    </td>
  );
}
