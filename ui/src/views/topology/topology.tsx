import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Player } from "../../session/player";
import type { World } from "../../state/world";
import type { Framing } from "../framing";
import { clusterStanding, standingOf } from "../shared/standing";
import { useSize } from "../shared/use-size";
import { type Shape, shapesOf } from "./arrange";
import { ClusterBox, SiteBox } from "./boxes";
import { Caption } from "./caption";
import { Client, Observer } from "./client";
import { FaultMenu } from "./fault-menu";
import { type Layout, trimmed } from "./layout";
import { Link } from "./link";
import { Countdowns, Member } from "./member";
import type { Target } from "./picking";
import { ReplicaCard, type ReplicaSummary, replicasIn } from "./replica-card";
import { conditionOf, type DrawnLink, linksToDraw, type Survey, survey } from "./survey";
import { useLayout } from "./use-layout";
import { pointsOf, WanLinks } from "./wan-links";
import "./topology.css";
import "./sites.css";
import { Messages } from "./messages";

/** The height of the line that says what is unknown, in pixels. */
const legendHeight = 22;

interface TopologyProps {
  player: Player;
  label?: string;
  /** The clusters to draw, once one of them exists. */
  only?: string[];
  framing?: Framing;
}

/** The members and what joins them. Without messages in the trace, it leaves out timers and the state of links too. */
export function Topology({ player, label = "Topology", only = [], framing }: TopologyProps): JSX.Element {
  const scene = player.scene.value;
  const { world } = scene;
  const { hasMessages, isReal } = player.capabilities;
  const [frame, size] = useSize<HTMLDivElement>();
  const [target, setTarget] = useState<Target>();

  const isDrawn = (cluster: string): boolean => only.includes(cluster) || !only.some((name) => world.cluster(name));
  const shapes = shapesOf(world).filter(({ name, sites }) => isDrawn(name) && sites.length > 0);
  const replicas = replicasIn(scene).filter(({ source, destination }) => isDrawn(source) && isDrawn(destination));
  const { layout, wanted } = useLayout(shapes, replicas, size);
  const leastHeight = Math.ceil(wanted) + 2 + (hasMessages ? 0 : legendHeight);

  const pick = (picked: Target): void => {
    if (takesFaults(player)) setTarget(picked);
    const [member, other] = picked.members;
    if (!other) player.selection.value = { member };
  };

  return (
    <section class="card topology" aria-label={label} style={{ "--least": `${leastHeight}px` }}>
      <div class="picture" ref={frame}>
        {shapes.length === 0 && (
          <p class="empty muted">
            {isReal
              ? "No cluster has answered at this time."
              : "No cluster yet. The first command that needs one makes it."}
          </p>
        )}
        {size.width > 0 && shapes.length > 0 && (
          <svg
            width={size.width}
            height={Math.floor(layout.height)}
            aria-label={isReal ? "Members of the real clusters" : "Members and the links between them"}
          >
            <Picture player={player} shapes={shapes} replicas={replicas} layout={layout} onPick={pick} />
          </svg>
        )}
      </div>
      {!hasMessages && (
        <p class="topology-legend">The state of the dotted links is unknown, and so are the election timers.</p>
      )}
      <Caption player={player} framing={framing} />
      {target && <FaultMenu key={target} target={target} player={player} onClose={() => setTarget(undefined)} />}
    </section>
  );
}

function takesFaults({ capabilities }: Player): boolean {
  return capabilities.takesInput && !capabilities.isReal;
}

function selectedMember(player: Player): string | undefined {
  const selection = player.selection.value;
  return selection && "member" in selection ? selection.member : undefined;
}

interface PartProps {
  player: Player;
  layout: Layout;
  onPick: (target: Target) => void;
}

/** The parts of the picture, from the back to the front. */
function Picture(props: PartProps & { shapes: Shape[]; replicas: ReplicaSummary[] }): JSX.Element {
  const { player, shapes, replicas, layout, onPick } = props;
  const { world, observed, history, time } = player.scene.value;
  const { hasMessages } = player.capabilities;
  const surveys = shapes.map((shape) => survey(world, shape));
  const odd = history.findingsAt(time).flatMap(({ members = [], repaired }) => (repaired ? [] : members));
  return (
    <>
      {surveys.map((cluster) => (
        <Cluster key={cluster.shape.name} player={player} cluster={cluster} layout={layout} onPick={onPick} />
      ))}
      {layout.feeds.map(pointsOf).map((points) => (
        <polyline key={points} class="feed" points={points} />
      ))}
      {layout.stubs.map(pointsOf).map((points) => (
        <polyline key={points} class="replica-stub" points={points} />
      ))}
      {hasMessages ? (
        <WanLinks bridges={withConditions(world, shapes, layout)} onPick={onPick} />
      ) : (
        layout.wans.map(({ a, b, path }) => <polyline key={`${a} ${b}`} class="link-unknown" points={pointsOf(path)} />)
      )}
      {replicas.map((replica) => (
        <ReplicaCard
          key={replica.route}
          replica={replica}
          layout={layout}
          onPick={() => (player.selection.value = { route: replica.route })}
        />
      ))}
      {hasMessages ? <Client player={player} layout={layout} /> : <Observer player={player} layout={layout} />}
      {hasMessages && <Countdowns player={player} layout={layout} />}
      {surveys.flatMap(({ members, peers, cutOff }) =>
        members.map((member) => (
          <Member
            key={member.name}
            member={member}
            seen={observed && standingOf(observed, member)}
            odd={odd.includes(member.name)}
            cutOff={cutOff.has(member.name)}
            selected={member.name === selectedMember(player)}
            hasMenu={takesFaults(player)}
            peers={peers}
            layout={layout}
            onPick={onPick}
          />
        )),
      )}
      {hasMessages && <Messages player={player} layout={layout} />}
    </>
  );
}

/** The links between datacenters and sites, each with how it is faring. */
function withConditions(world: World, shapes: Shape[], { wans }: Layout) {
  return wans.map((wan) => ({
    ...wan,
    condition: conditionOf(world, membersAt(shapes, wan.a, wan.within), membersAt(shapes, wan.b, wan.within)),
  }));
}

/** The members of a datacenter, or of one site within a cluster. */
function membersAt(shapes: Shape[], end: string, within: string | undefined): string[] {
  const sites = shapes.find(({ name }) => name === (within ?? end))?.sites ?? [];
  return sites.filter(({ name }) => !within || name === end).flatMap(({ members }) => members);
}

/** A cluster's box, its sites, and the links between its members. */
function Cluster({ player, cluster, layout, onPick }: PartProps & { cluster: Survey }): JSX.Element {
  const { world, observed } = player.scene.value;
  const { name } = cluster.shape;
  const box = layout.boxes.get(name);
  const drawLink = ({ a, b, quiet, faint }: DrawnLink): JSX.Element | null => {
    const from = layout.seats.get(a);
    const to = layout.seats.get(b);
    if (!from || !to) return null;
    const ends = trimmed(from, to, from.radius, to.radius);
    if (!player.capabilities.hasMessages) {
      return <polyline key={`${a} ${b}`} class="link-unknown" points={pointsOf(ends)} />;
    }
    return (
      <g key={`${a} ${b}`} class={`${quiet ? "link-quiet" : ""} ${faint ? "link-faint" : ""}`}>
        <Link a={a} b={b} world={world} ends={ends} onPick={onPick} />
      </g>
    );
  };
  return (
    <g>
      {box && (
        <ClusterBox survey={cluster} box={box} seen={observed && clusterStanding(observed, name, cluster.members)} />
      )}
      {layout.regions
        .filter((region) => region.cluster === name)
        .map((region) => (
          <SiteBox key={region.site} survey={cluster} region={region} />
        ))}
      {linksToDraw(world, cluster, selectedMember(player)).map(drawLink)}
    </g>
  );
}
