import type { JSX } from "preact";
import type { ReplicatorEvent } from "../../generated/protocol";
import type { LivePlayer } from "../../session/live";
import { useSize } from "../shared/use-size";
import { shapesOf } from "../topology/arrange";
import { ClusterBox } from "../topology/boxes";
import { Caption } from "../topology/caption";
import { type Layout, trimmed } from "../topology/layout";
import { Pill } from "../topology/link";
import { Member } from "../topology/member";
import { asButton } from "../topology/picking";
import { linksToDraw, survey } from "../topology/survey";
import { useLayout } from "../topology/use-layout";
import { pointsOf } from "../topology/wan-links";
import { clusterStanding, lagInWords, standingOf } from "./standing";

/** The simulator's picture, less all that a real server does not show: timers, messages and the state of links. */
export function LiveTopology({ player }: { player: LivePlayer }): JSX.Element {
  const { world } = player;
  const [frame, size] = useSize<HTMLDivElement>();
  const shapes = shapesOf(world).filter(({ sites }) => sites.length > 0);
  const replicators = [...world.replicators.values()].filter(
    ({ running, source, destination }) => running && world.cluster(source) && world.cluster(destination),
  );
  const { layout, wanted } = useLayout(shapes, replicators, size);
  const selection = player.selection.value;
  const selected = selection && "member" in selection ? selection.member : undefined;
  const odd = [...world.findings.values()].flatMap(({ members = [] }) => members);
  const surveys = shapes.map((shape) => survey(world, shape));
  const { client } = layout;
  return (
    <section class="card topology" aria-label="Topology" style={{ "--least": `${Math.ceil(wanted) + 24}px` }}>
      <div class="picture" ref={frame}>
        {shapes.length === 0 && <p class="empty muted">No cluster has answered at this time.</p>}
        {size.width > 0 && shapes.length > 0 && (
          <svg width={size.width} height={Math.floor(layout.height)} aria-label="Members of the real clusters">
            {surveys.map((cluster) => {
              const { name } = cluster.shape;
              const box = layout.boxes.get(name);
              return (
                <g key={name}>
                  {box && (
                    <ClusterBox survey={cluster} box={box} seen={clusterStanding(world, name, cluster.members)} />
                  )}
                  {linksToDraw(world, cluster, selected).map(({ a, b }) => {
                    const [from, to] = [layout.seats.get(a), layout.seats.get(b)];
                    const ends = from && to && trimmed(from, to, from.radius, to.radius);
                    return ends && <polyline key={`${a} ${b}`} class="live-link" points={pointsOf(ends)} />;
                  })}
                </g>
              );
            })}
            {layout.wans.map(({ a, b, path }) => (
              <polyline key={`${a} ${b}`} class="live-link" points={pointsOf(path)} />
            ))}
            {layout.feeds.map(pointsOf).map((points) => (
              <polyline key={points} class="feed" points={points} />
            ))}
            {layout.stubs.map(pointsOf).map((points) => (
              <polyline key={points} class="replica-stub" points={points} />
            ))}
            {replicators.map((replicator) => (
              <Replicator key={replicator.route} player={player} replicator={replicator} layout={layout} />
            ))}
            <g class="client">
              <rect {...client} rx="8" />
              <text class="name" x={client.x + client.width / 2} y={client.y + client.height / 2 - 2}>
                bridge
              </text>
              <text class="term" x={client.x + client.width / 2} y={client.y + client.height / 2 + 13}>
                {player.hello.value?.allowWrites ? "may write" : "only reads"}
              </text>
            </g>
            {surveys.flatMap(({ members, peers }) =>
              members.map((member) => (
                <Member
                  key={member.name}
                  member={member}
                  seen={standingOf(world, member)}
                  odd={odd.includes(member.name)}
                  stranded={false}
                  selected={member.name === selected}
                  peers={peers}
                  layout={layout}
                  onPick={() => (player.selection.value = { member: member.name })}
                />
              )),
            )}
          </svg>
        )}
      </div>
      <p class="live-legend">The state of the dotted links is unknown, and so are the election timers.</p>
      <Caption player={player} />
    </section>
  );
}

interface ReplicatorProps {
  player: LivePlayer;
  replicator: ReplicatorEvent;
  layout: Layout;
}

function Replicator({
  player,
  replicator: { route, program, destination },
  layout,
}: ReplicatorProps): JSX.Element | null {
  const card = layout.cards.get(route);
  if (!card) return null;
  const lag = player.world.lags.get(route);
  const broken = [...player.world.findings.values()].some(({ replica }) => replica === route);
  const [progress, state] = [`checkpoint ${lag?.checkpoint ?? "?"}`, broken ? "✕ drifted" : lagInWords(lag)];
  const [x, middle] = [card.x + card.width / 2, card.y + card.height / 2];
  return (
    <g
      class={broken ? "replica broken" : "replica"}
      {...asButton(`Replica in ${destination}: ${progress}, ${state}`, () => (player.selection.value = { route }))}
    >
      <rect {...card} rx="8" />
      <text class="name" x={x} y={middle - 3}>
        {program}
      </text>
      <text class="term" x={x} y={middle + 12}>
        {progress}
      </text>
      <Pill
        at={{ x, y: card.y + card.height + 13 }}
        text={state}
        tone={broken ? "bad" : lag?.checkpoint === lag?.source ? "plain" : "warn"}
      />
    </g>
  );
}
