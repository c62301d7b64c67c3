import type { Problem, ScenarioFile } from "../../session/files";

const pause = 400;

/** Checks a file once the typing pauses, one check at a time, and reports only on the latest version. */
export class Checker {
  private timer?: ReturnType<typeof setTimeout>;
  private version = 0;
  private running: Promise<void> = Promise.resolve();

  constructor(
    private readonly check: (file: ScenarioFile) => Promise<Problem[]>,
    private readonly report: (problems: Problem[]) => void,
  ) {}

  request(file: ScenarioFile): void {
    this.cancel();
    const { version } = this;
    this.timer = setTimeout(() => {
      this.running = this.running.then(() => this.run(file, version));
    }, pause);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.version++;
  }

  private async run(file: ScenarioFile, version: number): Promise<void> {
    if (version !== this.version) return;
    let problems: Problem[];
    try {
      problems = await this.check(file);
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      problems = [{ line: 0, severity: "warning", message: `The file could not be checked: ${cause}` }];
    }
    if (version === this.version) this.report(problems.toSorted((a, b) => a.line - b.line));
  }
}
