import type { LeaseEvent, RoleEvent, TraceEvent } from "../generated/protocol";
import { upTo } from "./timed";
import { isLeader, termAt, type World } from "./world";

export interface Lease {
  cluster: string;
  id: string;
  ttl: number;
  keys: string[];
  /** When its time runs out. Only a leader counts, so without one there is no such time. */
  expiry?: number;
}

/** Every lease of a run, with each time that it was refilled. */
export class Leases {
  private readonly countdowns = new Map<string, LeaseEvent[]>();

  get isEmpty(): boolean {
    return this.countdowns.size === 0;
  }

  add(event: TraceEvent): void {
    if (event.type !== "lease") return;
    const name = `${event.cluster} ${event.id}`;
    const known = this.countdowns.get(name);
    if (known) known.push(event);
    else this.countdowns.set(name, [event]);
  }

  at(time: number, world: World, elections: readonly RoleEvent[]): Lease[] {
    const latest = [...this.countdowns.values()].flatMap((events) => upTo(events, time, 1));
    return world.clusters.flatMap(({ name: cluster }) => {
      const held = latest.filter((lease) => lease.cluster === cluster && !lease.gone);
      const spokesman = world.spokesman(cluster);
      if (held.length === 0 || !spokesman) return [];
      const { name, role, log, keys } = spokesman;
      const counting = isLeader(spokesman) && (termAt(log, log?.applied ?? 0) ?? role?.term) === role?.term;
      // A new leader refills every lease, so one that it passed over ended while nobody led.
      const elected = counting ? elections.findLast(({ t, member }) => t <= time && member === name)?.t : undefined;
      const attached = new Map(held.map(({ id }): [string, string[]] => [id, []]));
      for (const { key, lease = "" } of keys.values()) attached.get(lease)?.push(key);
      return held
        .filter(({ t }) => t >= (elected ?? 0))
        .map(({ t, id, ttl, remaining }) => ({
          cluster,
          id,
          ttl,
          keys: attached.get(id) ?? [],
          ...(counting && { expiry: t + remaining }),
        }));
    });
  }
}
