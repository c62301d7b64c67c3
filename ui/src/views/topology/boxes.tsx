import type { JSX } from "preact";
import { releaseOf, switchesInBrief, switchesOf } from "../../state/release";
import { isLeader, isUp, type MemberState } from "../../state/world";
import type { Standing } from "../shared/standing";
import { headerHeight } from "./arrange";
import type { Box, Region } from "./layout";
import type { Survey } from "./survey";
import { fitting, fittingName, textWidth } from "./text";

function verdictOf({ members, quorum }: Survey): Standing {
  if (!quorum) return { tone: "", wordings: ["? quorum unknown", "?"] };
  const { voters = [], groups = [], needed, running } = quorum;
  const lacksQuorum = voters.length > 0 && !groups.some((group) => group.quorate);
  const problem = lacksQuorum ? "no quorum" : !members.some(isLeader) && "no leader";
  const sizes = groups.map((group) => group.members.length);
  const split = groups.length > 1 && `split ${groups.length > 4 ? `${groups.length} ways` : sizes.join(" | ")}`;
  // Links that carry only one way can leave a cluster in one piece, with enough voters up and no quorum.
  const counted = lacksQuorum && !split ? (groups[0]?.votes ?? 0) : running;
  const tally = split || (voters.length > 0 ? `${counted} of ${voters.length}` : "no voters");
  const what = counted < running ? " voters in touch" : " voters up";
  const full = `${tally}${split ? "" : what}, quorum is ${needed}`;
  const least = `${counted}/${voters.length}`;
  if (problem) {
    const fullest = voters.length > 0 ? [`✕ ${problem} · ${full}`] : [];
    return { tone: "bad", wordings: [...fullest, `✕ ${problem} · ${tally}`, `✕ ${problem}`, `✕ ${least}`, "✕"] };
  }
  if (split) return { tone: "warn", wordings: [`! ${full}`, `! ${tally}`, "! split", "!"] };
  return { tone: "good", wordings: [`✓ ${full}`, `✓ ${tally}`, `✓ ${least}`, "✓"] };
}

/** What a cluster runs, from the fullest wording to the shortest. None passes for a release that it is not. */
function releaseWordings(members: MemberState[], real: boolean): string[] {
  const release = releaseOf(members);
  const model = modelOf(members);
  let plain = [release, "etcd"];
  if (model) plain = [release, `modelled as ${model}`, `as ${model}`];
  else if (members[0]?.product === "consul")
    plain = real ? [release, "Consul"] : [`${release}, modelled`, "Consul model"];
  const brief = switchesInBrief(members);
  if (!brief) return plain;
  return [[plain[0], ...switchesOf(members)].join(", "), ...plain.map((wording) => `${wording}, ${brief}`), brief];
}

/** The release that stands in for one which is not modelled, if any member runs such a one. */
function modelOf(members: MemberState[]): string | undefined {
  return members.find(({ process }) => process.modelledAs)?.process.modelledAs;
}

/** A real cluster comes with what has been seen of it. */
export function ClusterBox({ survey, box, seen }: { survey: Survey; box: Box; seen?: Standing }): JSX.Element {
  const { shape, members } = survey;
  const site = shape.sites.length === 1 && shape.sites[0]?.name !== shape.name && shape.sites[0]?.name;
  const releases = releaseWordings(members, seen !== undefined);
  const products = site ? [`${releases[0]} at ${site}`, ...releases] : releases;
  const { tone, wordings } = seen ?? verdictOf(survey);

  const [named, twoLines] = [shape.name !== shape.product, headerHeight(shape, box.width) > 30];
  const room = box.width - 20;
  const titleRoom = room - textWidth(wordings.at(-1) ?? "", 11) - 6;
  const title = named ? fittingName(shape.name, titleRoom, 12.5) : fitting(products, titleRoom, 12.5);
  const rest = room - textWidth(title, 12.5) - 6;
  const inline = named && !twoLines;
  // That a cluster is unlike its release matters more than the long form of its verdict.
  const isUnlike = modelOf(members) !== undefined || switchesInBrief(members) !== "";
  const reserved = isUnlike ? fitting(releases, rest - textWidth(wordings.at(-2) ?? "", 11) - 12, 10) : releases.at(-1);
  const verdict = fitting(wordings, rest + 0.1 - (inline ? textWidth(reserved ?? "", 10) + 12 : 0), 11);
  const subtitle = fitting(products, inline ? rest - textWidth(verdict, 11) - 10 : room, 10);
  return (
    <g class="cluster">
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="9" />
      <text class="cluster-name" x={box.x + 10} y={box.y + 18}>
        {title}
        {inline && (
          <tspan class="product" dx="7">
            {subtitle}
          </tspan>
        )}
      </text>
      {twoLines && (
        <text class="product" x={box.x + 10} y={box.y + 32}>
          {subtitle}
        </text>
      )}
      <text class={`quorum ${tone}`} x={box.x + box.width - 10} y={box.y + 18}>
        {verdict}
      </text>
    </g>
  );
}

export function SiteBox({ survey, region: { site, box } }: { survey: Survey; region: Region }): JSX.Element {
  const members = survey.members.filter(({ process }) => (process.site ?? "") === site);
  const up = members.filter(isUp);
  const state = up.length === 0 ? "lost" : up.every(({ name }) => survey.cutOff.has(name)) && "cut off";
  const wordings = state
    ? [`✕ site ${state}`, `✕ ${state}`, "✕"]
    : [`${up.length} of ${members.length} up`, `${up.length}/${members.length}`, ""];
  const room = box.width - 16;
  const title = fittingName(site || "no site", room - 16, 11.5);
  return (
    <g class={`site ${state ? state.replace(" ", "-") : ""}`}>
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="7" />
      <text class="site-name" x={box.x + 8} y={box.y + 15}>
        {title}
      </text>
      <text class="site-state" x={box.x + box.width - 8} y={box.y + 15}>
        {fitting(wordings, room - textWidth(title, 11.5) - 4, 10.5)}
      </text>
    </g>
  );
}
