import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ClusterEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { upTo } from "../../state/timed";
import { clip, duration } from "../../state/words";
import { isLeader, isUp, type World } from "../../state/world";
import { useSize } from "../shared/use-size";
import { FaultMenu, type Target } from "./fault-menu";
import { arrange, fitted } from "./federation";
import { type Box, trimmed } from "./layout";
import { Link } from "./link";
import { Countdowns, Member } from "./member";
import { ReplicaCard } from "./replica-card";
import "./topology.css";
import { Client, Messages } from "./traffic";

export function Topology({ player }: { player: Player }): JSX.Element {
  const scene = player.scene.value;
  const { world, history, time } = scene;
  const replicas = history.replication.replicasAt(time);
  const [frame, size] = useSize<HTMLDivElement>();
  const [target, setTarget] = useState<Target>();
  const { layout, scale } = fitted(world.clusters, replicas, size);
  const odd = history.findingsAt(time).flatMap(({ members = [], repaired }) => (repaired ? [] : members));
  const pick = (picked: Target): void => {
    setTarget(picked);
    const [member, other] = picked.members;
    if (!other) player.selection.value = { member };
  };

  return (
    <section
      class="card topology"
      aria-label="Topology"
      style={{ "--least": `${arrange(world.clusters, replicas, { ...size, height: 0 }).height}px` }}
    >
      <div class="picture" ref={frame}>
        {world.clusters.length === 0 && (
          <p class="empty muted">No cluster yet. The first command that needs one makes it.</p>
        )}
        {size.width > 0 && world.clusters.length > 0 && (
          <svg
            width={size.width}
            height={Math.floor(layout.height * scale)}
            viewBox={`0 0 ${layout.width} ${layout.height}`}
            aria-label="Members and the links between them"
          >
            {world.clusters.map((cluster) => {
              const box = layout.boxes.get(cluster.name);
              return (
                <g key={cluster.name}>
                  {box && <ClusterBox cluster={cluster} world={world} box={box} />}
                  {cluster.members.flatMap((a, place) =>
                    cluster.members.slice(place + 1).map((b) => {
                      const [from, to] = [layout.seats.get(a), layout.seats.get(b)];
                      const ends =
                        from &&
                        to &&
                        !hasGone(world, a) &&
                        !hasGone(world, b) &&
                        trimmed(from, to, from.radius, to.radius);
                      return ends && <Link key={`${a} ${b}`} a={a} b={b} world={world} ends={ends} onPick={pick} />;
                    }),
                  )}
                </g>
              );
            })}
            {layout.wans.map(({ a, b, ends }) => (
              <Link key={`${a} ${b}`} a={a} b={b} world={world} ends={ends} name="WAN" onPick={pick} />
            ))}
            {layout.feeds.map(({ a, b, ends: [from, to] }) => (
              <line key={`${a} ${b}`} class="feed" x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
            ))}
            {replicas.map((replica) => (
              <ReplicaCard key={replica.route} player={player} scene={scene} replica={replica} layout={layout} />
            ))}
            <Client player={player} layout={layout} />
            {[...world.members.values()].map((member) => (
              <Member
                key={member.name}
                member={member}
                odd={odd.includes(member.name)}
                peers={world.spokesman(member.process.cluster)?.peers}
                layout={layout}
                onPick={pick}
              />
            ))}
            <Countdowns player={player} layout={layout} />
            <Messages player={player} layout={layout} />
          </svg>
        )}
      </div>
      <Caption player={player} />
      {target && <FaultMenu key={target} target={target} player={player} onClose={() => setTarget(undefined)} />}
    </section>
  );
}

/** A server that is down and out of the configuration has no links worth drawing. */
function hasGone(world: World, name: string): boolean {
  const process = world.members.get(name)?.process;
  const { voters, learners = [] } = world.spokesman(process?.cluster ?? "")?.peers ?? {};
  return process?.status === "stopped" && voters !== undefined && ![...voters, ...learners].includes(name);
}

function ClusterBox({ cluster, world, box }: { cluster: ClusterEvent; world: World; box: Box }): JSX.Element {
  const members = world.membersOf(cluster);
  const voters = world.spokesman(cluster.name)?.peers?.voters ?? [];
  const up = members.filter((member) => isUp(member) && voters.includes(member.name)).length;
  const quorum = Math.floor(voters.length / 2) + 1;
  const problem = voters.length > 0 && up < quorum ? "no quorum" : !members.some(isLeader) && "no leader";
  const roomy = box.width > 420;
  const tally =
    voters.length > 0
      ? `${up} of ${voters.length}${roomy && !problem ? ` voters up, quorum is ${quorum}` : ""}`
      : "no voters";

  const versions = [...new Set(members.map(({ process }) => process.version))].join(" / ");
  const isModel = cluster.product === "consul";
  const product = isModel ? `Consul ${versions}, modelled` : `${cluster.product} ${versions}`;
  const named = cluster.name !== cluster.product;
  return (
    <g class="cluster">
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="9" />
      <text class="cluster-name" x={box.x + 12} y={box.y + 20}>
        {named ? clip(cluster.name, 16) : product}
      </text>
      {named && (
        <text class="product" x={box.x + 12} y={box.y + 33}>
          {roomy || !isModel ? product : "Consul model"}
        </text>
      )}
      <text class={problem ? "quorum bad" : "quorum good"} x={box.x + box.width - 12} y={box.y + 20}>
        {problem ? `✕ ${problem} · ${tally}` : `✓ ${tally}`}
      </text>
    </g>
  );
}

/** Says what just happened. While the run plays, details would go by too fast to read. */
function Caption({ player }: { player: Player }): JSX.Element {
  const { history, time } = player.scene.value;
  const recent = upTo(history.moments, time, 200);
  const stepping = player.stepping.value;
  const lastNews =
    recent.findLast(({ t, weight }) => weight === "broken" && t > time - 10_000) ??
    recent.findLast(({ weight }) => weight !== "detail");
  const instant = stepping ? recent.at(-1)?.t : lastNews?.t;
  const told = recent.filter(({ t, weight }) => t === instant && (stepping || weight !== "detail"));
  const gravest = told.findLast(({ weight }) => weight === "broken" || weight === "fault");
  const quiet = stepping ? player.cursor.value - (instant ?? 0) : 0;
  const text =
    quiet > 1_000_000
      ? `Nothing but heartbeats for ${duration(quiet)}.`
      : (gravest ? [gravest] : told).map((moment) => moment.text).join(" ");
  return (
    <p class={`caption ${gravest?.weight ?? ""}`} aria-live={stepping ? "polite" : "off"}>
      <span>{text}</span>
    </p>
  );
}
