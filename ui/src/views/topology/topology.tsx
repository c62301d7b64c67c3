import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ClusterEvent } from "../../generated/protocol";
import type { App } from "../../session/app";
import type { Player } from "../../session/player";
import { upTo } from "../../state/history";
import { duration } from "../../state/words";
import { isLeader, isUp, type MemberState } from "../../state/world";
import { useSize } from "../shared/use-size";
import { FaultMenu, type Target } from "./fault-menu";
import { type Box, fitted, layOut } from "./layout";
import { Link } from "./link";
import { Countdowns, Member } from "./member";
import "./topology.css";
import { Client, Messages } from "./traffic";

export function Topology({ app, player }: { app: App; player: Player }): JSX.Element {
  const { world, history, time } = player.scene.value;
  const [frame, size] = useSize<HTMLDivElement>();
  const [target, setTarget] = useState<Target>();
  const { layout, scale } = fitted(world.clusters, size);
  const odd = history.findingsAt(time).flatMap(({ members = [], repaired }) => (repaired ? [] : members));
  const pick = (picked: Target): void => {
    setTarget(picked);
    const [member, other] = picked.members;
    if (!other) app.selection.value = { member };
  };

  return (
    <section
      class="card topology"
      aria-label="Topology"
      style={{ "--least": `${layOut(world.clusters, { ...size, height: 0 }).height}px` }}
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
              const [box, members] = [layout.boxes.get(cluster.name), world.membersOf(cluster)];
              return (
                <g key={cluster.name}>
                  {box && <ClusterBox cluster={cluster} members={members} box={box} />}
                  {cluster.members.flatMap((a, place) =>
                    cluster.members
                      .slice(place + 1)
                      .map((b) => <Link key={`${a} ${b}`} a={a} b={b} world={world} layout={layout} onPick={pick} />),
                  )}
                </g>
              );
            })}
            <Client player={player} layout={layout} />
            {[...world.members.values()].map((member) => (
              <Member key={member.name} member={member} odd={odd.includes(member.name)} layout={layout} onPick={pick} />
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

function ClusterBox({
  cluster,
  members,
  box,
}: {
  cluster: ClusterEvent;
  members: MemberState[];
  box: Box;
}): JSX.Element {
  const versions = [...new Set(members.map(({ process }) => process.version))].join(" / ");
  const name = cluster.name === cluster.product ? "" : `${cluster.name} · `;
  const [up, quorum] = [members.filter(isUp).length, Math.floor(members.length / 2) + 1];
  const count = `${up} of ${members.length} up${box.width > 400 ? `, quorum is ${quorum}` : ""}`;
  const problem = up < quorum ? "no quorum" : !members.some(isLeader) && "no leader";
  return (
    <g class="cluster">
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="9" />
      <text class="cluster-name" x={box.x + 12} y={box.y + 20}>
        {name}
        {cluster.product} {versions}
      </text>
      <text class={problem ? "quorum bad" : "quorum good"} x={box.x + box.width - 12} y={box.y + 20}>
        {problem ? `✕ ${problem} · ${count}` : `✓ ${count}`}
      </text>
    </g>
  );
}

/** Says what just happened. While the run plays, details would go by too fast to read. */
function Caption({ player }: { player: Player }): JSX.Element {
  const { history, time } = player.scene.value;
  const recent = upTo(history.moments, time, 200);
  const stepping = player.stepping.value;
  const lastNews = recent.findLast(({ weight }) => weight !== "detail");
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
