import type { Story } from "../../generated/protocol";
import { courseOf, isDrill } from "../../session/course";
import { twinSuffix } from "../../sources/library";

/** A summary takes a second sentence only if it then stays within this many characters. */
const longestSummary = 165;

interface Shelves {
  lessons: Story[];
  drills: Story[];
  /** Without their fixed twins. */
  incidents: Story[];
}

export function shelve(stories: readonly Story[]): Shelves {
  const course = courseOf(stories);
  return {
    lessons: course.filter((story) => !isDrill(story)),
    drills: course.filter(isDrill),
    incidents: stories.filter(({ name, path }) => path.startsWith("incidents/") && !name.endsWith(twinSuffix)),
  };
}

export function twinOf(story: Story, stories: readonly Story[]): Story | undefined {
  return stories.find(({ name }) => name === story.name + twinSuffix);
}

function introduction(story: Story): string[] {
  return (story.steps[0]?.prose ?? "").split(/\n\s*\n/).map((paragraph) => paragraph.replace(/\s+/g, " ").trim());
}

/** A paragraph that opens with a phrase round a link and then a dot, or is only a link, says where a story comes from. */
const sourceLine = /^(?:[^[.]*(?=\[.* ·))?\[([^\]]+)\]\(\S+\)(?:[^.·]* ·|$)/;

/** The name of the report that a story replays. */
export function sourceOf(story: Story): string | undefined {
  return introduction(story)[0]?.match(sourceLine)?.[1];
}

/** The first sentence or two of the introduction, in Markdown. */
export function summaryOf(story: Story): string {
  const paragraph = introduction(story).find((text) => !sourceLine.test(text) && !/^(<!--|```|~~~)/.test(text)) ?? "";
  // Code, emphasis and links are never cut.
  const [first = "", second = ""] =
    paragraph.match(/(?:`[^`]*`|\*\*.*?[^.?!]\*\*|\*\*.*?(?=[.?!]\*\*)|\[[^\]]*\]|.)+?(?:[.?!](?:\*\*)?(?: |$)|$)/g) ??
    [];
  return ((first + second).length > longestSummary ? first : first + second).trim();
}

/** Whether every word of a filter is somewhere in a story's name, headings, introduction or symptom. */
export function matches(story: Story, filter: string, symptom = ""): boolean {
  const prose = introduction(story).map((text) => text.replace(/\]\(\S+\)|<!--.*?-->/g, ""));
  return hasEveryWord([story.path, story.title, symptom, ...prose, ...story.steps.map(({ title }) => title)], filter);
}

export function hasEveryWord(texts: readonly string[], filter: string): boolean {
  const text = texts.join(" ").toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** What a story's commands build, and what they do to it. */
export interface Sketch {
  clusters: { product: string; members: number }[];
  crashes: boolean;
  cuts: boolean;
}

export function sketchOf(story: Story): Sketch {
  return sketchOfScript(story.steps.flatMap(({ commands = [] }) => commands).join("\n"));
}

export function sketchOfScript(script: string): Sketch {
  const clusters = [...script.matchAll(/\bsim cluster (etcd|consul)([^;&|\n]*)/g)].map(([, product = "", flags]) => {
    const members = flags?.match(/--members[ =](\S+)/)?.[1] ?? "3";
    return { product, members: Number(members) || members.split(",").length };
  });
  return {
    clusters: clusters.length > 0 ? clusters : [{ product: /\bconsul\b/.test(script) ? "consul" : "etcd", members: 3 }],
    crashes: /\b(sim (crash|stop|wipe|signal)|consul leave)\b/.test(script),
    cuts: /\bsim (partition|isolate)\b/.test(script),
  };
}
