import type { JSX } from "preact";
import type { Sketch } from "./shelves";

const [mostClusters, mostMembers] = [5, 9];

type Point = { x: number; y: number };

/** Points evenly round the origin, the first on top. */
function ring(count: number, radius: number, turn = 0): Point[] {
  return Array.from({ length: count }, (_, at) => {
    const [angle, reach] = [turn + (2 * Math.PI * at) / count, count > 1 ? radius : 0];
    return { x: reach * Math.sin(angle), y: -reach * Math.cos(angle) + (count === 3 ? radius / 4 : 0) };
  });
}

const outline = (points: Point[]): string => points.map(({ x, y }) => `${x},${y}`).join(" ");

/** A story's clusters in miniature. A cross says that members go down in it, and a dashed line that links are cut. */
export function Glyph({ sketch: { clusters, crashes, cuts } }: { sketch: Sketch }): JSX.Element {
  const count = Math.min(clusters.length, mostClusters);
  const scale = [1, 0.46, 0.42, 0.36][count - 1] ?? 0.32;
  const centres = ring(count, count > 3 ? 16 : 14.5, count === 2 ? -Math.PI / 4 : 0);
  return (
    <svg class="gallery-glyph" viewBox="-28 -28 56 56" aria-hidden="true">
      {count > 1 && <polygon points={outline(centres)} />}
      {centres.map(({ x, y }, at) => (
        <g key={at} transform={`translate(${x} ${y}) scale(${scale})`}>
          {count > 1 && <circle class="site" r="26" />}
          <Cluster size={Math.min(clusters[at]?.members ?? 1, mostMembers)} crashes={crashes && count === 1} />
        </g>
      ))}
      {cuts && count === 1 && <path class="cut" d="M-4 24 15 -21" />}
    </svg>
  );
}

function Cluster({ size, crashes }: { size: number; crashes: boolean }): JSX.Element {
  const points = ring(size, 16);
  return (
    <>
      <polygon points={outline(points)} />
      {points.map(({ x, y }, at) => (
        <g key={at} transform={`translate(${x} ${y})`}>
          <circle class={at === 0 ? "first" : undefined} r={size > 5 ? 4 : 5.5} />
          {crashes && at > 0 && at === size - 1 && <path d="M-2.2 -2.2 2.2 2.2M2.2 -2.2 -2.2 2.2" />}
        </g>
      ))}
    </>
  );
}
