import type { JSX } from "preact";
import type { AgentEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { clip } from "../../state/words";
import { ColumnHeadings, type Fact, FactsTable } from "../shared/tables";
import { servicesOf, standingOfAgent } from "../topology/agent-words";
import { useRows } from "./rows";

const states = { running: "is running", paused: "is paused", stopped: "is stopped", crashed: "has crashed" };

/** One client agent, and the list of its datacenter's, of which the picture may show only some. */
export function Agents({ player, agent }: { player: Player; agent: AgentEvent }): JSX.Element {
  const { world } = player.scene.value;
  const all = world.agentsOf(agent.cluster);
  const [shown, more] = useRows(all, 3);
  const facts: Fact[] = [
    ["Datacenter", agent.cluster],
    ["Node", agent.node],
    ["Address", agent.address],
    ["Site", agent.site === agent.cluster ? undefined : agent.site],
    ["Gossip, at the leader", agent.gossip ?? "not heard of"],
    ["Services", agent.services?.join(", ") ?? "none"],
  ];
  return (
    <>
      <p class="eyebrow">Client agent</p>
      <h2>
        {agent.agent} {states[agent.status]}
      </h2>
      <p class="summary">
        It has no log and no vote. It owns its node’s services and checks, and passes other requests to a server.
      </p>
      <FactsTable label={`Facts about ${agent.agent}`} facts={facts} />
      {all.length > 1 && (
        <>
          <h3 class="eyebrow">Client agents in {clip(agent.cluster, 24)}</h3>
          <table aria-label="Client agents">
            <ColumnHeadings names={["Agent", "State", "Services"]} />
            <tbody>
              {shown.map((other) => (
                <tr key={other.agent} class={other.agent === agent.agent ? "chosen" : undefined}>
                  <th scope="row">
                    <button
                      type="button"
                      class="choose key"
                      aria-pressed={other.agent === agent.agent}
                      onClick={() => (player.selection.value = { member: other.agent })}
                    >
                      {clip(other.agent, 24)}
                    </button>
                  </th>
                  <td>{standingOfAgent(world, other).words}</td>
                  <td>{clip(servicesOf(other) ?? "—", 40)}</td>
                </tr>
              ))}
              {more}
            </tbody>
          </table>
        </>
      )}
    </>
  );
}
