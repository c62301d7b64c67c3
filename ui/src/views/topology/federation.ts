import type { ClusterEvent } from "../../generated/protocol";
import type { Replica } from "../../state/replication";
import type { Size } from "../shared/use-size";
import { type Box, clientSize, edgeTowards, type Layout, layOut, margin, type Point, seat } from "./layout";

type Route = Pick<Replica, "route" | "source" | "destination">;

const smallestScale = 0.75;
const cardSize: Size = { width: 128, height: 42 };
/** A card and the pill under it. */
const cardPitch = 70;
const wanLength = 62;
/** Below this width the datacenters are stacked, with their links in bands between them. */
const narrow = 640;

/** Shrinks the picture a little, if that saves scrolling it. */
export function fitted(
  clusters: readonly ClusterEvent[],
  routes: readonly Route[],
  space: Size,
): { layout: Layout; scale: number } {
  for (let scale = 1; ; scale -= 0.02) {
    const layout = arrange(clusters, routes, { width: space.width / scale, height: space.height / scale });
    if (layout.height * scale <= space.height + 0.5 || scale <= smallestScale) return { layout, scale };
  }
}

/** Federated datacenters and mirrored clusters stand round a hub, which is the source if anything is replicated. */
export function arrange(clusters: readonly ClusterEvent[], routes: readonly Route[], space: Size): Layout {
  const datacenters = clusters.filter(({ product }) => product === "consul");
  const isFederation = datacenters.length > 1;
  const candidates = isFederation ? datacenters : clusters.filter(({ product }) => product !== "consul");
  const hub = candidates.find(({ name }) => name === routes[0]?.source) ?? (isFederation ? datacenters[0] : undefined);
  if (!hub) return layOut(clusters, space);

  const spokes = clusters
    .filter((cluster) => cluster !== hub)
    .map((cluster) => ({
      cluster,
      routes: routes.filter(
        ({ source, destination }) => (destination === hub.name ? source : destination) === cluster.name,
      ),
    }));
  const layout = (space.width < narrow ? stack : spread)(hub, spokes, space);
  for (const { name, members } of clusters) {
    const box = layout.boxes.get(name);
    for (const [place, member] of members.entries())
      if (box) layout.seats.set(member, seat(box, place, members.length));
  }
  const federated = (name: string): boolean => datacenters.some((datacenter) => datacenter.name === name);
  const joined = (...ends: string[]): boolean =>
    routes.some(({ source, destination }) => ends.includes(source) && ends.includes(destination));
  return {
    ...layout,
    wans: layout.wans.filter(({ a, b }) => federated(a) && federated(b)),
    feeds: layout.wans.filter(({ a, b }) => !federated(a) && joined(a, b)),
  };
}

interface Spoke {
  cluster: ClusterEvent;
  routes: Route[];
}

function leastHeight({ members }: ClusterEvent): number {
  return members.length <= 2 ? 118 : members.length === 3 ? 146 : members.length <= 6 ? 184 : 290;
}

function emptyLayout(width: number, client: Point): Layout {
  return {
    width,
    height: 0,
    client: { ...clientSize, ...client },
    boxes: new Map(),
    seats: new Map(),
    wans: [],
    feeds: [],
    cards: new Map(),
  };
}

/** The hub on the left, the others stacked on the right, and replicators between. */
function spread(hub: ClusterEvent, spokes: Spoke[], space: Size): Layout {
  const gap = 26;
  const withCards = spokes.some(({ routes }) => routes.length > 0);
  const gutter = withCards ? wanLength + cardSize.width + 10 : 1.6 * wanLength;
  const share = (cluster: ClusterEvent): number => (cluster.members.length > 4 ? 1.5 : 1);
  const widest = Math.max(...spokes.map(({ cluster }) => share(cluster)));
  const hubWidth = ((space.width - gutter - 2 * margin) * share(hub)) / (share(hub) + widest);
  const x = margin + hubWidth + gutter;

  const least = spokes.map(({ cluster, routes }) => Math.max(leastHeight(cluster), routes.length * cardPitch));
  const needed = least.reduce((sum, height) => sum + height + gap, 2 * margin - gap);
  const clientBand = clientSize.height + 3 * margin;
  const height = Math.max(space.height, needed, leastHeight(hub) + clientBand + 2 * margin);
  const hubHeight = Math.min(height - clientBand - 2 * margin, leastHeight(hub) * 1.3);
  const hubY = Math.max((height - hubHeight) / 2, margin + clientBand);
  const hubBox: Box = { x: margin, y: hubY, width: hubWidth, height: hubHeight };
  const layout = { ...emptyLayout(space.width, { x: margin + (hubWidth - clientSize.width) / 2, y: margin }), height };
  layout.boxes.set(hub.name, hubBox);

  let y = margin;
  for (const [number, { cluster, routes }] of spokes.entries()) {
    const box = {
      x,
      y,
      width: space.width - margin - x,
      height: (least[number] ?? 0) + (height - needed) / spokes.length,
    };
    const middle = y + box.height / 2;
    layout.boxes.set(cluster.name, box);
    for (const [place, { route }] of routes.entries()) {
      const top = middle - cardSize.height / 2 + (place - (routes.length - 1) / 2) * cardPitch;
      layout.cards.set(route, { ...cardSize, x: x - 10 - cardSize.width, y: top });
    }
    const far = { x: routes.length > 0 ? x - 10 - cardSize.width : x, y: middle };
    const near = { x: margin + hubWidth, y: edgeTowards(hubBox, far).y };
    layout.wans.push({ a: hub.name, b: cluster.name, ends: [near, far] });
    const above = spokes[number - 1]?.cluster.name;
    const centre = x + box.width / 2;
    if (above)
      layout.wans.push({
        a: above,
        b: cluster.name,
        ends: [
          { x: centre, y: y - gap },
          { x: centre, y },
        ],
      });
    y += box.height + gap;
  }
  return layout;
}

/** One under another. The band above each holds its link to the one before, and its replicators. */
function stack(hub: ClusterEvent, spokes: Spoke[], space: Size): Layout {
  const layout = emptyLayout(space.width, { x: (space.width - clientSize.width) / 2, y: margin });
  const width = space.width - 2 * margin;
  let [y, above] = [clientSize.height + 3 * margin, ""];
  for (const { cluster, routes } of [{ cluster: hub, routes: [] }, ...spokes]) {
    if (above) {
      // A mirror has no link of its own, so its line runs through its card.
      const linked = cluster.product === "consul";
      const [top, x] = [y, margin + width * (linked ? 0.2 : 0.5)];
      const left = linked ? margin + width * 0.45 : x - cardSize.width / 2;
      for (const [place, { route }] of routes.entries()) {
        layout.cards.set(route, { ...cardSize, x: left, y: y + 8 + place * cardPitch });
      }
      y += Math.max(34, routes.length * cardPitch + 8);
      layout.wans.push({
        a: above,
        b: cluster.name,
        ends: [
          { x, y: top },
          { x, y },
        ],
      });
    }
    layout.boxes.set(cluster.name, { x: margin, y, width, height: leastHeight(cluster) });
    [y, above] = [y + leastHeight(cluster), cluster.name];
  }
  return { ...layout, height: y + margin };
}
