import type { JSX } from "preact";
import type { Rule } from "../../generated/protocol";
import type { World } from "../../state/world";
import { classes } from "../shared/classes";
import type { Label } from "./labels";
import { distance, type Point } from "./layout";
import { builtLatencyOf, linkWordings, troubleOf } from "./link-words";
import { pickable, type Target } from "./picking";
import { Pill } from "./pill";
import { rulesBetween } from "./rules";
import type { DrawnLink } from "./survey";

interface LinkProps {
  link: DrawnLink;
  world: World;
  ends: [Point, Point];
  onPick: (target: Target) => void;
}

/** How far from a link's end its barrier stands. */
const barrierGap = 12;

/** A transform that puts the origin at a line's start, and the x axis along the line. */
export function along([from, to]: [Point, Point]): string {
  return `translate(${from.x} ${from.y}) rotate(${(Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI})`;
}

export function Link({ link: { a, b, faint }, world, ends, onPick }: LinkProps): JSX.Element {
  const isCutThere = Boolean(world.link(a, b)?.cut);
  const isCutBack = Boolean(world.link(b, a)?.cut);
  const trouble = troubleOf(world, a, b);
  const built = builtLatencyOf(world, a, b);
  const length = distance(...ends);
  return (
    <g
      class={classes("link", isCutThere && isCutBack ? "cut" : trouble && "faulty", faint && "link-faint")}
      transform={along(ends)}
      {...pickable(
        `Link between ${a} and ${b}: ${trouble || (built ? `healthy, ${built}` : "healthy")}`,
        [a, b],
        onPick,
      )}
    >
      <rect class="halo" y="-7" width={length} height="14" rx="7" />
      <line x2={length} />
      {isCutBack && !isCutThere && <path class="one-way" d={`M${length - 2} 0l-11 -5v10z`} />}
      {isCutThere && !isCutBack && <path class="one-way" d="M2 0l11 -5v10z" />}
      <Barrier rules={rulesBetween(world, b, a)} x={barrierGap} />
      <Barrier rules={rulesBetween(world, a, b)} x={length - barrierGap} />
    </g>
  );
}

/** The words on links. They are drawn after all the links, so that no line runs over them. */
export function LinkLabels({ world, labels }: { world: World; labels: Map<string, Label> }): JSX.Element {
  return (
    <g class="link-labels">
      {[...labels].map(([link, { at, text }]) => {
        const [a = "", b = ""] = link.split(" ");
        return <Pill key={link} at={at} text={text} tone={linkWordings(world, a, b).tone} />;
      })}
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
