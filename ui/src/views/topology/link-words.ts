import type { LinkEvent, Rule } from "../../generated/protocol";
import { describeRefusal, refusalsBetween } from "../../state/refusals";
import { duration } from "../../state/words";
import { faultLatencyOf, type World } from "../../state/world";
import type { Tone } from "./pill";
import { rulesBetween, rulesInWords } from "./rules";

/** What is written on a link, from the fullest wording to the shortest. A healthy link may have none. */
export function linkWordings(world: World, a: string, b: string): { wordings: string[]; tone: Tone; isRule?: boolean } {
  const cuts = [world.link(a, b), world.link(b, a)].filter((link) => link?.cut).length;
  if (cuts === 2) return { wordings: ["✕ cut", "✕"], tone: "bad" };
  const [refusal] = refusalsBetween(world, [a], [b]);
  if (refusal?.mutual) return { wordings: ["✕ cannot connect", "✕"], tone: "bad" };
  const fault = faultOf(world, a, b);
  const brief = /lost|bursty/.test(fault) ? "lossy" : "slow";
  if (fault) return { wordings: [fault, cuts === 1 ? "one way" : brief, "!"], tone: "warn" };
  const rules = [...rulesBetween(world, a, b), ...rulesBetween(world, b, a)];
  if (rules.length > 0) return { wordings: ruleWordings(rules), tone: "warn", isRule: true };
  if (refusal) return { wordings: [`${refusal.from} cannot dial`, "!"], tone: "warn" };
  // Where links cross, so many labels would hide the faults.
  const crosses = (world.cluster(world.members.get(a)?.process.cluster)?.members.length ?? 0) > 3;
  const built = builtLatencyOf(world, a, b);
  return { wordings: built && !crosses ? [built] : [], tone: "plain" };
}

/** All that is wrong with a link, or "" if nothing is. */
export function troubleOf(world: World, a: string, b: string): string {
  const rules = (from: string, to: string): string[] =>
    rulesInWords(world, from, to).map((rule) => `${from} → ${to} ${rule}`);
  const refusals = refusalsBetween(world, [a], [b]).map(describeRefusal);
  return [faultOf(world, a, b), ...rules(a, b), ...rules(b, a), ...refusals].filter(Boolean).join("; ");
}

/** The latency that a link was built with, if it was given one. */
export function builtLatencyOf(world: World, a: string, b: string): string {
  const latencies = new Set([world.link(a, b)?.baseLatency, world.link(b, a)?.baseLatency]);
  return [...latencies].flatMap((latency) => (latency ? duration(latency) : [])).join(" / ");
}

function ruleWordings(rules: Rule[]): string[] {
  const verbs = [...new Set(rules.map(({ action }) => `${action}s`))].join(", ");
  const objects = new Set(
    rules.map(({ sent, types, index }) => (sent ? "one" : (types?.join(", ") ?? (index ? `entry ${index}` : "all")))),
  );
  return objects.size === 1 ? [`${verbs} ${[...objects].join()}`, verbs] : [verbs];
}

function faultOf(world: World, a: string, b: string): string {
  const [forward, backward] = [world.link(a, b), world.link(b, a)];
  if (forward?.cut && backward?.cut) return "cut";
  if (forward?.cut || backward?.cut) return forward?.cut ? `only ${b}→${a}` : `only ${a}→${b}`;
  const [there, back] = [degradation(forward), degradation(backward)];
  if (there === back) return there;
  return [there && `${a}→${b} ${there}`, back && `${b}→${a} ${back}`].filter(Boolean).join(", ");
}

function degradation(link: LinkEvent | undefined): string {
  const latency = faultLatencyOf(link);
  return [link?.down && "bursty", latency && duration(latency), link?.loss && `${Math.round(link.loss * 100)}% lost`]
    .filter(Boolean)
    .join(" ");
}
