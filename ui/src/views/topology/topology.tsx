import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Player } from "../../session/player";
import type { World } from "../../state/world";
import { lazy } from "../shared/lazy";
import { useSize } from "../shared/use-size";
import { type Shape, shapesOf } from "./arrange";
import { ClusterBox, SiteBox } from "./boxes";
import { Caption } from "./caption";
import { type Layout, trimmed } from "./layout";
import { Link } from "./link";
import { Countdowns, Member } from "./member";
import type { Target } from "./picking";
import { ReplicaCard } from "./replica-card";
import { conditionOf, type DrawnLink, linksToDraw, survey } from "./survey";
import { useLayout } from "./use-layout";
import { pointsOf, WanLinks } from "./wan-links";
import "./topology.css";
import "./sites.css";
import { Client } from "./client";
import { Messages } from "./messages";

const FaultMenu = lazy(async () => (await import("./fault-menu")).FaultMenu);

interface TopologyProps {
  player: Player;
  label?: string;
  /** The clusters to draw, once one of them exists. */
  only?: string[];
}

export function Topology({ player, label = "Topology", only = [] }: TopologyProps): JSX.Element {
  const scene = player.scene.value;
  const { world, history, time } = scene;
  const isDrawn = (cluster: string): boolean => only.includes(cluster) || !only.some((name) => world.cluster(name));
  const replicas = history.replication
    .replicasAt(time)
    .filter(({ source, destination }) => isDrawn(source) && isDrawn(destination));
  const [frame, size] = useSize<HTMLDivElement>();
  const [target, setTarget] = useState<Target>();

  const shapes = shapesOf(world).filter(({ name }) => isDrawn(name));
  const { layout, wanted } = useLayout(shapes, replicas, size);

  const surveys = shapes.map((shape) => survey(world, shape));
  const bridges = layout.wans.map((wan) => ({
    ...wan,
    condition: conditionOf(world, membersAt(shapes, wan.a, wan.within), membersAt(shapes, wan.b, wan.within)),
  }));
  const selection = player.selection.value;
  const selected = selection && "member" in selection ? selection.member : undefined;
  const odd = history.findingsAt(time).flatMap(({ members = [], repaired }) => (repaired ? [] : members));
  const pick = (picked: Target): void => {
    setTarget(picked);
    const [member, other] = picked.members;
    if (!other) player.selection.value = { member };
  };

  return (
    <section class="card topology" aria-label={label} style={{ "--least": `${Math.ceil(wanted) + 2}px` }}>
      <div class="picture" ref={frame}>
        {shapes.length === 0 && <p class="empty muted">No cluster yet. The first command that needs one makes it.</p>}
        {size.width > 0 && shapes.length > 0 && (
          <svg width={size.width} height={Math.floor(layout.height)} aria-label="Members and the links between them">
            {surveys.map((cluster) => {
              const box = layout.boxes.get(cluster.shape.name);
              return (
                <g key={cluster.shape.name}>
                  {box && <ClusterBox survey={cluster} box={box} />}
                  {layout.regions
                    .filter((region) => region.cluster === cluster.shape.name)
                    .map((region) => (
                      <SiteBox key={region.site} survey={cluster} region={region} />
                    ))}
                  <Links links={linksToDraw(world, cluster, selected)} world={world} layout={layout} onPick={pick} />
                </g>
              );
            })}
            {layout.feeds.map(pointsOf).map((points) => (
              <polyline key={points} class="feed" points={points} />
            ))}
            {layout.stubs.map(pointsOf).map((points) => (
              <polyline key={points} class="replica-stub" points={points} />
            ))}
            <WanLinks bridges={bridges} onPick={pick} />
            {replicas.map((replica) => (
              <ReplicaCard key={replica.route} player={player} scene={scene} replica={replica} layout={layout} />
            ))}
            <Client player={player} layout={layout} />
            <Countdowns player={player} layout={layout} />
            {surveys.flatMap(({ members, peers, stranded }) =>
              members.map((member) => (
                <Member
                  key={member.name}
                  member={member}
                  odd={odd.includes(member.name)}
                  stranded={stranded.has(member.name)}
                  selected={member.name === selected}
                  peers={peers}
                  layout={layout}
                  onPick={pick}
                />
              )),
            )}
            <Messages player={player} layout={layout} />
          </svg>
        )}
      </div>
      <Caption player={player} />
      {target && <FaultMenu key={target} target={target} player={player} onClose={() => setTarget(undefined)} />}
    </section>
  );
}

/** The members of a datacenter, or of one site within a cluster. */
function membersAt(shapes: Shape[], end: string, within: string | undefined): string[] {
  const sites = shapes.find(({ name }) => name === (within ?? end))?.sites ?? [];
  return sites.filter(({ name }) => !within || name === end).flatMap(({ members }) => members);
}

interface LinksProps {
  links: DrawnLink[];
  world: World;
  layout: Layout;
  onPick: (target: Target) => void;
}

function Links({ links, world, layout, onPick }: LinksProps): JSX.Element {
  return (
    <>
      {links.map(({ a, b, quiet, faint }) => {
        const [from, to] = [layout.seats.get(a), layout.seats.get(b)];
        if (!from || !to) return null;
        return (
          <g key={`${a} ${b}`} class={`${quiet ? "link-quiet" : ""} ${faint ? "link-faint" : ""}`}>
            <Link a={a} b={b} world={world} ends={trimmed(from, to, from.radius, to.radius)} onPick={onPick} />
          </g>
        );
      })}
    </>
  );
}
