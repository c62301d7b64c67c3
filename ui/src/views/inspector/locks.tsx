import type { JSX } from "preact";
import type { Scene } from "../../session/scene";
import { upTo } from "../../state/timed";
import { clip } from "../../state/words";
import { ColumnHeadings } from "../shared/tables";
import { useRows } from "./rows";

/** Who believes that they hold or wait for each lock, beside what the store says. */
export function Locks({ scene: { world, history, time } }: { scene: Scene }): JSX.Element | null {
  const latest = new Map(upTo(history.locks, time, 1000).map((lock) => [`${lock.cluster} ${lock.key}`, lock]));
  const locks = [...latest.values()].filter(({ state }) => state !== "left");
  const [shown, more] = useRows(locks, 3);
  if (locks.length === 0) return null;
  return (
    <>
      <h3 class="eyebrow">Locks</h3>
      <table aria-label="Locks">
        <ColumnHeadings names={["Lock", "Client believes", "Its key"]} />
        <tbody>
          {shown.map(({ cluster, key, name, client, state }) => {
            const kept = world.spokesman(cluster)?.keys.has(key);
            return (
              <tr key={key}>
                <th scope="row">
                  <code>{clip(name, 40)}</code>
                </th>
                <td>
                  {client} {state === "holding" ? <strong>holds it</strong> : "waits"}
                </td>
                <td class={kept ? undefined : "warn"}>{kept ? "in the store" : "gone"}</td>
              </tr>
            );
          })}
          {more}
        </tbody>
      </table>
    </>
  );
}
