export interface ScenarioFile {
  name: string;
  text: string;
}

export interface Problem {
  /** From 1. Line 0 is the whole file. */
  line: number;
  message: string;
  severity: "error" | "warning";
}

export function isStory(name: string): boolean {
  return /\.(md|markdown)$/i.test(name);
}
