import { hasRealMark } from "../../session/real";
import { keep, recall } from "../../session/storage";

const [enteredKey, draftKey] = ["terminal.entered.1", "terminal.draft.1"];
const mostLines = 200;
const mostCharacters = 100_000;

/** What has been typed. It outlives a run, so that it can be tried on another, and a reload. */
export class TerminalMemory {
  readonly entered: string[];
  private unsent: string;

  /** Unless it is `stored`, it neither reads nor writes the tab's storage. A pasted clone is never stored. */
  constructor(private readonly stored: boolean) {
    const [entered, draft] = stored ? [enteredKey, draftKey].map((key) => recall("sessionStorage", key)) : [];
    this.entered = Array.isArray(entered) ? entered.filter((line) => typeof line === "string").slice(-mostLines) : [];
    this.unsent = typeof draft === "string" ? draft : "";
  }

  get draft(): string {
    return this.unsent;
  }

  set draft(text: string) {
    this.unsent = text;
    this.write(draftKey, text.length > mostCharacters || hasRealMark(text) ? "" : text);
  }

  remember(line: string): void {
    if (!line.trim() || line === this.entered.at(-1)) return;
    this.entered.push(line);
    if (this.entered.length > mostLines) this.entered.shift();
    let room = mostCharacters;
    const kept = this.entered.toReversed().filter((text) => {
      if (text.length > room || hasRealMark(text)) return false;
      room -= text.length;
      return true;
    });
    this.write(enteredKey, kept.reverse());
  }

  private write(key: string, value: unknown): void {
    // If the storage is full, nothing is better than something stale.
    if (this.stored && !keep("sessionStorage", key, value)) keep("sessionStorage", key, undefined);
  }
}
