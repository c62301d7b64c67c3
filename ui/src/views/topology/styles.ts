import { smallestFont, textWidth } from "../shared/text";

/** How large members are drawn. One picture has one style. */
export interface Style {
  radius: number;
  /** The size of the type in labels and headings. */
  fontSize: number;
  /** A member's label gives its role. The smallest members have a badge instead. */
  hasRoles: boolean;
  labelWidth: number;
  labelLines: number;
  /** The least length of link that shows between two members on a ring. */
  gap: number;
  /** Groups larger than this may sit in rows, where links have to pass behind members. */
  rowsAbove: number;
}

/** From the roomiest to the densest. Up to five members always stand on a ring, where each link has its own line. */
const sizes: readonly Omit<Style, "hasRoles" | "labelLines">[] = [
  { radius: 58, fontSize: 17, labelWidth: 160, gap: 90, rowsAbove: 9 },
  { radius: 40, fontSize: 14, labelWidth: 116, gap: 72, rowsAbove: 9 },
  { radius: 33, fontSize: 14, labelWidth: 108, gap: 56, rowsAbove: 9 },
  { radius: 27, fontSize: 13, labelWidth: 104, gap: 44, rowsAbove: 9 },
  { radius: 27, fontSize: 12, labelWidth: 86, gap: 30, rowsAbove: 9 },
  { radius: 21, fontSize: 12, labelWidth: 86, gap: 24, rowsAbove: 9 },
  { radius: 18, fontSize: 12, labelWidth: 70, gap: 14, rowsAbove: 9 },
  { radius: 14, fontSize: 12, labelWidth: 0, gap: 12, rowsAbove: Number.POSITIVE_INFINITY },
  { radius: 14, fontSize: 12, labelWidth: 0, gap: 12, rowsAbove: 5 },
];

const widestName = 170;
/** The longest detail, and its shortest wording. A store's hash has up to ten digits. */
const [longestDetail, shortestDetail] = ["hash 0000000000", "0000000000"];

/** The type of a name inside a member of some radius, if the name fits there. */
export function nameFont(name: string, radius: number): { size: number; bold: boolean } | undefined {
  const isSmall = radius < 18;
  const fonts = [Math.round(radius * 0.5), 14, smallestFont]
    .filter((size) => size >= smallestFont && (size === smallestFont || radius > 18))
    .sort((a, b) => b - a)
    .map((size) => ({ size, bold: true }));
  if (isSmall) fonts.push({ size: smallestFont, bold: false });
  return fonts.find((font) => textWidth(name, font) <= 2 * radius - (isSmall ? 0 : 5));
}

/** The console has other views to make room for. A step has the largest size only for one or two members. */
function largestRadius(members: number, isFramed: boolean): number {
  if (!isFramed) return 27;
  return members <= 2 ? 58 : 40;
}

/** The styles to try. A name too long for its member, and a detail, each add a line to the labels. */
export function stylesFor(names: readonly string[], isFramed: boolean, hasDetail: boolean): Style[] {
  return sizes
    .filter(({ radius }) => radius <= largestRadius(names.length, isFramed))
    .map((size) => {
      const hasRoles = size.labelWidth > 0;
      const font = { size: size.fontSize, bold: true };
      const outside = names.filter((name) => !nameFont(name, size.radius));
      const nameWidth = Math.min(Math.ceil(Math.max(0, ...outside.map((name) => textWidth(name, font)))), widestName);
      const detailWidth = textWidth(size.radius > 21 ? longestDetail : shortestDetail, { size: size.fontSize });
      const lines = [hasRoles, nameWidth > 0, hasRoles && hasDetail];
      const labelWidth = Math.max(size.labelWidth, nameWidth, hasRoles && hasDetail ? Math.ceil(detailWidth) : 0);
      return { ...size, hasRoles, labelWidth, labelLines: lines.filter(Boolean).length };
    });
}

/** Whether clusters, sides and sites may stand in another order than the usual one, for members of this size to fit. */
export function mayRearrange({ fontSize }: Style): boolean {
  return fontSize === smallestFont;
}

export function lineHeightOf({ fontSize }: Pick<Style, "fontSize">): number {
  return fontSize + 3;
}
