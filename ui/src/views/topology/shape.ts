import type { Replica } from "../../state/replication";
import type { MemberState, World } from "../../state/world";

/** The members at one site. Those that were given no site have the site "". */
export interface Site {
  name: string;
  members: string[];
}

/** A part of a split cluster: a group that no message enters or leaves, or the members that are not running. */
export interface Side {
  isDown: boolean;
  sites: Site[];
}

/** All that a cluster's picture depends on. One with more than one site is stretched. */
export interface Shape {
  name: string;
  product: string;
  sites: Site[];
  /** It is empty unless the cluster is split, so a crash alone moves nobody. */
  sides: Side[];
}

export type Route = Pick<Replica, "route" | "source" | "destination">;

export function shapesOf(world: World): Shape[] {
  return world.clusters.map((cluster) => {
    const members = world.membersOf(cluster);
    const groups = world.quorums.get(cluster.name)?.groups ?? [];
    const sides = groups.length > 1 ? sidesOf(members, groups) : [];
    return { name: cluster.name, product: cluster.product, sites: sitesOf(members), sides };
  });
}

export function membersIn({ sites }: Pick<Side, "sites">): string[] {
  return sites.flatMap(({ members }) => members);
}

function sitesOf(members: MemberState[]): Site[] {
  const sites = new Map<string, string[]>();
  for (const { name, process } of members) {
    const site = process.site ?? "";
    sites.set(site, [...(sites.get(site) ?? []), name]);
  }
  return [...sites].map(([name, members]) => ({ name, members }));
}

/** The groups stand in the order of their first members, so that each member moves as little as it can. */
function sidesOf(members: MemberState[], groups: { members: string[] }[]): Side[] {
  const groupOf = ({ name }: MemberState) => groups.find((group) => group.members.includes(name));
  const inOrder = [...new Set(members.flatMap((member) => groupOf(member) ?? []))];
  return [...inOrder, undefined]
    .map((group) => ({ isDown: !group, sites: sitesOf(members.filter((member) => groupOf(member) === group)) }))
    .filter(({ sites }) => sites.length > 0);
}
