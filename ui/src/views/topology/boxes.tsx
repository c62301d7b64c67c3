import type { JSX } from "preact";
import type { Standing } from "../../state/observed";
import { lacksQuorum } from "../../state/quorum";
import { releaseOf, switchesInBrief, switchesOf } from "../../state/release";
import { isLeader, isUp, type MemberState } from "../../state/world";
import { type Framing, shows } from "../framing";
import { classes } from "../shared/classes";
import { fitting, fittingName, textWidth } from "../shared/text";
import type { Headed, Region } from "./layout";
import { majorityOf } from "./split";
import type { Survey } from "./survey";

function verdictOf({ members, quorum }: Survey): Standing {
  if (members.length === 0) return { tone: "bad", wordings: ["✕ no server", "✕"] };
  if (!quorum) return { tone: "", wordings: ["? quorum unknown", "?"] };
  const { voters = [], groups = [], needed, running } = quorum;
  const problem = lacksQuorum(quorum) ? "no quorum" : !members.some(isLeader) && "no leader";
  const sizes = groups.map((group) => group.members.length);
  const split = groups.length > 1 && `split ${groups.length > 4 ? `${groups.length} ways` : sizes.join(" | ")}`;
  // Links that carry only one way can leave a cluster in one piece, with enough voters up and no quorum.
  const counted = lacksQuorum(quorum) && !split ? (groups[0]?.votes ?? 0) : running;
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
  // Only a datacenter of Consul's, with client agents alone, has no members.
  if (members.length === 0) return ["Consul model"];
  const release = releaseOf(members);
  const model = modelOf(members);
  let plain = [release, "etcd"];
  const isConsul = members[0]?.product === "consul";
  if (model && isConsul) plain = [release, `Consul model of ${model}`, "Consul model"];
  else if (model) plain = [release, `modelled as ${model}`, `as ${model}`];
  else if (isConsul) plain = real ? [release, "Consul"] : [`${release}, modelled`, "Consul model"];
  const brief = switchesInBrief(members);
  if (!brief) return plain;
  return [[plain[0], ...switchesOf(members)].join(", "), ...plain.map((wording) => `${wording}, ${brief}`), brief];
}

/** The release that stands in for one which is not modelled, if any member runs such a one. */
function modelOf(members: MemberState[]): string | undefined {
  return members.find(({ process }) => process.modelledAs)?.process.modelledAs;
}

/** A step says only whether the cluster has a majority. The first lesson does not have that word yet. */
function plainVerdictOf(survey: Survey, framing: Framing): Standing {
  const { members, quorum } = survey;
  if (!shows(framing, "terms")) {
    const tally = `${members.filter(isUp).length} of ${members.length}`;
    return { tone: "", wordings: members.length > 1 ? [`${tally} running`, tally] : [""] };
  }
  if (!quorum?.voters?.length || (quorum.groups?.length ?? 0) > 1) return verdictOf(survey);
  const majority = majorityOf(quorum, quorum.groups?.[0]);
  return members.length > 1 ? majority : { ...majority, wordings: [""] };
}

const small = { size: 12 };
const smallBold = { size: 12, bold: true };
const titleFont = { size: 13, bold: true };

interface ClusterBoxProps {
  survey: Survey;
  box: Headed;
  /** What has been seen of a real cluster. */
  seen?: Standing;
  framing?: Framing;
  /** The size of a step's verdict. */
  fontSize: number;
  isLit: boolean;
}

export function ClusterBox({ survey, box, seen, framing, fontSize, isLit }: ClusterBoxProps): JSX.Element {
  const { shape, members } = survey;
  const site = shape.sites.length === 1 && shape.sites[0]?.name !== shape.name && shape.sites[0]?.name;
  const releases = shows(framing, "terms") ? releaseWordings(members, seen !== undefined) : [""];
  const products = site ? [`${releases[0]} at ${site}`, ...releases] : releases;
  const { tone, wordings } = seen ?? (framing ? plainVerdictOf(survey, framing) : verdictOf(survey));
  const verdictFont = { size: framing ? fontSize : 12, bold: true };

  const isNamed = shape.name !== shape.product;
  const hasTwoLines = box.header > 35;
  const room = box.width - 20;
  const titleRoom = room - textWidth((framing && !isNamed ? wordings.at(-4) : wordings.at(-1)) ?? "", verdictFont) - 6;
  const title = isNamed ? fittingName(shape.name, titleRoom, titleFont) : fitting(products, titleRoom, titleFont);
  const rest = room - textWidth(title, titleFont) - 6;
  const isInline = isNamed && !hasTwoLines;
  // That a cluster is unlike its release matters more than the long form of its verdict.
  const isUnlike = modelOf(members) !== undefined || switchesInBrief(members) !== "";
  const forRelease = rest - textWidth(wordings.at(-2) ?? "", verdictFont) - 12;
  const reserved = isUnlike ? fitting(releases, forRelease, small) : (releases.at(-1) ?? "");
  const verdict = fitting(
    wordings,
    rest + 0.1 - (isInline && !framing ? textWidth(reserved, small) + 12 : 0),
    verdictFont,
  );
  const subtitleRoom = isInline ? rest - textWidth(verdict, verdictFont) - 10 : room;
  const subtitle = fitting(framing ? [...products, ""] : products, subtitleRoom, small);
  const baseline = box.y + verdictFont.size + 6;
  return (
    <g class={classes("cluster", isLit && "subject", tone === "bad" && shape.sides.length === 0 && "failing")}>
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="12" />
      <text class={classes("cluster-name", !isNamed && "unnamed")} x={box.x + 10} y={baseline}>
        {title}
        {isInline && (
          <tspan class="product" dx="7">
            {subtitle}
          </tspan>
        )}
      </text>
      {hasTwoLines && (
        <text class="product" x={box.x + 10} y={baseline + 16}>
          {subtitle}
        </text>
      )}
      <text class={`quorum ${tone}`} x={box.x + box.width - 10} y={baseline} font-size={verdictFont.size}>
        {verdict}
      </text>
    </g>
  );
}

export function SiteBox({ survey, region }: { survey: Survey; region: Region }): JSX.Element {
  const { site, members, box } = region;
  const up = survey.members.filter((member) => members.includes(member.name) && isUp(member));
  const isWhole = survey.shape.sites.some((other) => other.name === site && other.members.length === members.length);
  const isCutOff = up.every(({ name }) => survey.cutOff.has(name));
  const state = up.length === 0 ? "lost" : isCutOff && "cut off";
  let wordings = [`${up.length} of ${members.length} up`, `${up.length}/${members.length}`, ""];
  if (!isWhole) wordings = ["part of the site", "in part", ""];
  else if (state) wordings = [`✕ site ${state}`, `✕ ${state}`, "✕"];
  const room = box.width - 16;
  const title = fittingName(site || "no site", room - 10, smallBold);
  return (
    <g class={classes("site", isWhole && state === "lost" && "lost", isWhole && state === "cut off" && "cut-off")}>
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="7" />
      <text class="site-name" x={box.x + 8} y={box.y + 15}>
        {title}
      </text>
      <text class="site-state" x={box.x + box.width - 8} y={box.y + 15}>
        {fitting(wordings, room - textWidth(title, smallBold) - 4, smallBold)}
      </text>
    </g>
  );
}
