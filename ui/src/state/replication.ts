import type {
  CheckpointEvent,
  DecisionEvent,
  Key,
  PassEvent,
  RenderEvent,
  ReplicatorEvent,
  TraceEvent,
} from "../generated/protocol";
import type { World } from "./world";

export interface Pass {
  start: PassEvent;
  decisions: DecisionEvent[];
  end?: CheckpointEvent;
}

/** One prefix copied from one cluster to another, by any number of processes, as of some time. */
export interface Replica extends Omit<ReplicatorEvent, "running"> {
  /** The members through which a process is running. */
  through: string[];
  passes: Pass[];
  checkpoint?: number;
}

/** etcd's make-mirror follows a watch, where consul-replicate compares listings with a checkpoint. */
export function isMirror({ program }: Pick<ReplicatorEvent, "program">): boolean {
  return program === "make-mirror";
}

/** What replicators and templates have done in a run. */
export class Replication {
  private readonly processes: ReplicatorEvent[] = [];
  private readonly passes = new Map<number, Pass>();
  private readonly renders: RenderEvent[] = [];

  add(event: TraceEvent): void {
    if (event.type === "replicator") this.processes.push(event);
    else if (event.type === "render") this.renders.push(event);
    else if (event.type === "pass") this.passes.set(event.id, { start: event, decisions: [] });
    else if (event.type === "decision") this.passes.get(event.pass)?.decisions.push(event);
    else if (event.type === "checkpoint") Object.assign(this.passes.get(event.pass) ?? {}, { end: event });
  }

  replicasAt(time: number): Replica[] {
    const replicas = new Map<string, Replica>();
    for (const process of this.processes.filter(({ t }) => t <= time)) {
      const through = replicas.get(process.route)?.through ?? [];
      if (process.running) through.push(process.member);
      else through.splice(through.indexOf(process.member), 1);
      replicas.set(process.route, { ...process, through, passes: [] });
    }
    for (const pass of this.passes.values()) {
      const replica = replicas.get(pass.start.route);
      if (!replica || pass.start.t > time) continue;
      const over = pass.end && pass.end.t <= time;
      replica.passes.push(over ? pass : { start: pass.start, decisions: pass.decisions.filter(({ t }) => t <= time) });
      replica.checkpoint = over ? pass.end?.index : pass.start.checkpoint;
    }
    return [...replicas.values()];
  }

  /** The latest result of each template. */
  rendersAt(time: number): RenderEvent[] {
    return [...new Map(this.renders.filter(({ t }) => t <= time).map((render) => [render.path, render])).values()];
  }
}

/** A key on both sides of a replica, named as at the destination. */
export interface Pairing {
  key: string;
  source?: Key;
  copy?: Key;
}

/** Sets the source's keys beside the replica's. Excluded keys are left out. */
export function pairings(world: World, replica: Replica): Pairing[] {
  const { source, sourcePrefix, destination, destinationPrefix, excludes = [] } = replica;
  const pairs = new Map<string, Pairing>();
  const collect = (cluster: string, prefix: string, side: "source" | "copy"): void => {
    for (const held of world.spokesman(cluster)?.keys.values() ?? []) {
      // A key that is not plain text is shown in quotes.
      const quote = held.key.startsWith('"') ? '"' : "";
      const rest = held.key.slice(quote.length + prefix.length);
      if (
        !held.key.startsWith(quote + prefix) ||
        excludes.some((excluded) => (sourcePrefix + rest).startsWith(excluded))
      )
        continue;
      const key = quote + destinationPrefix + rest;
      pairs.set(key, { ...pairs.get(key), key, [side]: held });
    }
  };
  collect(source, sourcePrefix, "source");
  collect(destination, destinationPrefix, "copy");
  return [...pairs.values()];
}

export function differs({ source, copy }: Pairing): boolean {
  return source?.value !== copy?.value;
}

export type Decision = Pick<DecisionEvent, "action" | "index">;

/** What a pass did with each key. Over a long listing, it reports the unchanged keys that it skips only as a count. */
export function decisionsOf(pass: Pass | undefined, pairs: Pairing[]): Map<string, Decision> {
  const decisions = new Map<string, Decision>();
  for (const { key, source } of pairs) {
    if (pass?.start.unchanged && source && source.revision <= pass.start.checkpoint)
      decisions.set(key, { action: "skip", index: source.revision });
  }
  for (const decision of pass?.decisions ?? []) decisions.set(decision.key, decision);
  return decisions;
}
