import { listOf } from "./words";
import type { MemberState } from "./world";

/** The bug switches that are set against their members' releases, such as "bug etcd-18667 on for m1". */
export function switchesOf(members: readonly MemberState[]): string[] {
  const holders = new Map<string, string[]>();
  for (const { name, process } of members) {
    const { bugsAdded = [], bugsRemoved = [] } = process;
    const settings = [...bugsAdded.map((bug) => `bug ${bug} on`), ...bugsRemoved.map((bug) => `bug ${bug} off`)];
    for (const setting of settings) holders.set(setting, [...(holders.get(setting) ?? []), name]);
  }
  return [...holders].map(([setting, names]) =>
    names.length === members.length ? setting : `${setting} for ${listOf(names)}`,
  );
}

/** The same in two words, or nothing if every member is as its release was. */
export function switchesInBrief(members: readonly MemberState[]): string {
  const added = members.some(({ process }) => process.bugsAdded?.length);
  const removed = members.some(({ process }) => process.bugsRemoved?.length);
  if (added && removed) return "bugs on and off";
  return added ? "bug on" : removed ? "bug off" : "";
}

/** The product and the versions that some members of one cluster run, such as "etcd 3.5.2 / 3.6.17". */
export function releaseOf(members: readonly MemberState[]): string {
  const versions = members.map(({ process: { version, modelledAs } }) =>
    modelledAs ? `${version} (modelled as ${modelledAs})` : version,
  );
  const product = members[0]?.product === "consul" ? "Consul" : "etcd";
  return `${product} ${[...new Set(versions)].filter(Boolean).join(" / ")}`.trim();
}
