import type { EngineFind, EngineSwitch } from "../../generated/protocol";
import { asCode, countSetUp } from "../../session/steps";
import { count, headlineOf } from "../../state/words";

export interface FindStory {
  /** The story in Markdown. */
  source: string;
  /** The step in which the check breaks. */
  breakingStep: number;
}

/**
 * Tells a find as a story, with a step for each command. The explanation is in the file, so that it survives a reload
 * and goes into a link.
 */
export function storyOf(find: EngineFind, seed: number, bug: EngineSwitch | undefined): FindStory {
  // A transcript escapes any output that would read as a prompt or as a code fence.
  const exchanges = find.scenario.split(/^(?=\$ )/m).filter((text) => text.startsWith("$ "));
  const commands = exchanges.map((text) => text.slice("$ ".length));
  const setUp = countSetUp(commands);
  const headline = headlineOf(find.check);
  const explanation = [
    `**What broke:** ${find.text}.`,
    bug
      ? `**The bug that is on,** \`${bug.name}\`: ${bug.summary}.`
      : "No bug is switched on, so this is a fault of Raftarium or of the Raft library.",
  ];
  const paragraphs = [
    `# ${headline}, found by seed ${seed}`,
    `The hunter tried random runs until a check broke, and shrank that one to ${count(find.commands, "command")}.`,
    ...explanation,
    fenced(exchanges.slice(0, setUp).join("")),
  ];
  for (const [place, exchange] of exchanges.entries()) {
    if (place < setUp) continue;
    if (place === find.breaking) paragraphs.push(`## ${headline}`, ...explanation);
    else paragraphs.push(`## ${asCode(commands[place] ?? "")}`);
    paragraphs.push(fenced(exchange));
  }
  return { source: `${paragraphs.join("\n\n")}\n`, breakingStep: Math.max(0, find.breaking - setUp + 1) };
}

function fenced(transcript: string): string {
  return `\`\`\`console\n${transcript}\`\`\``;
}
