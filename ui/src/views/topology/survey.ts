import type { LinkEvent, PeersEvent, QuorumEvent } from "../../generated/protocol";
import { duration } from "../../state/words";
import { faultLatencyOf, isLeader, type MemberState, type World } from "../../state/world";
import { type Layout, pairsOf } from "./layout";
import { mostMeshed } from "./seating";
import { membersIn, type Shape, shapesOf } from "./shape";

/** What the picture says of one cluster. It is worked out once a scene, and not once a member. */
export interface Survey {
  shape: Shape;
  members: MemberState[];
  peers: PeersEvent | undefined;
  /** It is undefined where the trace does not say, as for a real cluster. */
  quorum: QuorumEvent | undefined;
  /** The members of a split cluster whose group is no majority. */
  cutOff: Set<string>;
  /** The voters that cannot reach a majority, though another voter of their group can. */
  outvoted: Set<string>;
}

export function survey(world: World, shape: Shape): Survey {
  const members = membersIn(shape).flatMap((name) => world.members.get(name) ?? []);
  const quorum = world.quorums.get(shape.name);
  const groups = quorum?.groups ?? [];
  const minorities = groups.length > 1 ? groups.filter((group) => !group.quorate) : [];
  const cutOff = new Set(minorities.flatMap((group) => group.members));
  const outvoted = new Set(
    groups.flatMap(({ members: names, quorate }) =>
      names.filter((name) => quorum?.voters?.includes(name) && quorate?.includes(name) === false),
    ),
  );
  return { shape, members, peers: world.spokesman(shape.name)?.peers, quorum, cutOff, outvoted };
}

/** The surveys of the clusters that a layout holds. */
export function surveysOf(world: World, { seats, boxes }: Layout): Survey[] {
  return shapesOf(world)
    .filter((shape) => boxes.has(shape.name) || membersIn(shape).some((name) => seats.has(name)))
    .map((shape) => survey(world, shape));
}

/** Whether a link holds or drops messages. A gate stays in the world, empty, once it is lifted. */
function isGated(world: World, a: string, b: string): boolean {
  return [`${a} ${b}`, `${b} ${a}`].some((way) => {
    const gate = world.gates.get(way);
    return gate?.rules || gate?.held;
  });
}

function faultOf(link: LinkEvent | undefined): string {
  if (link?.cut) return "cut";
  const latency = faultLatencyOf(link);
  return [latency && duration(latency), link?.loss && `${Math.round(link.loss * 100)}% lost`].filter(Boolean).join(" ");
}

/** The latency that every link between two groups was built with, if they share one. */
function builtLatencyBetween(world: World, near: readonly string[], far: readonly string[]): string {
  const links = near.flatMap((a) => far.flatMap((b) => [world.link(a, b), world.link(b, a)]));
  const latency = links[0]?.baseLatency;
  return latency && links.every((link) => link?.baseLatency === latency) ? duration(latency) : "";
}

export interface Condition {
  kind: "healthy" | "cut" | "faulty";
  /** At most seven letters, for a pill. */
  brief: string;
  full: string;
  /** Every link is in this same condition. */
  uniform: boolean;
}

/** Sums up every link between two groups of members. */
export function conditionOf(world: World, near: readonly string[], far: readonly string[]): Condition {
  const links = near.flatMap((a) => far.map((b) => [faultOf(world.link(a, b)), faultOf(world.link(b, a))]));
  const [there = "", back = ""] = links[0] ?? [];
  if (links.some(([a, b]) => a !== there || b !== back)) {
    const cut = links.filter((ways) => ways.includes("cut")).length;
    const full = `${cut || links.filter((ways) => ways.some(Boolean)).length} of ${links.length} links ${cut ? "cut" : "degraded"}`;
    return { kind: "faulty", brief: cut ? "partial" : "uneven", full, uniform: false };
  }
  if (there === "" && back === "" && near.some((a) => far.some((b) => isGated(world, a, b)))) {
    return { kind: "faulty", brief: "rules", full: "holds or drops messages", uniform: true };
  }
  if (there === "" && back === "") {
    const built = builtLatencyBetween(world, near, far);
    return { kind: "healthy", brief: built, full: built || "healthy", uniform: true };
  }
  if (there === "cut" && back === "cut") return { kind: "cut", brief: "✕ cut", full: "cut", uniform: true };
  const full = there === back ? there : `${there || "healthy"} one way, ${back || "healthy"} back`;
  const brief =
    there === "cut" || back === "cut"
      ? "one way"
      : there !== back
        ? "uneven"
        : there.includes("lost")
          ? "lossy"
          : there;
  return { kind: "faulty", brief: brief.length > 7 ? "slow" : brief, full, uniform: true };
}

export interface DrawnLink {
  a: string;
  b: string;
  /** Something else tells its fault, or there are too many to label. */
  quiet: boolean;
  /** It is one of many, or a bridge stands for it too. */
  faint: boolean;
}

const mostMeshedInSite = 4;
const mostFaultsDrawn = 40;
const mostFaultsLabelled = 12;

/**
 * A large or stretched cluster shows only the links of its leaders and the selected member, and the faulty ones.
 * The links between the sides of a split cluster are left to the cut. A step's picture leaves to a bridge all the
 * links that it stands for.
 */
export function linksToDraw(
  world: World,
  cluster: Survey,
  selected: string | undefined,
  isFramed = false,
): DrawnLink[] {
  const { shape, members, peers } = cluster;
  const configured = [...(peers?.voters ?? []), ...(peers?.learners ?? [])];
  const hasEnded = ({ process: { status } }: MemberState): boolean => status === "stopped" || status === "crashed";
  const present = members.filter((member) => !hasEnded(member) || !peers?.voters || configured.includes(member.name));
  const sides = shape.sides.length > 0 ? shape.sides : [shape];
  const sideOf = new Map(sides.flatMap((side) => membersIn(side).map((name) => [name, side])));
  const siteOf = new Map(
    sides.flatMap(({ sites }) => sites).flatMap((site) => site.members.map((name) => [name, site])),
  );
  const bridged = sides
    .flatMap(({ sites }) => pairsOf(sites))
    .filter(([a, b]) => a.name && b.name && conditionOf(world, a.members, b.members).uniform);
  const always: DrawnLink[] = [];
  const faults: DrawnLink[] = [];
  let labels = 0;
  for (const [first, second] of pairsOf(present)) {
    const [a, b] = [first.name, second.name];
    const chosen = a === selected || b === selected;
    if (sideOf.get(a) !== sideOf.get(b)) {
      if (chosen && !isFramed) always.push({ a, b, quiet: true, faint: true });
      continue;
    }
    const [here, there] = [siteOf.get(a), siteOf.get(b)];
    const meshed =
      here === there && (here?.members.length ?? 0) <= (shape.sites.length > 1 ? mostMeshedInSite : mostMeshed);
    const gated = isGated(world, a, b);
    const faulty = gated || Boolean(faultOf(world.link(a, b)) || faultOf(world.link(b, a)));
    const told =
      !gated && bridged.some(([one, other]) => (one === here && other === there) || (one === there && other === here));
    if (told && isFramed) continue;
    const link = { a, b, quiet: told, faint: !meshed && !chosen && (told || !faulty) };
    if (faulty && !told) labels++;
    if (meshed || chosen || isLeader(first) || isLeader(second)) always.push(link);
    else if (faulty && !told) faults.push(link);
  }
  const links = [...always, ...faults.slice(0, mostFaultsDrawn)];
  return labels > mostFaultsLabelled ? links.map((link) => ({ ...link, quiet: true })) : links;
}
