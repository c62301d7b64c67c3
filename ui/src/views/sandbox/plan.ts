import { count, listOf } from "../../state/words";

export type Product = "etcd" | "consul";
/** Apart, Consul datacenters are federated and etcd clusters know nothing of each other. */
export type Relation = "stretched" | "apart" | "mirrored";

export interface Datacenter {
  name: string;
  members: number;
}

export interface Plan {
  product: Product;
  version: string;
  datacenters: Datacenter[];
  relation: Relation;
  /** One way, in milliseconds. Without it, sites are 10 to 20 ms apart. */
  latency?: number;
  seed: number;
  /** Without these, the release's defaults hold. */
  preVote?: boolean;
  checkQuorum?: boolean;
}

/** What is wrong, and with which field. A datacenter's fields are "name N" and "members N". */
interface Problem {
  field: string;
  text: string;
}

export const mostDatacenters = 5;
export const mostMembers = 27;
export const mostLatency = 400;
/** The engine's rule for a name. It also keeps the commands free of anything that needs quoting. */
const validName = /^[A-Za-z][\w.-]{0,31}$/;

export function totalOf({ datacenters }: Plan): number {
  return datacenters.reduce((total, { members }) => total + (members || 0), 0);
}

export function isStretched({ relation, datacenters }: Plan): boolean {
  return relation === "stretched" && datacenters.length > 1;
}

/** Members of separate etcd clusters never talk, and a mirror is a client, which no link slows. */
export function hasWan(plan: Plan): boolean {
  return isStretched(plan) || (plan.product === "consul" && plan.datacenters.length > 1);
}

/** A member is named after its datacenter's initial, or else a letter for its place. */
export function membersOf({ datacenters }: Plan): string[][] {
  const initials = datacenters.map(({ name }) => name.charAt(0).toLowerCase());
  const stems = datacenters.length === 1 ? ["m"] : new Set(initials).size === initials.length ? initials : [..."abcde"];
  return datacenters.map(({ members }, place) =>
    Array.from({ length: members }, (_, less) => `${stems[place]}${less + 1}`),
  );
}

export function problemsOf(plan: Plan): Problem[] {
  const { datacenters, latency, seed } = plan;
  const problems: Problem[] = [];
  const demand = (holds: boolean, field: string, text: string): void => void (holds || problems.push({ field, text }));
  const whole = (number: number, least: number, most: number): boolean =>
    Number.isInteger(number) && number >= least && number <= most;

  demand(
    whole(datacenters.length, 1, mostDatacenters),
    "datacenters",
    `A sandbox has 1 to ${mostDatacenters} datacenters, not ${datacenters.length}.`,
  );
  for (const [place, { name, members }] of datacenters.entries()) {
    const rule = "start with a letter, and use up to 32 letters, digits, dots, dashes and underscores";
    if (name === "") demand(false, `name ${place}`, `Datacenter ${place + 1} needs a name.`);
    else if (!validName.test(name)) demand(false, `name ${place}`, `“${name}” cannot be a name: ${rule}.`);
    else
      demand(
        datacenters.findIndex((other) => other.name === name) === place,
        `name ${place}`,
        `Two datacenters are named ${name}.`,
      );
    demand(
      Number.isInteger(members) && members >= 1,
      `members ${place}`,
      `Datacenter ${place + 1} needs a whole number of members, 1 or more.`,
    );
  }
  demand(
    totalOf(plan) <= mostMembers,
    "members",
    `A sandbox has at most ${mostMembers} members, not ${totalOf(plan)}.`,
  );
  if (problems.length === 0) {
    const members = membersOf(plan).flat();
    for (const [place, { name }] of datacenters.entries()) {
      demand(!members.includes(name), `name ${place}`, `${name} is the name of a member. Give the datacenter another.`);
    }
  }
  if (hasWan(plan) && latency !== undefined) {
    demand(
      whole(latency, 1, mostLatency),
      "latency",
      `The latency must be a whole number from 1 to ${mostLatency} ms.`,
    );
  }
  demand(
    whole(seed, 0, Number.MAX_SAFE_INTEGER),
    "seed",
    "The seed must be a whole number from 0, of up to 15 digits.",
  );
  return problems;
}

/** The commands that build a plan which has no problems. */
export function commandsOf(plan: Plan): string[] {
  const { product, datacenters, latency, seed } = plan;
  const [names, members] = [datacenters.map(({ name }) => name), membersOf(plan)];
  const flags = [
    `--version ${plan.version}`,
    ...(plan.preVote === undefined ? [] : [`--pre-vote=${plan.preVote}`]),
    ...(plan.checkQuorum === undefined ? [] : [`--check-quorum=${plan.checkQuorum}`]),
  ].join(" ");
  const commands = seed === 1 ? [] : [`sim seed ${seed}`];
  if (isStretched(plan)) {
    // The cluster's own name must differ from every site's.
    const usual = product === "etcd" ? "etcd" : "dc1";
    const name = [usual, "wide", "wide2", "wide3", "wide4", "wide5"].find((free) => !names.includes(free));
    const placed = members.flatMap((group, place) => group.map((member) => `${member}@${names[place]}`));
    commands.push(`sim cluster ${product}${name === usual ? "" : ` ${name}`} --members ${placed.join(",")} ${flags}`);
  } else {
    commands.push(
      ...names.map((name, place) => `sim cluster ${product} ${name} --members ${members[place]?.join(",")} ${flags}`),
    );
  }
  if (hasWan(plan) && latency !== undefined) {
    commands.push(
      ...names
        .slice(0, -1)
        .map((name, place) => `sim link ${name} ${names.slice(place + 1).join(",")} --base-latency ${latency}ms`),
    );
  }
  if (plan.relation === "mirrored") {
    const [source, ...copies] = members.map(([first]) => first);
    for (const copy of copies) {
      commands.push(
        product === "etcd"
          ? `etcdctl --endpoints=${source} make-mirror ${copy} >/dev/null &`
          : `consul-replicate -consul-addr ${copy} -prefix apps@${names[0]} &`,
      );
    }
  }
  return commands;
}

/** One shell line. A command that ends in & needs no semicolon, and may not have one. */
export function lineOf(plan: Plan): string {
  return commandsOf(plan).reduce((line, command) => `${line}${line.endsWith("&") ? "" : ";"} ${command}`);
}

/** What can fail and still leave a quorum. */
export function toleranceOf(plan: Plan): string {
  const spare = (members: number): number => Math.floor((members - 1) / 2);
  const losses = (members: number): string =>
    spare(members) === 0 ? "no member" : `any ${count(spare(members), "member")}`;
  const { datacenters } = plan;
  const total = totalOf(plan);
  if (!isStretched(plan) && datacenters.length > 1) {
    const sizes = [...new Set(datacenters.map(({ members }) => spare(members)))].map((lost) => {
      const alike = datacenters.filter(({ members }) => spare(members) === lost).map(({ name }) => name);
      return `${listOf(alike)} can ${alike.length > 1 && lost > 0 ? "each " : ""}lose ${losses(2 * lost + 1)}`;
    });
    return `Each datacenter has its own quorum: ${sizes.join("; ")}.`;
  }
  const opening = `The quorum is ${Math.floor(total / 2) + 1} of ${total}, so ${losses(total)} can fail`;
  if (datacenters.length === 1 || spare(total) === 0) return `${opening}.`;
  const vital = datacenters.filter(({ members }) => members > spare(total)).map(({ name }) => name);
  if (vital.length === datacenters.length) return `${opening}, but neither whole site.`;
  if (vital.length > 0) return `${opening}, but not all of ${listOf(vital)}.`;
  const [largest = 0, next = 0] = datacenters.map(({ members }) => members).toSorted((a, b) => b - a);
  return `${opening}, or any ${largest + next <= spare(total) ? "two whole sites" : "one whole site"}.`;
}
