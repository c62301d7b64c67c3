import type { JSX } from "preact";
import type { LinkEvent, Rule } from "../../generated/protocol";
import { duration } from "../../state/words";
import { faultLatencyOf, type World } from "../../state/world";
import { between, type Point } from "./layout";
import { pickable, type Target } from "./picking";
import { heldBetween, rulesBetween, rulesInWords } from "./rules";

interface LinkProps {
  a: string;
  b: string;
  world: World;
  ends: [Point, Point];
  onPick: (target: Target) => void;
}

/** How far from a link's end its barrier stands, and how much of it is kept for held messages. */
const [barrierGap, parkingRoom] = [12, 70];

export function Link({ a, b, world, ends: [from, to], onPick }: LinkProps): JSX.Element {
  const [forward, backward] = [world.link(a, b), world.link(b, a)];
  const cut = forward?.cut && backward?.cut;
  const fault = cut ? "cut" : faultOf(world, a, b);
  const [middle, length] = [between(from, to, 0.5), Math.hypot(to.x - from.x, to.y - from.y)];
  const [rulesThere, rulesBack] = [rulesBetween(world, a, b), rulesBetween(world, b, a)];
  const parking = heldBetween(world, a, b) + heldBetween(world, b, a) > 0 ? parkingRoom : barrierGap + 5;
  // Where links cross, their words would too. The barriers and the link's menu say the same.
  const crosses = (world.cluster(world.members.get(a)?.process.cluster)?.members.length ?? 0) > 3;
  const ruling = crosses ? "" : summary([...rulesThere, ...rulesBack], length - 2 * parking);
  const said = (from: string, to: string): string[] =>
    rulesInWords(world, from, to).map((rule) => `${from} → ${to} ${rule}`);
  const condition = [fault, ...said(a, b), ...said(b, a)].filter(Boolean).join("; ");
  const built = builtLatencyOf(world, a, b);
  const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return (
    <g
      class={`link ${cut ? "cut" : condition && "faulty"}`}
      {...pickable(
        `Link between ${a} and ${b}: ${condition || (built ? `healthy, ${built}` : "healthy")}`,
        [a, b],
        onPick,
      )}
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
      <g transform={`translate(${from.x} ${from.y}) rotate(${angle})`}>
        <Barrier rules={rulesBack} x={barrierGap} />
        <Barrier rules={rulesThere} x={length - barrierGap} />
      </g>
      {built && !fault && !ruling && !crosses && <Pill at={middle} text={built} tone="plain" />}
      {cut && (
        <text class="scissors" x={middle.x} y={middle.y + 4.5}>
          ✕
        </text>
      )}
      {!cut && fault && <Pill at={middle} text={fault} tone="warn" />}
      {!fault && ruling && <Pill at={middle} text={ruling} tone="warn" />}
    </g>
  );
}

/** Stands across a link, at the end where rules stop its messages: a pause sign, or a cross if all drop. */
function Barrier({ rules, x }: { rules: Rule[]; x: number }): JSX.Element | null {
  if (rules.length === 0) return null;
  return rules.every(({ action }) => action === "drop") ? (
    <path class="traffic-gate dropping" d={`M${x - 3} -6l6 12m0 -12l-6 12`} />
  ) : (
    <path class="traffic-gate" d={`M${x - 2} -7v14m4 0v-14`} />
  );
}

/** As much about some rules as fits in a width. */
function summary(rules: Rule[], width: number): string {
  const verbs = [...new Set(rules.map(({ action }) => `${action}s`))].join(", ");
  const objects = new Set(
    rules.map(({ sent, types, index }) => (sent ? "one" : (types?.join(", ") ?? (index ? `entry ${index}` : "all")))),
  );
  const wordings = objects.size === 1 ? [`${verbs} ${[...objects].join()}`, verbs] : [verbs];
  return wordings.find((text) => pillWidth(text) <= width) ?? "";
}

/** Whether something may be written on the middle of a link. */
export function hasLabel(world: World, a: string, b: string): boolean {
  const words = faultOf(world, a, b) || builtLatencyOf(world, a, b);
  return words !== "" || rulesBetween(world, a, b).length + rulesBetween(world, b, a).length > 0;
}

export function faultOf(world: World, a: string, b: string): string {
  const [forward, backward] = [world.link(a, b), world.link(b, a)];
  if (forward?.cut || backward?.cut) return forward?.cut ? `only ${b}→${a}` : `only ${a}→${b}`;
  const [there, back] = [degradation(forward), degradation(backward)];
  if (there === back) return there;
  return [there && `${a}→${b} ${there}`, back && `${b}→${a} ${back}`].filter(Boolean).join(", ");
}

/** The latency that a link was built with, if it was given one. */
function builtLatencyOf(world: World, a: string, b: string): string {
  const latencies = new Set([world.link(a, b)?.baseLatency, world.link(b, a)?.baseLatency]);
  return [...latencies].flatMap((latency) => (latency ? duration(latency) : [])).join(" / ");
}

function degradation(link: LinkEvent | undefined): string {
  const latency = faultLatencyOf(link);
  return [link?.down && "bursty", latency && duration(latency), link?.loss && `${Math.round(link.loss * 100)}% lost`]
    .filter(Boolean)
    .join(" ");
}

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

export function pillWidth(text: string): number {
  return text.length * 6 + 14;
}

export function Pill({ at, text, tone }: { at: Point; text: string; tone: Tone }): JSX.Element {
  const width = pillWidth(text);
  return (
    <g class={`pill ${tone}`} transform={`translate(${at.x.toFixed(1)} ${at.y.toFixed(1)})`}>
      <rect x={-width / 2} y="-9" width={width} height="18" rx="9" />
      <text y="3.7">{text}</text>
    </g>
  );
}
