import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { type Exchange, requestTextOf } from "../../state/exchanges";
import type { Trail } from "../../state/journey";
import { type RequestPhase, requestPhasesOf } from "../../state/request-phases";
import { duration } from "../../state/words";
import { useWindow } from "../shared/use-window";
import { AskedBy, Denial } from "./access";
import { useRows } from "./rows";

const firstPhases = 14;

/** The way of a request or an entry through the cluster, timed from its start. Each phase seeks to its time. */
export function Journey({ player, trail }: { player: Player; trail: Trail }): JSX.Element {
  const { world, history } = player.scene.value;
  const { now } = useWindow(player);
  const { exchange, lifecycle } = trail;
  const phases = requestPhasesOf(history, trail, world.cluster(lifecycle?.entry.cluster)?.members ?? []);
  const [shown, more] = useRows(phases, 2, firstPhases);
  const start = phases[0]?.t ?? 0;
  const title = `Journey of this ${!exchange ? "entry" : exchange.request.kind === "read" ? "read" : lifecycle ? "write" : "request"}`;
  const go = (time: number): void => {
    // With nothing selected, going back would make some other entry the latest.
    player.selection.value ??= exchange ? { request: exchange.request.id } : lifecycle && { entry: lifecycle.entry };
    void player.seek(time);
  };

  const row = ({ t, text, stops, tone, link }: RequestPhase): JSX.Element => {
    const last = stops?.at(-1)?.t ?? t;
    return (
      <tr key={`${t} ${text}`} class={t > now ? "journey-phase journey-phase-future" : `journey-phase ${tone ?? ""}`}>
        <th scope="row">
          <button type="button" class="journey-phase-text" onClick={() => go(t)}>
            {text}
            {t > now && <span class="unseen"> (after the cursor)</span>}
          </button>
          {stops?.map((stop) => (
            <button
              key={`${stop.t} ${stop.member}`}
              type="button"
              class={stop.t > now ? "journey-phase-stop journey-phase-future" : "journey-phase-stop"}
              aria-label={`${text} ${stop.member}, after ${duration(stop.t - start)}`}
              onClick={() => go(stop.t)}
            >
              {stop.member}
            </button>
          ))}
          {link && (
            <button
              type="button"
              class="journey-phase-link"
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
      <h2>{requestTextOf(request)}</h2>
      <AskedBy user={request.user} />
      {request.kind === "read" && <p class="summary muted">A read adds nothing to the log.</p>}
      {request.kind === "write" && <p class="summary muted">{unlogged}</p>}
      {isOver && reply.denied && (
        <Denial
          why={reply.denied}
          where={`${request.member} checked this request by itself, against its own copy of the users and roles.`}
        />
      )}
    </>
  );
}
