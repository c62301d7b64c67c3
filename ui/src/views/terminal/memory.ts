const [enteredKey, draftKey] = ["raftarium.terminal.entered.1", "raftarium.terminal.draft.1"];
const mostLines = 200;
const mostCharacters = 100_000;

/** What has been typed. It outlives a run, so that it can be tried on another, and a reload. */
export class TerminalMemory {
  readonly entered: string[];
  private unsent: string;

  /** Even to name the storage throws in a browser that blocks it, so it comes from a function. */
  constructor(private readonly storage: () => Pick<Storage, "getItem" | "setItem" | "removeItem"> | undefined) {
    const [entered, draft] = [this.read(enteredKey), this.read(draftKey)];
    this.entered = Array.isArray(entered) ? entered.filter((line) => typeof line === "string").slice(-mostLines) : [];
    this.unsent = typeof draft === "string" ? draft : "";
  }

  get draft(): string {
    return this.unsent;
  }

  set draft(text: string) {
    this.unsent = text;
    this.write(draftKey, text.length > mostCharacters ? "" : text);
  }

  remember(line: string): void {
    if (!line.trim() || line === this.entered.at(-1)) return;
    this.entered.push(line);
    if (this.entered.length > mostLines) this.entered.shift();
    let room = mostCharacters;
    const kept = this.entered.toReversed().filter(({ length }) => {
      if (length > room) return false;
      room -= length;
      return true;
    });
    this.write(enteredKey, kept.reverse());
  }

  private read(key: string): unknown {
    try {
      return JSON.parse(this.storage()?.getItem(key) ?? "null");
    } catch {
      return undefined;
    }
  }

  private write(key: string, value: unknown): void {
    try {
      // If the storage is full, nothing is better than something stale.
      this.storage()?.removeItem(key);
      this.storage()?.setItem(key, JSON.stringify(value));
    } catch {
      // It is still remembered until the page goes.
    }
  }
}
