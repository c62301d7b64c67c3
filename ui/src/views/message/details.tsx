import type { JSX } from "preact";
import type { MessageEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { capitalised, duration } from "../../state/words";
import { useRows } from "../inspector/rows";
import { addressOf, entriesIn, exactTime, gateOf, heldAt, sentAt } from "./address";
import { type Delivery, deliveryOf } from "./delivery";
import "./message.css";
import { FactsTable } from "../shared/tables";
import { accountOf, fieldsOf } from "./wording";

interface MessageProps {
  player: Player;
  message: MessageEvent;
}

export function MessageDetails({ player, message }: MessageProps): JSX.Element {
  const delivery = deliveryOf(player.scene.value, message, player.cursor.value);
  const [title, meaning] = accountOf(message);
  const facts = [...fieldsOf(message), ...timesOf(message, delivery)];
  return (
    <>
      <p class="eyebrow">Message{message.library && ` · ${message.library}`}</p>
      <h2>{title}</h2>
      <p class="summary">{meaning}</p>
      <Controls player={player} message={message} delivery={delivery} />
      <FactsTable label="Fields of the message" facts={facts} />
      <Entries key={addressOf(message)} player={player} message={message} />
      <Queue player={player} message={message} />
    </>
  );
}

function timesOf(message: MessageEvent, { state, at }: Delivery): [string, string][] {
  const times: [string, string][] = [["Sent", `${exactTime(message.t)} s`]];
  if (message.lost) return times;
  const arrival = `${exactTime(sentAt(message) + message.flight)} s, after ${duration(message.flight)}`;
  times.push([state === "flying" || state === "unsent" ? "Arrives" : "Arrived", arrival]);
  if (at && state !== "held") times.push([capitalised(state), `${exactTime(at)} s`]);
  return times;
}

function statusOf({ to }: MessageEvent, { state, why, due }: Delivery): string {
  const reason = why ? `: ${why}` : "";
  return {
    unsent: "Not sent yet",
    flying: due ? `→ In flight, to be ${due === "hold" ? "held" : "dropped"}` : "→ In flight",
    delivered: `✓ Delivered to ${to}`,
    lost: `✕ Lost on the way${reason}`,
    held: `Held, waiting to reach ${to}`,
    released: `✓ Released to ${to}`,
    dropped: `✕ Dropped${reason}`,
  }[state];
}

function Controls({ player, message, delivery }: MessageProps & { delivery: Delivery }): JSX.Element {
  const { state, due } = delivery;
  const address = addressOf(message);
  // Rules stand only on the links between members.
  const { agents } = player.scene.value.world;
  const takesRules = !agents.has(message.from) && !agents.has(message.to);
  // Until a rule has had a message, the run can go back to before its arrival.
  const free =
    takesRules && player.capabilities.canBranch && (state === "unsent" || state === "flying" || state === "delivered");
  const caught = state === "held" || due !== undefined;
  const button = (verb: string, offered: boolean): JSX.Element => {
    const text = `sim ${verb} ${address}`;
    const run = () =>
      free ? player.simulation?.actBefore(sentAt(message) + message.flight, text) : player.input({ op: "act", text });
    // A disabled button would lose the keyboard's place.
    return (
      <button type="button" aria-disabled={!offered} onClick={() => offered && void run()}>
        {capitalised(verb)}
      </button>
    );
  };
  return (
    <div class={`message-delivery ${state}`}>
      <p role="status">{statusOf(message, delivery)}</p>
      <div>
        {button("hold", free && due !== "hold")}
        {button("release", caught)}
        {button("drop", (free || caught) && due !== "drop")}
      </div>
      {free && state === "delivered" && <p class="footnote">Hold and Drop go back to just before it arrived.</p>}
    </div>
  );
}

function Entries({ player, message }: MessageProps): JSX.Element | null {
  const { world, history } = player.scene.value;
  const [shown, more] = useRows(entriesIn(world, message), 2);
  if (shown.length === 0) return null;
  return (
    <>
      <h3 class="eyebrow">Entries carried</h3>
      <table class="message-list" aria-label="Entries carried">
        <tbody>
          {shown.map((entry) => (
            <tr key={entry.index}>
              <th scope="row">
                <button type="button" onClick={() => (player.selection.value = { entry })}>
                  {history.entry(entry, sentAt(message) + 1)?.label ?? `entry ${entry.index}`}
                </button>
              </th>
              <td>
                {entry.index}, term {entry.term}
              </td>
            </tr>
          ))}
          {more}
        </tbody>
      </table>
    </>
  );
}

/** The messages that wait on the same link, in the order of their release. */
function Queue({ player, message }: MessageProps): JSX.Element | null {
  const gate = gateOf(player.scene.value.world, message);
  const held = heldAt(gate);
  const isOpen = (other: MessageEvent): boolean => addressOf(other) === addressOf(message);
  if (held.every(isOpen)) return null;
  const unlisted = (gate?.held ?? 0) - held.length;
  return (
    <>
      <h3 class="eyebrow">Held on this link, oldest first</h3>
      <table class="message-list" aria-label="Held on this link">
        <tbody>
          {held.map((other, place) => (
            <tr key={place} class={isOpen(other) ? "chosen" : undefined}>
              <th scope="row">
                <button
                  type="button"
                  aria-current={isOpen(other)}
                  onClick={() => (player.selection.value = { message: other })}
                >
                  {accountOf(other)[0]}
                </button>
              </th>
              <td>{exactTime(other.t)} s</td>
            </tr>
          ))}
        </tbody>
      </table>
      {unlisted > 0 && <p class="footnote">{unlisted} more behind these.</p>}
    </>
  );
}
