// The sides of a split cluster, and the cuts between them.
import type { JSX } from "preact";
import type { Group, QuorumEvent } from "../../generated/protocol";
import type { Standing } from "../../state/observed";
import { describeRefusal } from "../../state/refusals";
import { fitting } from "../shared/text";
import { type Cut, centreOf, cutLabelBox, type Layout, type Point } from "./layout";
import { asButton, type Target } from "./picking";
import { membersIn, type Side } from "./shape";
import type { Survey } from "./survey";
import { pointsOf } from "./wan-links";

/** Whether a group of running members is a majority, as the trace states it. */
export function majorityOf({ voters = [] }: QuorumEvent, group: Group | undefined): Standing {
  const { members = [], votes = 0, quorate } = group ?? {};
  const verdict = quorate ? "a majority" : "no majority";
  const sign = quorate ? "✓" : "✕";
  const tally = `${votes} of ${voters.length}`;
  // Cuts inside a group, or links that carry one way, can leave fewer voters in touch than it has.
  const isLoose = members.filter((name) => voters.includes(name)).length > votes;
  const fullest = [
    ...(isLoose ? [`at most ${tally} in touch: ${verdict}`] : []),
    ...(members.some((name) => !voters.includes(name)) ? [`${tally} voters: ${verdict}`] : []),
  ];
  return {
    tone: quorate ? "good" : "bad",
    wordings: [
      ...fullest,
      `${tally}: ${verdict}`,
      `${votes}/${voters.length}: ${verdict}`,
      verdict,
      `${sign} ${votes}/${voters.length}`,
      sign,
    ],
  };
}

interface SideProps {
  survey: Survey;
  placed: Layout["sides"][number];
  fontSize: number;
}

export function SideBox({ survey: { quorum }, placed: { side, box }, fontSize }: SideProps): JSX.Element {
  const [first = ""] = membersIn(side);
  const group = quorum?.groups?.find(({ members }) => members.includes(first));
  const { tone, wordings } =
    quorum && group ? majorityOf(quorum, group) : { tone: "plain", wordings: ["not running", "down"] };
  const room = box.width - 8;
  const size = fitting(wordings, room, { size: fontSize, bold: true }) === wordings[0] ? fontSize : 12;
  return (
    <g class={`split-side ${tone}`}>
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="12" />
      <text x={box.x + box.width / 2} y={box.y + box.header / 2 + size * 0.4} font-size={size}>
        {fitting(wordings, room, { size, bold: true })}
      </text>
    </g>
  );
}

/** The name that `sim` takes for a whole side, if it is one member or one whole site. */
function nameOf(side: Side, { shape }: Survey): string | undefined {
  const members = membersIn(side);
  const site = side.sites.length === 1 ? shape.sites.find(({ name }) => name === side.sites[0]?.name) : undefined;
  if (site?.name && site.members.length === members.length) return site.name;
  return members.length === 1 ? members[0] : undefined;
}

const toothLength = 26;

function zigzag(cut: Cut): Point[] {
  const { room } = cut;
  const label = cutLabelBox(cut);
  const centre = centreOf(room);
  const isUpright = room.height > room.width;
  const length = isUpright ? label.y - room.y : label.x - room.x;
  const swing = Math.min(Math.min(room.width, room.height) / 4, 9);
  const teeth = Math.max(Math.round(length / toothLength), 3);
  return Array.from({ length: teeth + 1 }, (_, tooth) => {
    const run = (length * tooth) / teeth;
    const aside = tooth === 0 || tooth === teeth ? 0 : swing * (-1) ** tooth;
    return isUpright ? { x: centre.x + aside, y: room.y + run } : { x: room.x + run, y: centre.y + aside };
  });
}

interface CutProps {
  survey: Survey;
  cut: Cut;
  onPick: (target: Target) => void;
}

/** It stands for every link between two sides. */
export function CutLine({ survey, cut, onPick }: CutProps): JSX.Element {
  const [a, b] = cut.sides.map((side) => nameOf(side, survey));
  const [near = [], far = []] = cut.sides.map(membersIn);
  const isOneLink = a && b && survey.shape.sides.filter(({ isDown }) => !isDown).length === 2;
  const refusal = survey.quorum?.refusals?.find(({ from, to }) => near.includes(from) && far.includes(to));
  const name = isOneLink ? `Link between ${a} and ${b}: cut` : `Cut between ${near.join(", ")} and ${far.join(", ")}`;
  const pick = (element: SVGGElement): void =>
    onPick(isOneLink ? { members: [a, b], element } : { cutOff: near.length < far.length ? near : far, element });
  const label = centreOf(cutLabelBox(cut));
  return (
    <g
      class="cut-line"
      {...asButton(refusal ? `${name}. ${describeRefusal(refusal)}` : name, pick)}
      aria-haspopup="menu"
    >
      <rect class="halo" {...cut.room} rx="8" />
      <polyline points={pointsOf(zigzag(cut))} />
      <text x={label.x} y={label.y + 4}>
        {refusal ? "why?" : "cut"}
      </text>
    </g>
  );
}
