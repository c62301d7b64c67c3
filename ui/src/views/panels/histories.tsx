// The dock's histories, cut down to the few lines that belong to a step.
import type { JSX } from "preact";
import { answerOf, type Exchange, verdictOf } from "../../state/exchanges";
import { requestWordings } from "../../state/plain-words";
import { sequelOf } from "../../state/request-phases";
import { upTo } from "../../state/timed";
import { clip } from "../../state/words";
import { arrowOf } from "../messages/layout";
import { ColumnHeadings } from "../shared/tables";
import { mainCluster, mostTelling, subjectRequests } from "../subject";
import type { ContentProps } from "./props";

const mostRequests = 4;
const mostSentences = 6;
/** How many of the latest things are looked through for the step's. */
const searchDepth = 500;

/**
 * What each client was told, and what became of a write left in doubt. It lists the subject's requests, or else the
 * latest, with those that went wrong chosen first.
 */
export function ClientsPanel({ player, framing }: ContentProps): JSX.Element | null {
  const scene = player.scene.value;
  const { history, time } = scene;
  const offending = history.findingsAt(time).flatMap(({ requests = [] }) => requests);
  const named = subjectRequests(scene, framing).map(({ exchange }) => exchange);
  const latest = mostTelling(upTo(history.exchanges.all, time, searchDepth));
  const troubled = latest.filter(
    ({ t, request, reply }) => offending.includes(request.id) || (t >= framing.start && verdictOf(reply) !== "ok"),
  );
  const chosen = new Set(
    [...latest.filter((exchange) => !troubled.includes(exchange)), ...troubled].slice(-mostRequests),
  );
  const exchanges = named.length > 1 ? named : latest.filter((exchange) => chosen.has(exchange));
  if (exchanges.length === 0) return null;
  const told = (exchange: Exchange): JSX.Element => {
    const reply = exchange.reply && exchange.reply.t <= time ? exchange.reply : undefined;
    const verdict = verdictOf(reply);
    if (!reply) return <td class="warn">waiting…</td>;
    const answer = answerOf(reply);
    if (verdict === "ok") return <td class="good">✓ {answer.replace(/^revision \d+$|^$/, "OK")}</td>;
    if (verdict === "failed") return <td class="bad">✕ {clip(answer, 60)}</td>;
    const sequel = sequelOf(history, exchange);
    return <td class="warn">? unknown{sequel && sequel.t <= time && `: ${sequel.text}`}</td>;
  };
  return (
    <table>
      <ColumnHeadings names={["Request", "To", "Outcome"]} />
      <tbody>
        {exchanges.map((exchange) => {
          const { request } = exchange;
          const offends = offending.includes(request.id);
          return (
            <tr key={request.id}>
              <th scope="row" class={offends ? "bad" : undefined}>
                {offends && (
                  <span role="img" aria-label="A broken check names it.">
                    {"▲ "}
                  </span>
                )}
                <code>{clip(requestWordings(request)[0] ?? "", 40)}</code>
              </th>
              <td>{request.member}</td>
              {told(exchange)}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

export function MessagesPanel({ player, framing }: ContentProps): JSX.Element | null {
  const scene = player.scene.value;
  const hops = upTo(scene.history.traffic.hopsOf(mainCluster(scene, framing) ?? ""), scene.time, searchDepth);
  // The picture has the clients, and news of a commit follows every write.
  const ofStep = hops.filter((hop) => hop.t >= framing.start && "message" in hop && hop.message.kind !== "commit");
  return <Sentences all={ofStep.flatMap((hop) => arrowOf(hop) ?? []).map(({ sentence }) => `${sentence}.`)} />;
}

export function EventsPanel({ player, framing }: ContentProps): JSX.Element | null {
  const { history, time } = player.scene.value;
  const moments = upTo(history.moments, time, searchDepth);
  const news = moments.filter(({ t, weight }) => t >= framing.start && weight !== "detail");
  return <Sentences all={news.map(({ text }) => text)} />;
}

/** The last few sentences. Their numbers show how many came before. */
function Sentences({ all }: { all: string[] }): JSX.Element | null {
  if (all.length === 0) return null;
  const skipped = Math.max(all.length - mostSentences, 0);
  return (
    <ol class="panel-sentences" start={skipped + 1}>
      {all.slice(skipped).map((sentence, place) => (
        <li key={skipped + place}>{sentence}</li>
      ))}
    </ol>
  );
}
