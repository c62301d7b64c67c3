// Connections between members that fail though the network is whole, as for a wrong URL or certificate.
import type { QuorumEvent, Refusal } from "../generated/protocol";
import { fault, news, type Telling } from "./moments";
import type { World } from "./world";

/** The refusals between two groups of one cluster's members, in either direction. */
export function refusalsBetween(world: World, near: readonly string[], far: readonly string[]): Refusal[] {
  const cluster = world.members.get(near[0] ?? "")?.process.cluster ?? "";
  const joins = (a: string, b: string): boolean => near.includes(a) && far.includes(b);
  return world.quorums.get(cluster)?.refusals?.filter(({ from, to }) => joins(from, to) || joins(to, from)) ?? [];
}

export function describeRefusal({ from, to, why, mutual }: Refusal): string {
  const rest = mutual ? "" : ` They talk over ${to}’s connection, which cannot carry a snapshot to it.`;
  return `${from} cannot connect to ${to}: ${why}.${rest}`;
}

/** Tells of the first refusal that is new, or else of the end of them all. */
export function tellRefusals({ refusals = [], groups = [] }: QuorumEvent, before: QuorumEvent | undefined): Telling {
  const known = before?.refusals ?? [];
  // The reason may hold the time of the latest try, so it is not compared.
  const nameOf = ({ from, to, mutual }: Refusal): string => `${from} ${to} ${mutual}`;
  const knownNames = new Set(known.map(nameOf));
  const fresh = refusals.find((refusal) => !knownNames.has(nameOf(refusal)));
  if (fresh) return fault(describeRefusal(fresh), { members: [fresh.from, fresh.to] });
  // A refusal also ends with either of its processes, which is no repair.
  const running = groups.flatMap(({ members }) => members);
  const mended = known.find(({ from, to }) => running.includes(from) && running.includes(to));
  if (refusals.length > 0 || !mended) return undefined;
  return news(`${mended.from} can connect to ${mended.to} again.`, { members: [mended.from, mended.to] });
}
