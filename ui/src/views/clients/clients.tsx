import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Player } from "../../session/player";
import { answerOf, requestTextOf, senderOf, type Verdict, verdictOf } from "../../state/exchanges";
import { clockTime, duration } from "../../state/words";
import { CursorLine, Pager } from "../shared/pager";
import { pixels } from "../shared/pixels";
import type { TimeAxis } from "../shared/time-axis";
import { chosenTrail } from "../shared/trail";
import { useSize } from "../shared/use-size";
import { rove, useWindow } from "../shared/use-window";
import "./clients.css";
import { type Bar, layOut } from "./layout";

const rulerHeight = 20;
const laneHeight = 52;
const signs: Record<Verdict, string> = { ok: "✓", failed: "✕", unknown: "?", waiting: "…" };

/** A bar for each request, from when it was sent to when its client stopped waiting. */
export function ClientHistory({ player }: { player: Player }): JSX.Element {
  const scene = player.scene.value;
  const view = useWindow(player);
  const [frame, { width }] = useSize<HTMLDivElement>();
  const [zoom, setZoom] = useState(1);
  const [chosen, setPrograms] = useState<boolean>();
  // While only programs have sent anything, as under `sim load`, they are what there is to see.
  const programs = chosen ?? (scene.history.requests[0]?.t ?? Number.POSITIVE_INFINITY) > scene.time;
  const followed = chosenTrail(scene, player.selection.value)?.exchange;
  const end = player.playing.value ? Math.max(player.end.peek(), view.now) : player.end.value;
  const offending = new Set(scene.history.findingsAt(scene.time).flatMap(({ requests = [] }) => requests));
  const forced =
    !!followed?.request.background || [...offending].some((id) => scene.history.exchange(id)?.request.background);
  const background = programs || forced;
  const { axis, bars } = layOut(scene.history, background, { centre: view.centre, end, width, zoom });
  const told =
    bars.find(({ exchange }) => exchange === followed) ?? bars.findLast(({ exchange }) => exchange.t <= view.now);
  const height = rulerHeight + laneHeight * (Math.max(0, ...bars.map(({ lane }) => lane)) + 1);

  return (
    <section class="view" aria-label="Client history">
      <div class="view-tools">
        <ul class="view-key" aria-label="Legend">
          {(["ok", "failed", "unknown"] as const).map((verdict) => (
            <li key={verdict} class={`call-key call-${verdict}`}>
              {signs[verdict]} {verdict}
            </li>
          ))}
          {offending.size > 0 && <li class="call-key call-failed call-offends">▲ breaks a check</li>}
        </ul>
        <label>
          <input type="checkbox" checked={background} disabled={forced} onChange={() => setPrograms(!programs)} />
          Background requests
        </label>
        <Pager view={view} axis={axis} width={width} zoom={zoom} onZoom={setZoom} />
      </div>
      <div class="view-body" ref={frame}>
        {bars.length === 0 && <p class="view-empty">Each request that reaches a member gets a bar here.</p>}
        {bars.length > 0 && (
          <div class="calls" style={pixels({ height })}>
            <Stamps bars={bars} axis={axis} width={width} />
            <ol onKeyDown={rove}>
              {bars.map((bar) => (
                <Call
                  key={bar.exchange}
                  bar={bar}
                  axis={axis}
                  width={width}
                  now={view.now}
                  isChosen={bar.exchange === followed}
                  offends={offending.has(bar.exchange.request.id)}
                  isStop={bar === (told ?? bars[0])}
                  onChoose={() => view.choose(bar.end, { request: bar.exchange.request.id })}
                />
              ))}
            </ol>
            <CursorLine player={player} axis={axis} width={width} />
          </div>
        )}
      </div>
      {told && <p class="call-story">{storyOf(told)}</p>}
    </section>
  );
}

function Stamps({ bars, axis, width }: { bars: Bar[]; axis: TimeAxis; width: number }): JSX.Element {
  const times: number[] = [];
  for (const { t } of bars.map(({ exchange }) => exchange)) {
    const [last, x] = [times.at(-1), axis.x(t)];
    if (x >= 0 && x < width - 60 && (last === undefined || x > axis.x(last) + 70)) times.push(t);
  }
  return (
    <div aria-hidden="true">
      {times.map((t) => (
        <span key={t} class="call-stamp" style={pixels({ left: axis.x(t) })}>
          {clockTime(t)}
        </span>
      ))}
    </div>
  );
}

interface CallProps {
  bar: Bar;
  axis: TimeAxis;
  width: number;
  now: number;
  isChosen: boolean;
  /** A broken check names it. */
  offends: boolean;
  isStop: boolean;
  onChoose: () => void;
}

function Call({ bar, axis, width, now, isChosen, offends, isStop, onChoose }: CallProps): JSX.Element {
  const { exchange, end, until, sequel, lane } = bar;
  const { t, request, reply } = exchange;
  const verdict = verdictOf(reply);
  // A bar that runs out of the frame is cut just outside it, so that its words stay in sight.
  const x = (time: number): number => Math.min(Math.max(axis.x(time), -4), width + 4);
  const top = rulerHeight + lane * laneHeight;
  const isSliver = x(end) - x(t) < 44;
  const outcome = verdict === "unknown" ? `unknown${sequel ? `: ${sequel.text}` : ""}` : reply && answerOf(reply);
  return (
    <li>
      {x(end) - x(t) > 4 && (
        <button
          type="button"
          data-item
          class={`call call-${verdict} ${t > now ? "call-future" : ""} ${isSliver ? "call-sliver" : ""} ${offends ? "call-offends" : ""}`}
          style={pixels({ top, left: x(t), width: x(end) - x(t) })}
          tabIndex={isStop ? 0 : -1}
          aria-label={storyOf(bar) + (offends ? " A broken check names it." : "")}
          aria-pressed={isChosen}
          onClick={onChoose}
        >
          <code>
            {offends && "▲ "}
            {requestTextOf(request)}
          </code>
          <span class="call-outcome">
            {signs[verdict]} {outcome || verdict}
          </span>
          <small>
            {request.member} · {duration(end - t)}
            {(request.background || request.external) && ` · ${request.client}`}
            {request.user && ` · as ${request.user}`}
          </small>
        </button>
      )}
      {until > end && (
        <span class="call-sequel" style={pixels({ top, left: x(end), width: x(until) - x(end) })} aria-hidden="true">
          {sequel?.took ? "◆" : "✕"}
        </span>
      )}
    </li>
  );
}

function storyOf({ exchange: { t, request, reply, entry }, end, sequel }: Bar): string {
  const sender = request.background || request.external || request.user ? `from ${senderOf(request)} ` : "";
  const sent = `“${requestTextOf(request)}” ${sender}to ${request.member} at ${clockTime(t)}`;
  if (!reply) return `${sent}: waiting for an answer.`;
  const answer = answerOf(reply);
  const ended = `${sent}: ${verdictOf(reply)} after ${duration(end - t)}${answer && ` (${answer})`}.`;
  if (!reply.unknown) return ended;
  if (!sequel) return `${ended} The client cannot tell whether it took effect.`;
  return sequel.took
    ? `${ended} It was committed all the same, as entry ${entry?.index} at ${clockTime(sequel.t)}.`
    : `${ended} It became entry ${entry?.index}, which was never committed.`;
}
