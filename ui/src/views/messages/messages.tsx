import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Player } from "../../session/player";
import type { Heartbeats } from "../../state/heartbeats";
import { countUpTo } from "../../state/timed";
import type { Phase } from "../../state/traffic";
import { clip, count, duration, preciseTime } from "../../state/words";
import { CursorLine, Pager } from "../shared/pager";
import { pixels } from "../shared/pixels";
import { focusedCluster } from "../shared/selection";
import type { Tick } from "../shared/time-axis";
import { chosenTrail } from "../shared/trail";
import { useSize } from "../shared/use-size";
import { rove, useWindow } from "../shared/use-window";
import { Arrows, bandHalf, type Sheet } from "./arrows";
import { layOut } from "./layout";
import "./messages.css";

const nameWidth = 62;
const rulerHeight = 30;
const [leastPitch, mostPitch] = [26, 84];
/** A gap this long is drawn as a quiet band. */
const shortestLull = 10_000;

/** A space-time diagram: a lifeline for each member and client, and an arrow for each message. */
export function MessageDiagram({ player }: { player: Player }): JSX.Element {
  const [scene, selection] = [player.scene.value, player.selection.value];
  const { world, history } = scene;
  const view = useWindow(player);
  const [frame, size] = useSize<HTMLDivElement>();
  const [zoom, setZoom] = useState(1);
  // A cluster chosen here holds until something is selected elsewhere.
  const [chosen, setChosen] = useState<{ name: string; during: typeof selection }>();
  const cluster = world.cluster(chosen && chosen.during === selection ? chosen.name : focusedCluster(scene, selection));
  const { name = "", members = [] } = cluster ?? {};

  const width = Math.max(size.width - nameWidth, 100);
  const end = player.playing.value ? Math.max(player.end.peek(), view.now) : player.end.value;
  const { axis, arrows } = layOut(history.traffic, name, members, { centre: view.centre, end, width, zoom });
  const others = [...new Set(arrows.flatMap(({ from, to }) => [from, to]))]
    .filter((lane) => !members.includes(lane))
    .sort();
  const clients = others.filter(isClient);
  // The usual client keeps its line, so that the members do not move when it speaks.
  const usual = `client ${cluster?.product === "consul" ? "consul" : "etcdctl"}`;
  const agents = others.filter((lane) => world.agents.has(lane));
  const foreign = others.filter((lane) => !isClient(lane) && !agents.includes(lane));
  const lanes = [...(clients.length > 0 ? clients : [usual]), ...agents, ...members, ...foreign];
  const room = size.height - rulerHeight - 2 * bandHalf - 10;
  const pitch = Math.min(Math.max(room / Math.max(lanes.length - 1, 1), leastPitch), mostPitch);
  const height = Math.floor(rulerHeight + pitch * (lanes.length - 1) + 2 * bandHalf + 10);
  const sheet: Sheet = { axis, width, pitch, y: (lane) => rulerHeight + bandHalf + 2 + pitch * lanes.indexOf(lane) };
  const stay = {
    ...view,
    choose: (time: number, next?: typeof selection): void => {
      setChosen({ name, during: next });
      view.choose(time, next);
    },
  };

  return (
    <section class="view" aria-label="Messages">
      <div class="view-tools">
        {world.clusters.length > 1 && (
          <select
            aria-label="Cluster"
            value={name}
            onChange={({ currentTarget }) => setChosen({ name: currentTarget.value, during: selection })}
          >
            {world.clusters.map((option) => (
              <option key={option.name}>{option.name}</option>
            ))}
          </select>
        )}
        <ul class="view-key" aria-label="Legend">
          <li>✕ lost or ignored</li>
          <li>┅ held</li>
          <li>Time is not to scale</li>
        </ul>
        <Pager view={view} axis={axis} width={width} zoom={zoom} onZoom={setZoom} />
      </div>
      <div class="view-body" ref={frame}>
        {!cluster && <p class="view-empty">There is no cluster yet.</p>}
        {cluster && (
          <div class="diagram" style={pixels({ height, marginLeft: nameWidth })}>
            {lanes.map((lane) => (
              <span
                key={lane}
                class={isClient(lane) ? "diagram-name muted" : "diagram-name"}
                style={pixels({ top: sheet.y(lane), width: nameWidth })}
              >
                {isClient(lane) ? lane.slice("client ".length) : clip(lane, 7)}
              </span>
            ))}
            {/* biome-ignore lint/a11y/useSemanticElements: SVG has no fieldset */}
            <svg width={width} height={height} role="group" aria-label={`Messages in ${name}`} onKeyDown={rove}>
              <Ruler sheet={sheet} height={height} heartbeats={history.traffic.heartbeatsOf(name)} />
              {lanes.map((lane) =>
                isClient(lane) ? (
                  <line key={lane} class="diagram-client" x2={width} y1={sheet.y(lane)} y2={sheet.y(lane)} />
                ) : (
                  <Lifeline
                    key={lane}
                    sheet={sheet}
                    member={lane}
                    phases={history.traffic.phasesOf(lane)}
                    isAgent={world.agents.has(lane)}
                  />
                ),
              )}
              <Arrows
                arrows={arrows}
                sheet={sheet}
                view={stay}
                trail={chosenTrail(scene, selection)}
                selection={selection}
              />
            </svg>
            <CursorLine player={player} axis={axis} width={width} />
          </div>
        )}
      </div>
    </section>
  );
}

function isClient(lane: string): boolean {
  return lane.startsWith("client ");
}

/** Times along the top, and a band for each lull with the heartbeats that it held. */
function Ruler({
  sheet: { axis, width },
  height,
  heartbeats,
}: {
  sheet: Sheet;
  height: number;
  heartbeats: Heartbeats;
}): JSX.Element {
  const lulls = axis.ticks.flatMap((start, position) => {
    const end = axis.ticks[position + 1];
    return end && end.t - start.t >= shortestLull && end.x > 0 && start.x < width ? { start, end } : [];
  });
  const stamps: Tick[] = [];
  for (const tick of axis.ticks) {
    const clear = lulls.every(({ start, end }) => tick.x + 58 < start.x || tick.x >= end.x);
    if (clear && tick.x >= 0 && tick.x < width - 58 && tick.x > (stamps.at(-1)?.x ?? -130) + 120) stamps.push(tick);
  }
  return (
    <g class="diagram-ruler">
      {lulls.map(({ start, end }) => {
        const [left, right] = [Math.max(start.x, 0), Math.min(end.x, width)];
        const { sent, stopped } = heartbeats.between(start.t, end.t);
        const roomy = right - left >= 74;
        const brief = stopped ? `${stopped} lost` : `×${sent}`;
        const beats = !roomy ? brief : stopped ? `×${sent}, ${stopped} lost` : count(sent, "heartbeat");
        return (
          <g key={start.t}>
            <rect x={left} width={right - left} height={height} />
            {right - left >= 36 && (
              <text x={(left + right) / 2} y={12} text-anchor="middle">
                {duration(end.t - start.t)}
                <tspan x={(left + right) / 2} dy={12} class={stopped ? "diagram-missed" : undefined}>
                  {sent > 0 && beats}
                </tspan>
              </text>
            )}
          </g>
        );
      })}
      {stamps.map(({ t, x }) => (
        <g key={t}>
          <line x1={x} x2={x} y1={4} y2={height} />
          <text x={x + 4} y={12}>
            {preciseTime(t)}
          </text>
        </g>
      ))}
    </g>
  );
}

function Lifeline({
  sheet: { axis, width, y },
  member,
  phases,
  isAgent,
}: {
  sheet: Sheet;
  member: string;
  phases: readonly Phase[];
  isAgent: boolean;
}): JSX.Element {
  const seen = phases.slice(Math.max(countUpTo(phases, axis.time(0)) - 1, 0), countUpTo(phases, axis.time(width)));
  return (
    <g transform={`translate(0 ${y(member) - bandHalf})`}>
      {seen.map(({ t, state, term }, position) => {
        const left = Math.max(axis.x(t), 0);
        const length = Math.min(axis.x(seen[position + 1]?.t ?? Number.POSITIVE_INFINITY), width) - left;
        const wordings = isAgent
          ? [state === "client" ? "client agent" : state]
          : [`${state === "leader" ? "★ " : ""}${state}, term ${term}`, state, `t${term}`];
        const text = wordings.find((words) => words.length * 5.3 + 6 < length);
        return (
          <g key={t} class={`phase phase-${state}`}>
            <rect x={left} width={Math.max(length - 1, 1)} height={2 * bandHalf} rx={3} />
            <text x={left + 4} y={bandHalf + 3.3}>
              {text}
            </text>
          </g>
        );
      })}
    </g>
  );
}
