import type { QuorumEvent } from "../generated/protocol";
import { count } from "./words";

/** Whether a cluster has voters, none of which can reach a majority. One that has yet to form has no voters. */
export function lacksQuorum({ voters = [], groups = [] }: QuorumEvent): boolean {
  return voters.length > 0 && !groups.some((group) => group.quorate);
}

/** Says by how much a cluster falls short of its quorum. */
export function describeShortage({ voters = [], groups = [], needed, running }: QuorumEvent): string {
  const need = `It needs ${needed} of its ${count(voters.length, "voter")}`;
  if (running === 0) return `${need}, and none is running.`;
  if (running < needed) return `${need}, and only ${running} ${running === 1 ? "is" : "are"} running.`;
  const inTouch = Math.max(...groups.map(({ votes }) => votes));
  return `${need}, and ${inTouch < 2 ? "no two" : `at most ${inTouch}`} can reach each other.`;
}
