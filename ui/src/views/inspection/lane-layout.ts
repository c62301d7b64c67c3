// Decides which members get a lane, and what fits on each.
import type { EvidenceCluster } from "../../generated/protocol";
import type { Lane, Phase } from "../../sources/inspection/trace";
import type { Outline } from "../../state/outline";
import { type Sign, signs } from "../../state/tell-logged";
import { countUpTo } from "../../state/timed";

export interface Scale {
  outline: Outline;
  /** The timeline's length in pixels, and in the outline's units. */
  width: number;
  length: number;
}

interface Bar {
  phase: Phase;
  x: number;
  length: number;
}

interface Mark {
  sign: Sign;
  x: number;
  logEvent: number;
}

const mostLanes = 12;
/** The width of a sign, and of the thinnest bar, in pixels. */
const [signRoom, barRoom] = [12, 2];
const gravity = Object.keys(signs);

export function xOf(time: number, { outline, width, length }: Scale): number {
  return (outline.positionOf(time) / length) * width;
}

export function timeAt(x: number, { outline, width, length }: Scale): number {
  return outline.timeAt((x / (width || 1)) * length);
}

/** The members that get a lane, in their own order. Of too many, those that led or have a log come first. */
export function laneMembers({ members, leaders }: EvidenceCluster): string[] {
  const led = new Set(leaders.map(({ leader }) => leader));
  const claimOf = ({ name, inputs }: (typeof members)[number]): number =>
    (led.has(name) ? 2 : 0) + (inputs?.length ? 1 : 0);
  const chosen = new Set(members.toSorted((a, b) => claimOf(b) - claimOf(a)).slice(0, mostLanes));
  return members.filter((member) => chosen.has(member)).map(({ name }) => name);
}

/** Host names without their domains, if they still differ then. An IP address has no domain. */
export function withoutDomains(names: string[]): string[] {
  const hosts = names.map((name) => name.replace(/(?<=.)\.[a-z][\w-]*\.[\w.-]+$/i, ""));
  return new Set(hosts).size === names.length ? hosts : names;
}

/** The phases of a lane. A silence is drawn however short it is. */
export function barsOf(phases: Lane["phases"], scale: Scale): Bar[] {
  const bars: Bar[] = [];
  let begun = 0;
  for (let x = 0; x < scale.width; x += barRoom) {
    const beginning = phases.slice(begun, countUpTo(phases, timeAt(x + barRoom, scale)));
    begun += beginning.length;
    const inMiddle = phases[countUpTo(phases, timeAt(x + barRoom / 2, scale)) - 1]?.phase ?? "unknown";
    const phase = beginning.some((each) => each.phase === "silent") ? "silent" : inMiddle;
    const length = Math.min(barRoom, scale.width - x);
    const last = bars.at(-1);
    if (last?.phase === phase) last.length += length;
    else bars.push({ phase, x, length });
  }
  return bars;
}

/** The signs of a lane. If they would hide more than half of its bars, they are thinned out. */
export function marksOf(all: Lane["signs"], scale: Scale): { marks: Mark[]; isThinned: boolean } {
  const placed = all.map(({ t, sign, logEvent }) => ({ sign, x: xOf(t, scale), logEvent }));
  const marks = spaced(placed, signRoom);
  const isThinned = marks.length * signRoom > scale.width / 2;
  return { marks: isThinned ? spaced(marks, 4 * signRoom) : marks, isThinned };
}

/** Of marks that are closer than so many pixels, it keeps the gravest. */
function spaced(marks: Mark[], room: number): Mark[] {
  const kept: Mark[] = [];
  for (const mark of marks) {
    const last = kept.at(-1);
    if (!last || mark.x - last.x >= room) kept.push(mark);
    else if (gravity.indexOf(mark.sign) > gravity.indexOf(last.sign)) kept[kept.length - 1] = mark;
  }
  return kept;
}
