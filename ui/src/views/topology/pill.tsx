import type { JSX } from "preact";
import { smallestFont } from "../shared/text";
import { pillSize } from "./labels";
import type { Point } from "./layout";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

interface PillProps {
  at: Point;
  text: string;
  tone: Tone;
  fontSize?: number;
}

export function Pill({ at, text, tone, fontSize = smallestFont }: PillProps): JSX.Element {
  const { width, height } = pillSize(text, fontSize);
  return (
    <g class={`pill ${tone}`} transform={`translate(${at.x.toFixed(1)} ${at.y.toFixed(1)})`}>
      <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={height / 2} />
      <text y={fontSize * 0.35} font-size={fontSize}>
        {text}
      </text>
    </g>
  );
}
