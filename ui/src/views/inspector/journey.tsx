import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { type Exchange, questionOf } from "../../state/exchanges";
import type { Trail } from "../../state/journey";
import { type Leg, legsOf } from "../../state/legs";
import { duration } from "../../state/words";
import { useWindow } from "../shared/use-window";
import { useRows } from "./rows";

const firstLegs = 14;

/** The way of a request or an entry through the cluster, timed from its start. Each leg seeks to its time. */
export function Journey({ player, trail }: { player: Player; trail: Trail }): JSX.Element {
  const { world, history } = player.scene.value;
  const { now } = useWindow(player);
  const { exchange, fate } = trail;
  const legs = legsOf(history, trail, world.cluster(fate?.entry.cluster)?.members ?? []);
  const [shown, more] = useRows(legs, 2, firstLegs);
  const start = legs[0]?.t ?? 0;
  const title = `Journey of this ${!exchange ? "entry" : exchange.request.kind === "read" ? "read" : fate ? "write" : "request"}`;
  const go = (time: number): void => {
    // With nothing selected, going back would make some other entry the latest.
    player.selection.value ??= exchange ? { request: exchange.request.id } : fate && { entry: fate.entry };
    void player.seek(time);
  };

  const row = ({ t, text, stops, tone, link }: Leg): JSX.Element => {
    const last = stops?.at(-1)?.t ?? t;
    return (
      <tr key={`${t} ${text}`} class={t > now ? "leg leg-future" : `leg ${tone ?? ""}`}>
        <th scope="row">
          <button type="button" class="leg-text" onClick={() => go(t)}>
            {text}
            {t > now && <span class="unseen"> (after the cursor)</span>}
          </button>
          {stops?.map((stop) => (
            <button
              key={`${stop.t} ${stop.member}`}
              type="button"
              class={stop.t > now ? "leg-stop leg-future" : "leg-stop"}
              aria-label={`${text} ${stop.member}, after ${duration(stop.t - start)}`}
              onClick={() => go(stop.t)}
            >
              {stop.member}
            </button>
          ))}
          {link && (
            <button
              type="button"
              class="leg-link"
              onClick={() => {
                player.selection.value = link.subject;
                if (link.t > now) void player.seek(link.t);
              }}
            >
              {link.text} →
            </button>
          )}
        </th>
        <td>
          +{duration(t - start)}
          {duration(last - start) !== duration(t - start) && <div>to {duration(last - start)}</div>}
        </td>
      </tr>
    );
  };

  return (
    <>
      <h3 class="eyebrow">{title}</h3>
      <table class="facts journey" aria-label={title}>
        <tbody>
          {shown.map(row)}
          {more}
        </tbody>
      </table>
    </>
  );
}

/** The heading for a request that is not in the log. */
export function RequestDetails({ exchange, time }: { exchange: Exchange; time: number }): JSX.Element {
  const { request, reply } = exchange;
  const isOver = reply !== undefined && reply.t <= time;
  const unlogged = `It has not become a log entry${isOver ? "" : " so far"}.`;
  return (
    <>
      <p class="eyebrow">
        Request · {request.client} to {request.member}
      </p>
      <h2>{questionOf(request)}</h2>
      {request.kind === "read" && <p class="summary muted">A read adds nothing to the log.</p>}
      {request.kind === "write" && <p class="summary muted">{unlogged}</p>}
    </>
  );
}
