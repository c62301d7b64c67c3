import type { JSX } from "preact";
import type { AgentEvent } from "../../generated/protocol";
import { count } from "../../state/words";
import type { World } from "../../state/world";
import { type Framing, lightsMember } from "../framing";
import { classes } from "../shared/classes";
import { fitting, fittingName, smallestFont } from "../shared/text";
import { crowdOf } from "./agent-places";
import { isWell, servicesOf, standingOfAgent } from "./agent-words";
import { type Layout, labelBox, ringRadius, type Seat } from "./layout";
import { asButton, pickable, type Target } from "./picking";

interface AgentsProps {
  world: World;
  cluster: string;
  layout: Layout;
  selected: string | undefined;
  framing?: Framing;
  /** Picking one opens the menu of faults. */
  hasMenu: boolean;
  onPick: (target: Target) => void;
}

/** A datacenter's client agents. They are small and square, where its servers are large and round. */
export function Agents({ cluster, ...props }: AgentsProps): JSX.Element {
  const { world, layout, onPick } = props;
  const agents = world.agentsOf(cluster);
  const crowd = layout.seats.get(crowdOf(cluster));
  const unseated = agents.filter(({ agent }) => !layout.seats.has(agent));
  return (
    <>
      {agents.map((agent) => (
        <Agent key={agent.agent} {...props} agent={agent} />
      ))}
      {crowd && <Crowd world={world} agents={unseated} seat={crowd} onPick={onPick} />}
    </>
  );
}

function Agent(props: Omit<AgentsProps, "cluster"> & { agent: AgentEvent }): JSX.Element | null {
  const { world, agent, layout, selected, framing, hasMenu, onPick } = props;
  const { agent: name, status, services = [] } = agent;
  const seat = layout.seats.get(name);
  if (!seat) return null;
  const { words, sign, tone } = standingOfAgent(world, agent);
  const offered = servicesOf(agent);
  const spoken = `${name}: client agent, ${words}${offered ? `, with ${offered}` : ""}`;
  const isSubject = framing?.subject.members.includes(name);
  const whenWell = offered ? [offered, count(services.length, "service")] : ["client agent"];
  const button = hasMenu
    ? pickable(spoken, [name], onPick)
    : asButton(spoken, (element) => onPick({ members: [name], element }));
  const looks = classes(
    "agent",
    tone,
    status !== "running" && "down",
    (isSubject || name === selected) && "subject",
    lightsMember(framing, name) && "lit",
  );
  return (
    <g class={looks} transform={`translate(${seat.x} ${seat.y})`} {...button}>
      <Square seat={seat} sign={sign} item={isSubject ? name : undefined} />
      <Label
        seat={seat}
        title={fittingName(name, seat.labelWidth, { size: smallestFont, bold: true })}
        wordings={isWell(world, agent) ? whenWell : [words, words.replace(/^.* /, "")]}
      />
    </g>
  );
}

/** It stands for the agents that have no place of their own. Its menu lists them. */
function Crowd(props: Pick<AgentsProps, "world" | "onPick"> & { agents: AgentEvent[]; seat: Seat }): JSX.Element {
  const { world, agents, seat, onPick } = props;
  const unwell = agents.filter((agent) => !isWell(world, agent)).length;
  const state = unwell > 0 ? `${unwell} not well` : "all running";
  const crowd = agents.map(({ agent }) => agent);
  return (
    <g
      class={classes("agent", unwell > 0 ? "warn" : "plain")}
      transform={`translate(${seat.x} ${seat.y})`}
      {...asButton(`${count(agents.length, "more client agent")}: ${state}`, (element) => onPick({ crowd, element }))}
      aria-haspopup="menu"
    >
      <Square seat={seat} sign="+" />
      <Label seat={seat} title={`${agents.length} more`} wordings={[state]} />
    </g>
  );
}

function Square({ seat, sign, item }: { seat: Seat; sign: string; item?: string }): JSX.Element {
  const square = (half: number) => ({ x: -half, y: -half, width: 2 * half, height: 2 * half, rx: half / 2.5 });
  return (
    <>
      <rect class="halo" {...square(ringRadius(seat) + 1)} />
      <rect class="body" {...square(seat.radius)} data-subject={item} />
      <text class="sign" y="4.2">
        {sign}
      </text>
    </>
  );
}

function Label({ seat, title, wordings }: { seat: Seat; title: string; wordings: string[] }): JSX.Element | null {
  const box = labelBox({ ...seat, x: 0, y: 0 });
  if (!box) return null;
  const x = seat.label === "right" ? box.x : 0;
  return (
    <g class={`member-label at-${seat.label}`}>
      <line class="reach" x2={x} y2={box.y + box.height / 2} />
      <text class="name" x={x} y={box.y + smallestFont}>
        {title}
      </text>
      <text class="standing" x={x} y={box.y + box.height / 2 + smallestFont}>
        {fitting(wordings, box.width, { size: smallestFont })}
      </text>
    </g>
  );
}
