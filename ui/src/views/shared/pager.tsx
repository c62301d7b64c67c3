import type { JSX } from "preact";
import type { Player } from "../../session/player";
import "./pager.css";
import type { TimeAxis } from "./time-axis";
import type { TimeWindow } from "./use-window";

const zooms = [0.35, 0.6, 1, 1.6, 2.6];
/** Where in its width a diagram puts the time that it is drawn around. */
export const centreShare = 0.85;

interface PagerProps {
  view: TimeWindow;
  axis: TimeAxis;
  width: number;
  zoom: number;
  onZoom: (zoom: number) => void;
}

/** Moves a diagram along its time axis, and stretches it. */
export function Pager({ view, axis, width, zoom, onZoom }: PagerProps): JSX.Element {
  const turn = (pages: number) => () => view.lookAt(axis.time(width * (centreShare + pages)));
  const level = zooms.indexOf(zoom);
  const zoomButton = (label: string, sign: string, to: number | undefined): JSX.Element => (
    <button type="button" aria-label={label} disabled={!to} onClick={() => onZoom(to ?? zoom)}>
      {sign}
    </button>
  );
  return (
    <div class="view-pager">
      <button type="button" aria-label="Earlier" disabled={(axis.ticks[0]?.x ?? 0) >= 0} onClick={turn(-0.7)}>
        ‹
      </button>
      <button type="button" disabled={!view.isHeld} onClick={() => view.lookAt()}>
        To cursor
      </button>
      <button type="button" aria-label="Later" disabled={(axis.ticks.at(-1)?.x ?? 0) <= width} onClick={turn(0.7)}>
        ›
      </button>
      {zoomButton("Zoom out", "−", zooms[level - 1])}
      {zoomButton("Zoom in", "+", zooms[level + 1])}
    </div>
  );
}

/** It alone reads the cursor, so the diagram under it is not drawn on every frame. */
export function CursorLine({
  player,
  axis,
  width,
}: {
  player: Player;
  axis: TimeAxis;
  width: number;
}): JSX.Element | null {
  const cursor = player.cursor.value;
  const x = axis.x(cursor);
  const outside = x < 0 || x > width || cursor < (axis.ticks[0]?.t ?? 0);
  return outside ? null : <div class="view-cursor" style={{ left: `${x}px` }} />;
}
