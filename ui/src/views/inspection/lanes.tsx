import type { JSX } from "preact";
import type { InspectionWorkspace } from "../../session/inspection/workspace";
import { onPhone } from "../../session/media";
import type { Lane, Phase } from "../../sources/inspection/trace";
import type { Outline } from "../../state/outline";
import { type Sign, signs } from "../../state/tell-logged";
import { countUpTo } from "../../state/timed";
import { pixels } from "../shared/pixels";
import { focusedCluster } from "../shared/selection";
import { fittingName } from "../shared/text";
import { identityOf, useCached } from "../shared/use-cached";
import { useSize } from "../shared/use-size";
import { Transport } from "../timeline/timeline";
import { Track } from "../timeline/track";
import "./lanes.css";

const mostLanes = 7;
/** The room for one sign, and for one character of a time on the axis, in pixels. */
const [signRoom, tickRoom] = [12, 13];
const nameFont = { size: 12, bold: true };
const gravity = Object.keys(signs);
const phaseWords: Partial<Record<Phase, string>> = {
  leader: "leader",
  running: "running",
  candidate: "candidate",
  silent: "silent",
  unknown: "unknown",
};

/** The timeline, with a lane for each member above its track. The list of events says all the same in words. */
export function LogTimeline({ workspace }: { workspace: InspectionWorkspace }): JSX.Element {
  const { player, source, trace, document } = workspace;
  const { report } = document;
  const [frame, { width }] = useSize<HTMLDivElement>();
  const focused = focusedCluster(player.scene.value, player.selection.value);
  const cluster = report.clusters.find(({ name }) => name === focused) ?? report.clusters[0];
  const scale = { outline: source.outline, width, length: source.outline.positionOf(source.end) || 1 };
  const lanes = useCached(() => {
    const names = cluster?.members.map(({ name }) => name) ?? [];
    const withLogs = names.filter((name) => trace.withLogs.has(name));
    return (names.length > mostLanes ? withLogs.slice(0, mostLanes) : names).map((name) => ({
      name,
      ...drawLane(trace.lanes.get(name), scale),
    }));
  }, [identityOf(trace), cluster?.name, width]);
  const hidden = (cluster?.members.length ?? 0) - lanes.length;

  const secondAt = (x: number): string => source.timeOfDay(timeAt(x, scale)).slice(0, -".000".length);
  const gap = tickRoom * secondAt(0).length;
  const ticks = Array.from({ length: Math.floor(width / gap + 0.4) }, (_, place) => place * gap);
  const seek = ({ clientX, currentTarget }: MouseEvent): void =>
    void player.seek(timeAt(clientX - (currentTarget as Element).getBoundingClientRect().left, scale));
  return (
    <footer class="timeline log-timeline">
      <div class="log-controls">
        <Transport player={player} />
        <LogClock workspace={workspace} />
        <small class="muted wide-only">Quiet time is squeezed</small>
      </div>
      <div class="lane-names" aria-hidden="true">
        {lanes.map(({ name }) => (
          <span key={name}>{fittingName(name, onPhone.value ? 70 : 130, nameFont)}</span>
        ))}
      </div>
      <div class="log-tracks">
        <div class="lanes" ref={frame} aria-hidden="true" onClick={seek}>
          <div class="lane-axis">
            {ticks.map((x) => (
              <span key={x} style={pixels({ left: x })}>
                {x === 0 || secondAt(x) !== secondAt(x - gap) ? secondAt(x) : ""}
              </span>
            ))}
          </div>
          {lanes.map(({ name, bars, marks }) => (
            <div key={name} class="lane">
              {bars.map(({ phase, x, length }) => (
                <i key={x} class={`lane-bar lane-${phase}`} style={pixels({ left: x, width: length })} />
              ))}
              {marks.map(({ sign, x, logEvent }) => (
                // biome-ignore lint/a11y: the list of events does the same by keyboard
                <b
                  key={x}
                  class={`lane-sign lane-${sign}`}
                  style={pixels({ left: x })}
                  onClick={(event) => {
                    event.stopPropagation();
                    void workspace.chooseLine(logEvent);
                  }}
                >
                  {signs[sign].glyph}
                </b>
              ))}
            </div>
          ))}
          <Needle workspace={workspace} scale={scale} />
        </div>
        <Track player={player} />
      </div>
      <ul class="lane-legend" aria-hidden="true">
        {Object.entries(phaseWords)
          .filter(([phase]) => lanes.some(({ bars }) => bars.some((bar) => bar.phase === phase)))
          .map(([phase, words]) => (
            <li key={phase}>
              <i class={`lane-bar lane-${phase}`} /> {words}
            </li>
          ))}
        {Object.entries(signs)
          .filter(([sign]) => lanes.some(({ marks }) => marks.some((mark) => mark.sign === sign)))
          .map(([sign, { glyph, words }]) => (
            <li key={sign}>
              <b class={`lane-${sign}`}>{glyph}</b> {words}
            </li>
          ))}
        {hidden > 0 && <li>{hidden} more members have no lane</li>}
      </ul>
    </footer>
  );
}

function LogClock({ workspace: { player, source, document } }: { workspace: InspectionWorkspace }): JSX.Element {
  const { zone, noZone } = document.report;
  const offset = new Date(Math.abs(zone) * 1000).toISOString().slice(11, 16);
  return (
    <span class="clock" role="timer" aria-label="Time in the logs">
      {source.timeOfDay(player.cursor.value)}
      {!noZone && <span class="muted"> {zone === 0 ? "UTC" : `${zone > 0 ? "+" : "−"}${offset}`}</span>}
    </span>
  );
}

interface Scale {
  outline: Outline;
  /** The timeline's length in pixels, and in the outline's units. */
  width: number;
  length: number;
}

const xOf = (time: number, { outline, width, length }: Scale): number => (outline.positionOf(time) / length) * width;
const timeAt = (x: number, { outline, width, length }: Scale): number => outline.timeAt((x / (width || 1)) * length);

function Needle({ workspace, scale }: { workspace: InspectionWorkspace; scale: Scale }): JSX.Element {
  return <i class="lane-needle" style={pixels({ left: xOf(workspace.player.cursor.value, scale) })} />;
}

/** What fits of a lane: at most one bar for every two pixels, and of signs that would overlap, the gravest. */
function drawLane({ phases, signs: all }: Lane = { phases: [], signs: [] }, scale: Scale) {
  const bars: { phase: Phase; x: number; length: number }[] = [];
  for (let x = 0; x < scale.width; x += 2) {
    const phase = phases[countUpTo(phases, timeAt(x + 1, scale)) - 1]?.phase ?? "unknown";
    const [last, length] = [bars.at(-1), Math.min(2, scale.width - x)];
    if (last?.phase === phase) last.length += length;
    else bars.push({ phase, x, length });
  }
  const marks: { sign: Sign; x: number; logEvent: number }[] = [];
  for (const { t, sign, logEvent } of all) {
    const [last, mark] = [marks.at(-1), { sign, x: xOf(t, scale), logEvent }];
    if (!last || mark.x - last.x >= signRoom) marks.push(mark);
    else if (gravity.indexOf(sign) > gravity.indexOf(last.sign)) marks[marks.length - 1] = mark;
  }
  return { bars, marks };
}
