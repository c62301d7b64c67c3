import type { AgentEvent } from "../../generated/protocol";
import { faultLatencyOf, isFaulty, isLeader, isUp, type MemberState, type World } from "../../state/world";
import { heldBetween, rulesBetween } from "./rules";

/** Something that can be done to a member or a link. Member names never need quoting. */
export interface Fault {
  label: string;
  command: string;
}

/** Whether any link of a member has a fault or a rule, which `sim heal` would remove. */
export function hasLinkFault(world: World, name: string): boolean {
  const links = [...world.members.keys()].flatMap((other) => [world.link(name, other), world.link(other, name)]);
  const gated = [...world.gates.values()].some(
    ({ from, to, rules, held }) => (rules || held) && [from, to].includes(name),
  );
  return gated || links.some(isFaulty);
}

export function memberFaults(world: World, member: MemberState): Fault[] {
  const { name, process } = member;
  const up = isUp(member);
  const isDiskFaulty = !!(member.diskFault?.latency || member.diskFault?.stalledUntil);
  const hasSlowWatches = !!member.watchFault?.delay;
  const paused = process.status === "paused";
  const offers: [offered: boolean, label: string, verb: string, flags?: string][] = [
    [!up && !paused, "Start", "start"],
    [paused, "Resume", "resume"],
    [up || paused, "Crash", "crash"],
    [up, "Stop cleanly", "stop"],
    [up, "Pause", "pause"],
    [world.members.size > 1, "Isolate", "isolate"],
    [hasLinkFault(world, name), "Mend its links", "heal"],
    [up && !isLeader(member), "Make it the leader", "elect"],
    [up && !isLeader(member), "Fire its election timer", "timeout"],
    [!!member.traps?.held?.length, "Let it go on", "trap", " --release"],
    [up && member.product === "etcd" && !hasSlowWatches, "Slow its watches", "watches", " --delay 1s"],
    [hasSlowWatches, "Mend its watches", "watches", " --restore"],
    [up && !isDiskFaulty, "Stall its disk", "disk", " --stall 30"],
    [isDiskFaulty, "Mend its disk", "disk", " --restore"],
    [!process.wiped, "Wipe its disk", "wipe"],
  ];
  const faults = offers
    .filter(([offered]) => offered)
    .map(([, label, verb, flags = ""]) => ({ label, command: `sim ${verb} ${name}${flags}` }));
  return up && member.product === "consul"
    ? [{ label: "Leave", command: `consul leave -http-addr ${name}` }, ...faults]
    : faults;
}

type Offer = [offered: boolean, label: string, command: string];

function offered(offers: Offer[]): Fault[] {
  return offers.filter(([offered]) => offered).map(([, label, command]) => ({ label, command: `sim ${command}` }));
}

export function agentFaults(world: World, { agent, cluster, status }: AgentEvent): Fault[] {
  const isRunning = status === "running";
  const isPaused = status === "paused";
  const faults = offered([
    [!isRunning && !isPaused, "Start", `start ${agent}`],
    [isPaused, "Resume", `resume ${agent}`],
    [isRunning || isPaused, "Crash", `crash ${agent}`],
    [isRunning, "Stop cleanly", `stop ${agent}`],
    [isRunning, "Pause", `pause ${agent}`],
    [world.cluster(cluster) !== undefined, "Isolate", `isolate ${agent}`],
    [hasLinkFault(world, agent), "Mend its links", `heal ${agent}`],
    [true, "Wipe its disk", `wipe ${agent}`],
  ]);
  return isRunning ? [{ label: "Leave", command: `consul leave -http-addr ${agent}` }, ...faults] : faults;
}

/** What can be done to the messages that go one way along a link. */
export function messageFaults(world: World, from: string, to: string): Fault[] {
  const [held, rules] = [heldBetween(world, from, to), rulesBetween(world, from, to)];
  const [newest] = rules;
  const forAll = newest && Object.values(newest).filter(Boolean).length === 1 ? newest.action : undefined;
  return offered([
    [forAll !== "hold", "Hold messages", `hold ${from} ${to}`],
    [held > 0 || rules.length > 0, "Release", `release ${from} ${to}`],
    [held > 1, "Release one", `release ${from} ${to} --count 1`],
    [forAll !== "drop", "Drop messages", `drop ${from} ${to}`],
  ]);
}

export function linkFaults(world: World, a: string, b: string): Fault[] {
  const [forward, backward] = [world.link(a, b), world.link(b, a)];
  const ways = [forward, backward];
  // Mending a cut must not also undo a latency or a loss that the link had before it.
  const isCutAndDegraded = ways.some((link) => link?.cut) && ways.some((link) => faultLatencyOf(link) || link?.loss);
  const offers: Offer[] = [
    [ways.some(isFaulty), "Mend", `link ${a} ${b} ${isCutAndDegraded ? "--reconnect" : "--restore"}`],
    [isCutAndDegraded, "Remove every fault", `link ${a} ${b} --restore`],
    [!forward?.cut || !backward?.cut, "Cut", `partition ${a} ${b}`],
    [true, `Only ${a} → ${b}`, `link ${a} ${b} --one-way`],
    [true, `Only ${b} → ${a}`, `link ${b} ${a} --one-way`],
    [true, "Slow down", `link ${a} ${b} --latency 200ms`],
    [true, "Lose messages", `link ${a} ${b} --loss 30%`],
  ];
  return offered(offers);
}
