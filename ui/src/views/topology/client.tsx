import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { type Exchange, endOf, requestTextOf, senderOf } from "../../state/exchanges";
import { requestWordings } from "../../state/plain-words";
import { briefError } from "../../state/words";
import { type Framing, lightsCode, shows } from "../framing";
import { classes } from "../shared/classes";
import { fitting, textWidth } from "../shared/text";
import type { ClientCard } from "./annotations";
import { pointOn, type Wire } from "./client-places";
import { type Box, centreOf } from "./layout";
import type { Tone } from "./pill";

interface ClientsProps {
  player: Player;
  cards: ClientCard[];
  framing?: Framing;
}

/** The cards of the clients: what each asked, and what it waits for or was told. */
export function Clients({ player, cards, framing }: ClientsProps): JSX.Element {
  const { world } = player.scene.value;
  const remote = player.source.remote?.value;
  const idle = (box: Box): JSX.Element | null => {
    if (player.capabilities.hasMessages) {
      const name = (world.clusters[0]?.product ?? "consul") === "consul" ? "consul" : "etcdctl";
      return <Card box={box} asked={[name]} told={["no request yet"]} tone="plain" />;
    }
    // Where no request can be seen, the client's place goes to the bridge, if the trace comes through one.
    if (!remote) return null;
    return <Card box={box} asked={["bridge"]} told={[remote.allowsWrites ? "may write" : "only reads"]} tone="plain" />;
  };
  return (
    <>
      {cards.map(({ exchange, ...card }) =>
        exchange ? (
          <Client key={exchange.request.id} {...card} player={player} exchange={exchange} framing={framing} />
        ) : (
          <g key="idle" class="client">
            {idle(card.box)}
          </g>
        ),
      )}
    </>
  );
}

type ClientProps = ClientCard & { player: Player; exchange: Exchange; framing?: Framing };

function Client({ player, exchange, item, box, wire, relay, framing }: ClientProps): JSX.Element {
  const { request, reply } = exchange;
  // A story's step can end in the instant before its last answer lands, so the card does not wait for that.
  const isAnswered = reply !== undefined && reply.t <= player.scene.value.time;
  const { told, tone } = isAnswered ? outcomeOf(exchange, shows(framing, "revisions")) : waitingFor(request);
  const wordings = requestWordings(request);
  const asked = request.external
    ? [...wordings.map((words) => `${request.client}: ${words}`), request.client]
    : wordings;
  return (
    // biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: an SVG group is not interactive
    <g
      class={classes("client", lightsCode(framing, asked) && "lit")}
      role="img"
      aria-label={`${senderOf(request)} sent “${requestTextOf(request)}” to ${request.member}: ${told[0]}`}
    >
      {wire && <path class={`wire ${tone}`} d={pathOf(wire)} />}
      {relay && <path class={`wire ${tone}`} d={pathOf(relay)} />}
      {wire && <Traveller player={player} exchange={exchange} wire={wire} />}
      <Card box={box} asked={asked} told={told} tone={tone} item={item} />
    </g>
  );
}

function pathOf([start, bend, end]: Wire): string {
  return `M${start.x} ${start.y}Q${bend.x} ${bend.y} ${end.x} ${end.y}`;
}

/** The request or its answer, on the wire. It alone reads the cursor, so the card is not drawn on every frame. */
function Traveller({ player, exchange, wire }: { player: Player; exchange: Exchange; wire: Wire }): JSX.Element | null {
  const now = player.cursor.value;
  const { request, reply } = exchange;
  const isReturning = reply !== undefined && !reply.gaveUp && now >= reply.t;
  const share = isReturning ? (endOf(reply) - now) / reply.flight : (now - request.t) / request.flight;
  if (!(share > 0 && share < 1)) return null;
  const { x, y } = pointOn(wire, share);
  return <circle class="beat busy" cx={x} cy={y} r="4" />;
}

interface Outcome {
  /** From the fullest wording to the shortest. */
  told: string[];
  tone: Tone;
}

function Card({ box, asked, told, tone, item }: Outcome & { box: Box; asked: string[]; item?: string }): JSX.Element {
  const { x, y } = centreOf(box);
  const room = box.width - 8;
  const size = textWidth(asked[0] ?? "", { size: 13 }) <= room ? 13 : 12;
  return (
    <g class={tone} data-subject={item}>
      <rect {...box} rx="8" />
      <text class="asked" x={x} y={y - 3.5} font-size={size}>
        {fitting(asked, room, { size })}
      </text>
      <text class="told" x={x} y={y + 12.5}>
        {fitting(told, room, { size: 12, bold: true })}
      </text>
    </g>
  );
}

function waitingFor({ member, kind, external }: Exchange["request"]): Outcome {
  // A watch or a blocking query is meant to stay open.
  if (external && kind === "wait") return { told: [`listening to ${member}`, "listening"], tone: "plain" };
  return { told: [`waiting for ${member}…`, `${member}: waiting…`, "waiting…"], tone: "warn" };
}

function outcomeOf({ request: { member }, reply }: Exchange, withRevision: boolean): Outcome {
  const { gaveUp, unknown, denied, error, result = "" } = reply ?? {};
  const from = (sign: string, words: string, ...shorter: string[]): string[] => [
    `${sign} ${words} from ${member}`,
    `${member}: ${words}`,
    ...[words, ...shorter].map((text) => `${sign} ${text}`),
  ];
  if (gaveUp) return { told: [...from("?", "no answer"), "no answer"], tone: "warn" };
  if (denied) return { told: [`✕ denied: ${denied}`, `✕ denied by ${member}`, "✕ denied"], tone: "bad" };
  if (error) {
    const gist = /compacted|future revision|timed out|No cluster leader|No path|space exceeded/.exec(error)?.[0];
    const sign = unknown ? "?" : "✕";
    const told = [
      `${sign} ${member}: ${briefError(error)}`,
      ...from(sign, gist ?? "error", unknown ? "unknown" : "error"),
    ];
    return { told, tone: unknown ? "warn" : "bad" };
  }
  if (/^FAILURE|^CAS failed/.test(result))
    return { told: from("✕", result, "condition false", "not done"), tone: "warn" };
  if (/^not (acquired|released)|^rolled back/.test(result))
    return { told: from("✕", result, "not done"), tone: "warn" };
  if (result.startsWith("value ")) return { told: from("✓", `“${result.slice("value ".length)}”`), tone: "good" };
  if (!result.startsWith("revision ")) return { told: from("✓", result || "OK"), tone: "good" };
  return { told: [...(withRevision ? [`✓ OK, ${result}, from ${member}`] : []), ...from("✓", "OK")], tone: "good" };
}
