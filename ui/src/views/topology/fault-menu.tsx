import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Player } from "../../session/player";
import { describeRefusal, refusalsBetween } from "../../state/refusals";
import { clip } from "../../state/words";
import type { World } from "../../state/world";
import { openMessage } from "../message/open";
import { servicesOf, standingOfAgent } from "./agent-words";
import { agentFaults, type Fault, hasLinkFault, linkFaults, memberFaults, messageFaults } from "./faults";
import type { Target } from "./picking";
import { rulesInWords } from "./rules";

interface FaultMenuProps {
  target: Target;
  player: Player;
  onClose: () => void;
}

export function FaultMenu({ target, player, onClose }: FaultMenuProps): JSX.Element {
  const menu = useRef<HTMLDivElement>(null);
  const { world } = player.scene.value;
  const [a = "", b] = "members" in target ? target.members : [];
  const { title, note, faults } = offersFor(world, target);

  useLayoutEffect(() => {
    if (!menu.current) return;
    menu.current.showPopover();
    placeBeside(menu.current, target.element, Boolean(b));
    menu.current.querySelector("button")?.focus({ preventScroll: true });
  }, [target, b]);

  const moveFocus = (event: KeyboardEvent): void => {
    // In a shadow root the browser does not give the focus back.
    if (event.key === "Escape") close();
    const buttons = [...(menu.current?.querySelectorAll("button") ?? [])];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length)?.focus();
  };
  const close = (): void => {
    target.element.focus({ preventScroll: true });
    onClose();
  };
  const choose = (command: string): void => {
    void player.input({ op: "act", text: command });
    close();
  };

  return (
    <div
      ref={menu}
      class="card fault-menu"
      popover="auto"
      role="menu"
      aria-label={title}
      onKeyDown={moveFocus}
      onToggle={({ newState }) => newState === "closed" && onClose()}
    >
      <p class="eyebrow" aria-hidden="true">
        {title}
      </p>
      {note && (
        <p class="fault-note" aria-hidden="true">
          {note}
        </p>
      )}
      {refusalsAt(world, target).map((text) => (
        <p key={text} class="traffic-rule" aria-hidden="true">
          {text}
        </p>
      ))}
      <Offers faults={faults} onChoose={choose} />
      {"crowd" in target && <Crowd player={player} names={target.crowd} onClose={close} />}
      {b && <Way player={player} from={a} to={b} onChoose={choose} onClose={close} />}
      {b && <Way player={player} from={b} to={a} onChoose={choose} onClose={close} />}
    </div>
  );
}

function Offers({ faults, onChoose }: { faults: Fault[]; onChoose: (command: string) => void }): JSX.Element {
  return (
    <>
      {faults.map(({ label, command }) => (
        <button key={command} type="button" role="menuitem" onClick={() => onChoose(command)}>
          {label} <code>{command}</code>
        </button>
      ))}
    </>
  );
}

/** The client agents that are not drawn. Choosing one selects it, which gives it a place in the picture. */
function Crowd({ player, names, onClose }: { player: Player; names: string[]; onClose: () => void }): JSX.Element {
  const { world } = player.scene.value;
  const select = (member: string): void => {
    player.selection.value = { member };
    onClose();
  };
  return (
    <>
      {names
        .flatMap((name) => world.agents.get(name) ?? [])
        .map((agent) => (
          <button key={agent.agent} type="button" role="menuitem" onClick={() => select(agent.agent)}>
            {agent.agent} <span class="muted">{standingOfAgent(world, agent).words}</span>
          </button>
        ))}
    </>
  );
}

interface WayProps {
  player: Player;
  from: string;
  to: string;
  onChoose: (command: string) => void;
  onClose: () => void;
}

/** What can be done to the messages that go one way along a link. */
function Way({ player, from, to, onChoose, onClose }: WayProps): JSX.Element {
  const { world } = player.scene.value;
  const heading = `Messages from ${from} to ${to}`;
  // At most speeds a heartbeat is too brief to pick from the picture.
  const latest = () =>
    player.scene.value.world.messages.findLast((message) => message.from === from && message.to === to);
  const read = (): void => {
    const message = latest();
    if (message) openMessage(player, message);
    onClose();
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: a menu cannot hold a fieldset
    <div class="traffic-way" role="group" aria-label={heading}>
      <p class="eyebrow" aria-hidden="true">
        {heading}
      </p>
      {rulesInWords(world, from, to).map((rule) => (
        <p key={rule} class="traffic-rule" aria-hidden="true">
          A rule {rule}.
        </p>
      ))}
      <Offers faults={messageFaults(world, from, to)} onChoose={onChoose} />
      {latest() && (
        <button type="button" role="menuitem" onClick={read}>
          Open the latest
        </button>
      )}
    </div>
  );
}

const mostRefusalsShown = 2;

/** Why what was picked has no connection, if the network is not the cause. */
function refusalsAt(world: World, target: Target): string[] {
  if ("crowd" in target) return [];
  const near = "cutOff" in target ? target.cutOff : target.members.slice(0, 1);
  const other = "members" in target ? target.members[1] : undefined;
  const far = other ? [other] : [...world.members.keys()].filter((name) => !near.includes(name));
  const refusals = refusalsBetween(world, near, far);
  const oneOfEach = new Map(refusals.toReversed().map((refusal) => [refusal.why, refusal]));
  return [...oneOfEach.values()].slice(-mostRefusalsShown).map(describeRefusal);
}

function offersFor(world: World, target: Target): { title: string; note?: string; faults: Fault[] } {
  if ("crowd" in target) return { title: "Other client agents", faults: [] };
  if ("cutOff" in target) {
    const { cutOff } = target;
    const mend = { label: "Mend", command: `sim heal ${cutOff.join(" ")}` };
    // `sim heal` mends the network, and not a URL or a certificate.
    const canMend = refusalsAt(world, target).length === 0 || cutOff.some((name) => hasLinkFault(world, name));
    const readLog = { label: "Read the log", command: `sim logs ${cutOff[0]}` };
    return { title: "The cut", faults: [canMend ? mend : readLog] };
  }
  const [a, b] = target.members;
  if (b) return { title: `Link between ${a} and ${b}`, faults: linkFaults(world, a, b) };
  const agent = world.agents.get(a);
  if (agent) {
    const note = `Services: ${clip(servicesOf(agent) ?? "none", 120)}`;
    return { title: `Client agent ${a}`, note, faults: agentFaults(world, agent) };
  }
  const member = world.members.get(a);
  return { title: `Member ${a}`, faults: member ? memberFaults(world, member) : [] };
}

/** The menu stays within the picture's width if it can, so that it does not cover the inspector beside it. */
function placeBeside(menu: HTMLElement, element: SVGGElement, atMiddle: boolean): void {
  const gap = 8;
  // Presenter mode zooms the page, and a rectangle is in the screen's pixels.
  const { width, height } = menu.getBoundingClientRect();
  const zoom = width / menu.offsetWidth;
  const fit = (wanted: number, room: number): string => `${Math.max(gap, Math.min(wanted, room - gap)) / zoom}px`;
  const { clientWidth, clientHeight } = document.documentElement;
  const anchor = element.getBoundingClientRect();
  const picture = element.ownerSVGElement?.getBoundingClientRect() ?? anchor;
  const inset = atMiddle ? anchor.width / 2 : 0;
  const atRight = anchor.right - inset + gap;
  const atLeft = Math.min(anchor.left + inset - gap, picture.right) - width;
  const left =
    atRight + width <= picture.right ? atRight : Math.max(atLeft, Math.min(picture.left, picture.right - width));
  const top = atMiddle ? anchor.top + anchor.height / 2 : anchor.top;
  menu.style.left = fit(left, clientWidth - width);
  menu.style.top = fit(top + gap, clientHeight - height);
}
