import { hasRealMark } from "../../session/real";
import { keep, recall } from "../../session/storage";

const mostLines = 200;
const mostCharacters = 100_000;

/** What has been typed. It outlives a run, so that it can be tried on another, and a reload. */
export class TerminalMemory {
  readonly entered: string[];
  private unsent: string;
  private readonly enteredKey: string;
  private readonly draftKey: string;
  /** What was entered and may hold a password. Up recalls it, but it is not stored. */
  private readonly withheld = new Set<string>();
  private readonly others: TerminalMemory[] = [];

  /** Unless it is `stored`, it neither reads nor writes the tab's storage. A pasted clone is never stored. */
  constructor(
    private readonly stored: boolean,
    terminal = 1,
  ) {
    this.enteredKey = `terminal.entered.${terminal}`;
    this.draftKey = `terminal.draft.${terminal}`;
    const keys = stored ? [this.enteredKey, this.draftKey] : [];
    const [entered, draft] = keys.map((key) => recall("sessionStorage", key));
    this.entered = Array.isArray(entered) ? entered.filter((line) => typeof line === "string").slice(-mostLines) : [];
    this.unsent = typeof draft === "string" ? draft : "";
  }

  /** The first terminal's memory holds those of the others. */
  of(terminal: number): TerminalMemory {
    if (terminal === 1) return this;
    this.others[terminal] ??= new TerminalMemory(this.stored, terminal);
    return this.others[terminal];
  }

  get draft(): string {
    return this.unsent;
  }

  setDraft(text: string, mayHoldPassword = false): void {
    this.unsent = text;
    const isStored = !mayHoldPassword && text.length <= mostCharacters && this.mayStore(text);
    this.write(this.draftKey, isStored ? text : "");
  }

  remember(line: string, mayHoldPassword = false): void {
    if (mayHoldPassword) this.withheld.add(line);
    else this.withheld.delete(line);
    if (!line.trim() || line === this.entered.at(-1)) return;
    this.entered.push(line);
    if (this.entered.length > mostLines) this.entered.shift();
    let room = mostCharacters;
    const kept = this.entered.toReversed().filter((text) => {
      if (text.length > room || !this.mayStore(text)) return false;
      room -= text.length;
      return true;
    });
    this.write(this.enteredKey, kept.reverse());
  }

  private mayStore(text: string): boolean {
    return !this.withheld.has(text) && !hasRealMark(text);
  }

  private write(key: string, value: unknown): void {
    // If the storage is full, nothing is better than something stale.
    if (this.stored && !keep("sessionStorage", key, value)) keep("sessionStorage", key, undefined);
  }
}
