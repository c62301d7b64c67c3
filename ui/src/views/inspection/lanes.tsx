import type { JSX } from "preact";
import type { InspectionWorkspace } from "../../session/inspection/workspace";
import { onPhone } from "../../session/media";
import type { Phase } from "../../sources/inspection/trace";
import { signs } from "../../state/tell-logged";
import { classes } from "../shared/classes";
import { pixels } from "../shared/pixels";
import { focusedCluster } from "../shared/selection";
import { fittingName } from "../shared/text";
import { identityOf, useCached } from "../shared/use-cached";
import { useSize } from "../shared/use-size";
import { Transport } from "../timeline/timeline";
import { Track } from "../timeline/track";
import { amount } from "./figures";
import { barsOf, laneMembers, marksOf, type Scale, timeAt, withoutDomains, xOf } from "./lane-layout";
import "./lanes.css";

/** More lanes than this are drawn thinner. */
const mostWideLanes = 7;
/** The room for one character of a time on the axis, in pixels. */
const tickRoom = 13;
const nameFont = { size: 12, bold: true };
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
    const names = cluster ? laneMembers(cluster) : [];
    const labels = withoutDomains(names);
    return names.map((name, place) => {
      const lane = trace.lanes.get(name);
      const bars = barsOf(lane?.phases ?? [], scale);
      return { name, label: labels[place] ?? name, bars, ...marksOf(lane?.signs ?? [], scale) };
    });
  }, [identityOf(trace), cluster?.name, width]);
  const hidden = (cluster?.members.length ?? 0) - lanes.length;

  const secondAt = (x: number): string => source.timeOfDay(timeAt(x, scale)).slice(0, -".000".length);
  const gap = tickRoom * secondAt(0).length;
  const ticks = Array.from({ length: Math.floor(width / gap + 0.4) }, (_, place) => place * gap);
  const seek = ({ clientX, currentTarget }: MouseEvent): void =>
    void player.seek(timeAt(clientX - (currentTarget as Element).getBoundingClientRect().left, scale));
  return (
    <footer class={classes("timeline log-timeline", lanes.length > mostWideLanes && "thin-lanes")}>
      <div class="log-controls">
        <Transport player={player} />
        <LogClock workspace={workspace} />
        <small class="muted wide-only">Quiet time is squeezed</small>
      </div>
      <div class="lane-names" aria-hidden="true">
        {lanes.map(({ name, label }) => (
          <span key={name}>{fittingName(label, onPhone.value ? 70 : 130, nameFont)}</span>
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
        {lanes.some(({ isThinned }) => isThinned) && <li>Only some signs fit. Events has them all.</li>}
        {hidden > 0 && <li>No lane for {amount(hidden, "more member")}.</li>}
        {report.clusters.length > 1 && (
          <li>These are the lanes of {cluster?.name}. Choose a member to see its cluster’s.</li>
        )}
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

function Needle({ workspace, scale }: { workspace: InspectionWorkspace; scale: Scale }): JSX.Element {
  return <i class="lane-needle" style={pixels({ left: xOf(workspace.player.cursor.value, scale) })} />;
}
