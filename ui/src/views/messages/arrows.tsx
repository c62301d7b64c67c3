import type { JSX } from "preact";
import { isHopOnTrail, type Trail } from "../../state/journey";
import type { Subject } from "../../state/moments";
import { isSameMessage } from "../../state/traffic";
import { preciseTime } from "../../state/words";
import type { TimeAxis } from "../shared/time-axis";
import type { TimeWindow } from "../shared/use-window";
import { type Arrow, type Point, placeLabels } from "./layout";

/** Half the thickness of a lifeline. */
export const bandHalf = 6;

export interface Sheet {
  axis: TimeAxis;
  width: number;
  /** The distance between lifelines. */
  pitch: number;
  y: (lane: string) => number;
}

interface ArrowsProps {
  arrows: Arrow[];
  sheet: Sheet;
  view: TimeWindow;
  trail: Trail | undefined;
  selection: Subject | undefined;
}

const along = (a: Point, b: Point, share: number): Point => ({
  x: a.x + (b.x - a.x) * share,
  y: a.y + (b.y - a.y) * share,
});

/** An arrow's corners, and the places where its label could stand: between lifelines, never on one. */
function route(
  { t, from, to, landing, heldFrom }: Arrow,
  { axis, width, pitch, y }: Sheet,
): { way: Point[]; spots: Point[] } {
  const down = Math.sign(y(to) - y(from));
  const start = { x: axis.x(t), y: y(from) + down * bandHalf };
  const end = { x: axis.x(landing.t), y: y(to) - down * (bandHalf + 1) };
  const level = (height: number): Point => along(start, end, (height - start.y) / (end.y - start.y));
  const door = y(to) - (down * pitch) / 2;
  if (heldFrom !== undefined) {
    const wait = { x: axis.x(heldFrom), y: door };
    const leave = { x: landing.how === "held" ? width - 4 : Math.max(end.x - 8, wait.x), y: door };
    const seen = [
      { ...wait, x: Math.max(wait.x, 0) },
      { ...leave, x: Math.min(leave.x, width) },
    ] as const;
    const spots = [0.5, 0.25, 0.75].map((share) => along(...seen, share));
    const arrives = landing.how === "delivered" || landing.how === "ignored";
    return { way: [start, wait, leave, ...(arrives ? [end] : [])], spots };
  }
  const gaps = Math.round(Math.abs(y(to) - y(from)) / pitch);
  const heights = Array.from({ length: gaps }, (_, gap) => door - down * gap * pitch);
  const nudges = pitch >= 62 ? [0, 11, -11] : pitch >= 44 ? [5.5, -5.5] : [0];
  const spots = nudges.flatMap((nudge) => heights.map((height) => level(height - down * nudge)));
  if (landing.how !== "lost") return { way: [start, end], spots };
  const last = { ...level(door + down * (pitch / 2 - bandHalf - 6)), x: end.x };
  return { way: [start, last], spots };
}

export function Arrows({ arrows, sheet, view, trail, selection }: ArrowsProps): JSX.Element {
  const drawn = arrows.map((arrow) => {
    const { hop } = arrow;
    const chosen =
      !!selection && "message" in selection && "message" in hop && isSameMessage(hop.message, selection.message);
    const followed = chosen || (!!trail && isHopOnTrail(trail, hop));
    const rank = chosen
      ? 0
      : arrow.tone === "bad" || arrow.tone === "warn"
        ? 1
        : followed
          ? 2
          : arrow.tone === "plain"
            ? 4
            : 3;
    const marks = [
      chosen && "chosen",
      followed && "followed",
      trail && !followed && "aside",
      arrow.t > view.now && "future",
    ];
    const classes = [arrow.tone, ...marks].filter(Boolean).map((name) => `arrow-${name}`);
    return { ...arrow, ...route(arrow, sheet), chosen, followed, rank, classes: classes.join(" ") };
  });
  const labels = placeLabels(
    drawn.toSorted((a, b) => a.rank - b.rank),
    sheet.width,
  );
  const stop = drawn.find(({ chosen }) => chosen) ?? drawn.findLast(({ t }) => t <= view.now) ?? drawn[0];
  return (
    <>
      {drawn.map((arrow) => {
        const points = arrow.way.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
        const choose = (): void => view.choose(arrow.t, arrow.subject);
        return (
          // biome-ignore lint/a11y/useSemanticElements: SVG has no button
          <g
            key={arrow.hop}
            data-item
            role="button"
            class={`arrow ${arrow.classes}`}
            tabindex={arrow === stop ? 0 : -1}
            aria-label={`${preciseTime(arrow.t)}: ${arrow.sentence}${arrow.followed ? ". Part of the selection" : ""}`}
            aria-pressed={arrow.chosen}
            onClick={choose}
            onKeyDown={(event) => {
              if (event.key !== "Enter" && event.key !== " ") return;
              event.preventDefault();
              event.stopPropagation();
              choose();
            }}
          >
            <polyline class="arrow-reach" points={points} />
            <polyline class={arrow.heldFrom === undefined ? "arrow-line" : "arrow-line arrow-late"} points={points} />
            <Head way={arrow.way} how={arrow.landing.how} />
          </g>
        );
      })}
      {/* biome-ignore lint/a11y/noAriaHiddenOnFocusable: the arrows say the same, and a group takes no focus */}
      <g aria-hidden="true">
        {[...labels].map(([{ hop, t, subject, label, classes }, { x, y }]) => (
          // biome-ignore lint/a11y/noStaticElementInteractions: its arrow is the button
          <text key={hop} class={`arrow-label ${classes}`} x={x} y={y + 3.5} onClick={() => view.choose(t, subject)}>
            {label}
          </text>
        ))}
      </g>
    </>
  );
}

function Head({ way, how }: { way: Point[]; how: Arrow["landing"]["how"] }): JSX.Element | null {
  const [before, tip] = way.slice(-2);
  if (!before || !tip) return null;
  const at = `translate(${tip.x} ${tip.y})`;
  if (how === "held") return <path class="arrow-mark" transform={at} d="M-2-4v8M2-4v8" />;
  if (how !== "delivered") return <path class="arrow-mark" transform={at} d="M-3.5-3.5l7 7M-3.5 3.5l7-7" />;
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  return <path class="arrow-head" transform={`${at} rotate(${angle})`} d="M1 0l-7-3v6z" />;
}
