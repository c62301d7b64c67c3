import type { Rule } from "../../generated/protocol";
import type { World } from "../../state/world";
import { gatesBetween } from "../message/address";
import { ruleInWords } from "../message/labels";

export function heldBetween(world: World, from: string, to: string): number {
  return gatesBetween(world, from, to).reduce((sum, { held = 0 }) => sum + held, 0);
}

export function rulesBetween(world: World, from: string, to: string): Rule[] {
  return gatesBetween(world, from, to).flatMap(({ rules = [] }) => rules);
}

/** The rules on one direction of a link. Between clusters, many links have the same one. */
export function rulesInWords(world: World, from: string, to: string): string[] {
  return [...new Set(rulesBetween(world, from, to).map(ruleInWords))];
}
