import type { JSX } from "preact";
import type { LinkEvent } from "../../generated/protocol";
import { duration } from "../../state/words";
import type { World } from "../../state/world";
import { pickable, type Target } from "./fault-menu";
import { between, type Point } from "./layout";

interface LinkProps {
  a: string;
  b: string;
  world: World;
  ends: [Point, Point];
  /** What to write on it while it is healthy. */
  name?: string;
  onPick: (target: Target) => void;
}

export function Link({ a, b, world, ends: [from, to], name, onPick }: LinkProps): JSX.Element {
  const [forward, backward] = [world.link(a, b), world.link(b, a)];
  const cut = forward?.cut && backward?.cut;
  const fault = cut ? "cut" : describe(a, b, forward, backward);
  const [middle, length] = [between(from, to, 0.5), Math.hypot(to.x - from.x, to.y - from.y)];
  const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return (
    <g
      class={`link ${cut ? "cut" : fault && "faulty"}`}
      {...pickable(`Link between ${a} and ${b}: ${fault || "healthy"}`, [a, b], onPick)}
    >
      <rect
        class="halo"
        y="-7"
        width={length}
        height="14"
        rx="7"
        transform={`translate(${from.x} ${from.y}) rotate(${angle})`}
      />
      <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
      {name && (cut || !fault) && <Pill at={middle} text={cut ? "✕ cut" : name} tone={cut ? "bad" : "plain"} />}
      {cut && !name && (
        <text class="scissors" x={middle.x} y={middle.y + 4.5}>
          ✕
        </text>
      )}
      {!cut && fault && <Pill at={middle} text={fault} tone="warn" />}
    </g>
  );
}

function describe(a: string, b: string, forward: LinkEvent | undefined, backward: LinkEvent | undefined): string {
  if (forward?.cut || backward?.cut) return forward?.cut ? `only ${b}→${a}` : `only ${a}→${b}`;
  const [there, back] = [degradation(forward), degradation(backward)];
  if (there === back) return there;
  return [there && `${a}→${b} ${there}`, back && `${b}→${a} ${back}`].filter(Boolean).join(", ");
}

function degradation(link: LinkEvent | undefined): string {
  return [link?.latency && duration(link.latency), link?.loss && `${Math.round(link.loss * 100)}% lost`]
    .filter(Boolean)
    .join(" ");
}

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

export function Pill({ at, text, tone }: { at: Point; text: string; tone: Tone }): JSX.Element {
  const width = text.length * 6 + 14;
  return (
    <g class={`pill ${tone}`} transform={`translate(${at.x.toFixed(1)} ${at.y.toFixed(1)})`}>
      <rect x={-width / 2} y="-9" width={width} height="18" rx="9" />
      <text y="3.7">{text}</text>
    </g>
  );
}
