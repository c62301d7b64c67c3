import type { Replica } from "../../state/replication";
import type { MemberState, World } from "../../state/world";
import { isWell } from "./agent-words";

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

/** The client agents that a picture draws. One more place stands for the rest, if there are any. */
export interface AgentGroup {
  names: string[];
  hasCrowd: boolean;
}

const mostPlaces = 6;

/** All that a cluster's picture depends on. One with more than one site is stretched. */
export interface Shape {
  name: string;
  product: string;
  sites: Site[];
  /** It is empty unless the cluster is split, so a crash alone moves nobody. */
  sides: Side[];
  agents?: AgentGroup;
}

export type Route = Pick<Replica, "route" | "source" | "destination">;

/** The clusters, and then the datacenters that have only client agents so far. */
export function clusterNamesIn(world: World): string[] {
  const names = [
    ...world.clusters.map(({ name }) => name),
    ...[...world.agents.values()].map(({ cluster }) => cluster),
  ];
  return [...new Set(names)];
}

/** `wanted` names the client agents that must be drawn, even in a crowd. */
export function shapesOf(world: World, wanted: readonly string[] = []): Shape[] {
  return clusterNamesIn(world).map((name) => {
    const cluster = world.cluster(name);
    const members = cluster ? world.membersOf(cluster) : [];
    const groups = world.quorums.get(name)?.groups ?? [];
    const sides = groups.length > 1 ? sidesOf(members, groups) : [];
    const agents = agentGroupOf(world, name, wanted);
    return { name, product: cluster?.product ?? "consul", sites: sitesOf(members), sides, agents };
  });
}

export function membersIn({ sites }: Pick<Side, "sites">): string[] {
  return sites.flatMap(({ members }) => members);
}

/** Of a crowd, it draws those that the reader or the story points at, then those in trouble, then the first. */
function agentGroupOf(world: World, cluster: string, wanted: readonly string[]): AgentGroup | undefined {
  const agents = world.agentsOf(cluster);
  if (agents.length === 0) return undefined;
  const hasCrowd = agents.length > mostPlaces;
  const ranks = new Map(
    agents.map((agent) => [agent, wanted.includes(agent.agent) ? 2 : Number(!isWell(world, agent))]),
  );
  const ranked = agents.toSorted((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0));
  const drawn = ranked.slice(0, hasCrowd ? mostPlaces - 1 : undefined);
  return { names: agents.filter((agent) => drawn.includes(agent)).map(({ agent }) => agent), hasCrowd };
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
