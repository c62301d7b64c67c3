import { isLeader, isUp, type MemberState, type World } from "../../state/world";

/** Something that can be done to a member or a link. Member names never need quoting. */
export interface Fault {
  label: string;
  command: string;
}

export function memberFaults(world: World, member: MemberState): Fault[] {
  const { name, process } = member;
  const up = isUp(member);
  const paused = process.status === "paused";
  const links = [...world.members.keys()].flatMap((other) => [world.link(name, other), world.link(other, name)]);
  const offers: [offered: boolean, label: string, verb: string][] = [
    [!up && !paused, "Start", "start"],
    [paused, "Resume", "resume"],
    [up || paused, "Crash", "crash"],
    [up, "Stop cleanly", "stop"],
    [up, "Pause", "pause"],
    [world.members.size > 1, "Isolate", "isolate"],
    [links.some((link) => link?.cut || link?.latency || link?.loss), "Mend its links", "heal"],
    [up && !isLeader(member), "Make it the leader", "elect"],
    [up && !isLeader(member), "Fire its election timer", "timeout"],
    [!process.wiped, "Wipe its disk", "wipe"],
  ];
  const faults = offers
    .filter(([offered]) => offered)
    .map(([, label, verb]) => ({ label, command: `sim ${verb} ${name}` }));
  return up && member.product === "consul"
    ? [{ label: "Leave", command: `consul leave -http-addr ${name}` }, ...faults]
    : faults;
}

export function linkFaults(world: World, a: string, b: string): Fault[] {
  const [forward, backward] = [world.link(a, b), world.link(b, a)];
  const offers: [offered: boolean, label: string, command: string][] = [
    [[forward, backward].some((link) => link?.cut || link?.latency || link?.loss), "Mend", `link ${a} ${b} --restore`],
    [!forward?.cut || !backward?.cut, "Cut", `partition ${a} ${b}`],
    [true, `Only ${a} → ${b}`, `link ${a} ${b} --one-way`],
    [true, `Only ${b} → ${a}`, `link ${b} ${a} --one-way`],
    [true, "Slow down", `link ${a} ${b} --latency 200ms`],
    [true, "Lose messages", `link ${a} ${b} --loss 30%`],
  ];
  return offers.filter(([offered]) => offered).map(([, label, command]) => ({ label, command: `sim ${command}` }));
}
