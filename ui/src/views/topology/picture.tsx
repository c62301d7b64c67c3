import type { JSX } from "preact";
import type { Player } from "../../session/player";
import type { World } from "../../state/world";
import { type Framing, shows } from "../framing";
import { clusterStanding, standingOf } from "../shared/standing";
import type { SubjectRequest } from "../subject";
import { Agents } from "./agent";
import { annotate, endsOf } from "./annotations";
import { ClusterBox, SiteBox } from "./boxes";
import { Clients } from "./client";
import type { Layout } from "./layout";
import { Link, LinkLabels } from "./link";
import { Countdowns, Member } from "./member";
import { Messages } from "./messages";
import type { Target } from "./picking";
import { ReplicaCard, type ReplicaSummary } from "./replica-card";
import { CutLine, SideBox } from "./split";
import { SubjectArrows, SubjectWords } from "./subject-messages";
import { conditionOf, type DrawnLink, linksToDraw, type Survey, surveysOf } from "./survey";
import { pointsOf, WanLinks } from "./wan-links";

interface PartProps {
  player: Player;
  framing?: Framing;
  layout: Layout;
  onPick: (target: Target) => void;
}

interface PictureProps extends PartProps {
  replicas: ReplicaSummary[];
  requests: SubjectRequest[];
  /** The layout once the members have stopped moving. Words are placed for that, so that they do not jump about. */
  atRest: Layout;
}

export function takesFaults({ capabilities }: Player): boolean {
  return capabilities.takesInput && !capabilities.isReal;
}

export function selectedMember(player: Player): string | undefined {
  const selection = player.selection.value;
  return selection && "member" in selection ? selection.member : undefined;
}

/** The parts of the picture, from the back to the front. */
export function Picture({ replicas, requests, atRest, ...part }: PictureProps): JSX.Element {
  const { player, framing, layout } = part;
  const scene = player.scene.value;
  const { hasMessages } = player.capabilities;
  const surveys = surveysOf(scene.world, layout);
  const links = surveys.flatMap((cluster) => linksToDraw(scene.world, cluster, selectedMember(player), !!framing));
  const annotations = annotate(scene, atRest, { requests, links: hasMessages ? links : [], framing });
  return (
    <>
      {surveys.map((cluster) => (
        <Cluster key={cluster.shape.name} {...part} cluster={cluster} isAlone={surveys.length === 1} />
      ))}
      <Links {...part} links={links} />
      {annotations.messages.length > 0 && (
        <SubjectArrows player={player} layout={layout} messages={annotations.messages} />
      )}
      <Bridges {...part} />
      {replicas.map((replica) => (
        <ReplicaCard
          key={replica.route}
          replica={replica}
          layout={layout}
          onPick={() => (player.selection.value = { route: replica.route })}
        />
      ))}
      <Clients player={player} cards={annotations.clients} framing={framing} />
      <LinkLabels world={scene.world} labels={annotations.links} />
      <Members {...part} surveys={surveys} />
      {hasMessages && shows(framing, "timers") && <Countdowns player={player} layout={layout} />}
      {hasMessages && <Messages player={player} layout={layout} annotations={annotations} framing={framing} />}
      <SubjectWords messages={annotations.messages} />
    </>
  );
}

/** A cluster's box, its sides with the cuts between them, and its sites. */
function Cluster(props: PartProps & { cluster: Survey; isAlone: boolean }): JSX.Element {
  const { player, framing, cluster, isAlone, layout, onPick } = props;
  const { observed } = player.scene.value;
  const { name } = cluster.shape;
  const { fontSize } = layout.style;
  const box = layout.boxes.get(name);
  // The first lesson has single servers before it has the word "cluster".
  const isBare = cluster.members.length === 1 && !shows(framing, "terms");
  const own = <Part extends { cluster: string }>(parts: Part[]): Part[] =>
    parts.filter((part) => part.cluster === name);
  return (
    <g data-subject={framing?.subject.cluster === name ? `cluster ${name}` : undefined}>
      {box && !isBare && (
        <ClusterBox
          survey={cluster}
          box={box}
          seen={observed && clusterStanding(observed, name, cluster.members)}
          framing={framing}
          fontSize={fontSize}
          isLit={!isAlone && framing?.subject.cluster === name}
        />
      )}
      {own(layout.sides).map((placed, place) => (
        <SideBox key={place} survey={cluster} placed={placed} fontSize={fontSize} />
      ))}
      {own(layout.cuts).map((cut, place) => (
        <CutLine key={place} survey={cluster} cut={cut} onPick={onPick} />
      ))}
      {own(layout.regions).map((region) => (
        <SiteBox key={region.members[0]} survey={cluster} region={region} />
      ))}
    </g>
  );
}

function Links({ player, layout, links, onPick }: PartProps & { links: DrawnLink[] }): JSX.Element {
  const { world } = player.scene.value;
  const { hasMessages } = player.capabilities;
  return (
    <>
      {links.map((link) => {
        const key = `${link.a} ${link.b}`;
        const ends = endsOf(layout, link.a, link.b);
        if (!ends) return null;
        if (!hasMessages) return <polyline key={key} class="link-unknown" points={pointsOf(ends)} />;
        return <Link key={key} link={link} world={world} ends={ends} onPick={onPick} />;
      })}
    </>
  );
}

/** The lines between sites and datacenters, and to replicators. */
function Bridges({ player, layout, onPick }: PartProps): JSX.Element {
  const { world } = player.scene.value;
  const { hasMessages } = player.capabilities;
  return (
    <>
      {layout.feeds.map(pointsOf).map((points) => (
        <polyline key={points} class="feed" points={points} />
      ))}
      {layout.stubs.map(pointsOf).map((points) => (
        <polyline key={points} class="replica-stub" points={points} />
      ))}
      {hasMessages ? (
        <WanLinks bridges={withConditions(world, layout)} onPick={onPick} />
      ) : (
        layout.wans.map(({ a, b, path }) => <polyline key={`${a} ${b}`} class="link-unknown" points={pointsOf(path)} />)
      )}
    </>
  );
}

/** The links between datacenters and sites, each with how it is faring. */
function withConditions(world: World, { wans }: Layout) {
  return wans.map((wan) => {
    const [near, far] = wan.members ?? [world.cluster(wan.a)?.members, world.cluster(wan.b)?.members];
    return { ...wan, condition: conditionOf(world, near ?? [], far ?? []) };
  });
}

function Members({ player, framing, layout, surveys, onPick }: PartProps & { surveys: Survey[] }): JSX.Element {
  const { world, observed, history, time } = player.scene.value;
  const findings = history.findingsAt(time).filter(({ repaired }) => !repaired);
  const checksNaming = (name: string): string[] =>
    findings.filter(({ members }) => members?.includes(name)).map(({ check }) => check);
  return (
    <>
      {surveys.flatMap((cluster) =>
        cluster.members.map((member) => (
          <Member
            key={member.name}
            member={member}
            cluster={cluster}
            seen={observed && standingOf(observed, member)}
            broken={checksNaming(member.name)}
            selected={member.name === selectedMember(player)}
            hasMenu={takesFaults(player)}
            layout={layout}
            framing={framing}
            onPick={onPick}
          />
        )),
      )}
      {surveys.map(
        ({ shape: { name, agents } }) =>
          agents && (
            <Agents
              key={name}
              world={world}
              cluster={name}
              layout={layout}
              selected={selectedMember(player)}
              framing={framing}
              hasMenu={takesFaults(player)}
              onPick={onPick}
            />
          ),
      )}
    </>
  );
}
