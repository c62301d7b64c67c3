/**
 * `<raftarium-player>` plays a scenario: a story of the catalogue, a file, or the code block inside it.
 *
 * | Attribute | Is |
 * |---|---|
 * | `scenario` | A name from `raftarium list`. |
 * | `src` | The URL of a scenario file, or of a recording exported as `.json`. |
 * | `views` | Which to show, in order, from `story topology logs terminal inspector events messages clients timeline`. |
 * | `theme` | `light`, `dark`, or by default that of the text around it. |
 * | `step` | The step to open at. A story opens at 0, its introduction, and a plain transcript at its end. |
 * | `autoplay` | Plays the steps one after another while it is on screen, until the reader acts. |
 *
 * Its height is 680 px unless CSS says otherwise.
 */
export interface RaftariumPlayerElement extends HTMLElement {
  /** Settles once the first picture is on show. It rejects with the reason if there can be none. */
  readonly ready: Promise<void>;
  /** The step on show. Setting it is `goTo`. */
  step: number;
  /** The steps' titles. The first is the story's. */
  readonly steps: string[];
  /** The cursor, in simulated seconds. */
  readonly time: number;

  /** Plays on through the steps, and stops at a question. */
  play(): Promise<void>;
  pause(): Promise<void>;
  /** Starts the next step, as the Next button does. */
  next(): Promise<void>;
  back(): Promise<void>;
  /** Shows where a step ends, at once. */
  goTo(step: number): Promise<void>;
  /** Moves the cursor to a time in simulated seconds, playing any steps on the way at once. */
  seek(seconds: number): Promise<void>;
  /** Runs a command at the cursor, as a reader would, after any that it was given before. It loads the engine. */
  run(command: string): Promise<RaftariumResult>;
  /** The digest of the run so far. It may load the engine. */
  digest(): Promise<string>;
  /** Starts again, and forgets what the reader did. */
  reset(): Promise<void>;

  addEventListener<Name extends keyof RaftariumEvents>(
    type: Name,
    listener: (this: RaftariumPlayerElement, event: RaftariumEvents[Name]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject,
    options?: boolean | AddEventListenerOptions,
  ): void;
}

export interface RaftariumResult {
  /** Standard output and standard error, together. */
  output: string;
  status: number;
}

/** They all bubble. */
export interface RaftariumEvents extends HTMLElementEventMap {
  "raftarium-ready": CustomEvent<{ title: string }>;
  "raftarium-step": CustomEvent<{ step: number; title: string }>;
  /** The cursor has reached a broken check. */
  "raftarium-finding": CustomEvent<{ check: string; text: string }>;
  /** The last step has played to its end. */
  "raftarium-end": CustomEvent<{ step: number }>;
  "raftarium-error": CustomEvent<{ message: string }>;
}

declare global {
  interface HTMLElementTagNameMap {
    "raftarium-player": RaftariumPlayerElement;
  }
}
