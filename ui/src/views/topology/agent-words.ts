import type { AgentEvent } from "../../generated/protocol";
import type { World } from "../../state/world";

export interface AgentStanding {
  words: string;
  /** What stands inside the agent's square, so that colour is not the only signal. */
  sign: string;
  tone: "plain" | "good" | "warn" | "bad";
}

const well: AgentStanding = { words: "running", sign: "✓", tone: "good" };

export function standingOfAgent(world: World, { agent, cluster, status, gossip }: AgentEvent): AgentStanding {
  if (status === "crashed") return { words: "crashed", sign: "✕", tone: "bad" };
  if (status === "paused") return { words: "paused", sign: "‖", tone: "warn" };
  if (status === "stopped") return { words: gossip === "left" ? "left" : "stopped", sign: "–", tone: "plain" };
  const servers = world.cluster(cluster)?.members ?? [];
  const cuts = servers.filter((server) => world.link(agent, server)?.cut || world.link(server, agent)?.cut);
  if (cuts.length > 0 && cuts.length === servers.length) return { words: "cut off", sign: "!", tone: "bad" };
  // When a follower is isolated, the fault is that follower's, and not every agent's.
  if (cuts.length > 0 && cuts.includes(world.spokesman(cluster)?.name ?? "")) {
    return { words: "partly cut", sign: "!", tone: "warn" };
  }
  if (gossip === "alive") return well;
  if (gossip === "failed") return { words: "seen as failed", sign: "!", tone: "bad" };
  return { words: gossip ?? "not joined", sign: gossip ? "–" : "?", tone: "warn" };
}

export function isWell(world: World, agent: AgentEvent): boolean {
  return standingOfAgent(world, agent) === well;
}

export function servicesOf({ services }: AgentEvent): string | undefined {
  return services?.join(", ");
}
