import type { JSX } from "preact";
import type { Player } from "../../session/player";
import type { Scene } from "../../session/scene";
import { beliefsIn } from "../../state/locks";
import { clip } from "../../state/words";
import type { Framing } from "../framing";
import { ColumnHeadings } from "../shared/tables";
import { mainCluster } from "../subject";
import { ConsulLocks } from "./consul-locks";
import { useRows } from "./rows";

/** Who believes that they hold or wait for each lock, beside what the store says. A step shows one datacenter's. */
export function Locks({ player, framing }: { player: Player; framing?: Framing }): JSX.Element {
  const scene = player.scene.value;
  const datacenters = scene.world.clusters.filter(({ product }) => product === "consul").map(({ name }) => name);
  const shown = framing ? datacenters.filter((name) => name === mainCluster(scene, framing)) : datacenters;
  return (
    <>
      <EtcdLocks scene={scene} named={framing?.subject.locks ?? []} />
      {shown.map((name) => (
        <ConsulLocks key={name} player={player} cluster={name} isNamed={datacenters.length > 1} framing={framing} />
      ))}
    </>
  );
}

function EtcdLocks({ scene, named }: { scene: Scene; named: readonly string[] }): JSX.Element | null {
  const { world } = scene;
  const locks = world.clusters.flatMap(({ name, product }) => (product === "etcd" ? beliefsIn(scene, name) : []));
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
              <tr key={key} data-subject={named.includes(name) ? `lock ${name}` : undefined}>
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
