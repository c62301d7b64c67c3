import type { DiskFaultEvent, SprungEvent, WatchFaultEvent } from "../generated/protocol";
import { fault, news, type Telling } from "./moments";
import { duration } from "./words";

export function tellDiskFault({ t, member, latency, stalledUntil }: DiskFaultEvent): Telling {
  if (stalledUntil) return fault(`${member}’s disk stalls for ${duration(stalledUntil - t)}. Its timers go on.`);
  return latency
    ? fault(`${member}’s disk takes ${duration(latency)} to sync.`)
    : news(`${member}’s disk is well again.`);
}

export function tellWatchFault({ member, delay }: WatchFaultEvent): Telling {
  return delay
    ? fault(`${member}’s watch streams take ${duration(delay)} to send each response.`)
    : news(`${member}’s watch streams send at full speed again.`);
}

export function tellSprung({ member, point, action, index }: SprungEvent): Telling {
  const where = `${point}${index ? `, at entry ${index}` : ""}`;
  if (action === "release") return news(`${member} goes on from ${where}.`);
  return fault(`${member} ${{ hold: "is held at", crash: "is killed at", pass: "passes" }[action]} ${where}.`);
}
