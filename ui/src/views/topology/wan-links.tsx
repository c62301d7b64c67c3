import type { JSX } from "preact";
import { boxAround, bridgeLabel, type Layout, type Point } from "./layout";
import { pickable, type Target } from "./picking";
import { Pill } from "./pill";
import type { Condition } from "./survey";

interface WanLinksProps {
  bridges: (Layout["wans"][number] & { condition: Condition })[];
  onPick: (target: Target) => void;
}

export function pointsOf(path: readonly Point[]): string {
  return path.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
}

const tones = { healthy: "plain", faulty: "warn", cut: "bad" } as const;
/** With more bridges than this, healthy ones go unlabelled, so that a fault stands out. */
const mostNamed = 3;

/** The links between two sites or datacenters are picked as one. No line runs over a label. */
export function WanLinks({ bridges, onPick }: WanLinksProps): JSX.Element {
  return (
    <>
      {bridges.map(({ a, b, members, path, label, condition: { kind, full } }) => (
        <g
          key={`${a} ${b} ${members}`}
          class={`bridge ${kind}`}
          {...pickable(`Link between ${a} and ${b}: ${full}`, [a, b], onPick)}
        >
          <polyline class="bridge-reach" points={pointsOf(path)} />
          <polyline class="bridge-line" points={pointsOf(path)} />
          {label && <rect {...boxAround(label, bridgeLabel)} fill="transparent" />}
          {label && <circle class="bridge-knot" cx={label.x} cy={label.y} r="3.5" />}
        </g>
      ))}
      <g class="bridge-labels">
        {bridges.map(({ a, b, members, label, condition: { kind, brief } }) => {
          const text = brief || (!members && bridges.length <= mostNamed && "WAN");
          return label && text && <Pill key={`${a} ${b} ${members}`} at={label} text={text} tone={tones[kind]} />;
        })}
      </g>
    </>
  );
}
