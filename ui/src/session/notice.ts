/** A message for the reader, in the bar under the header. */
export interface Notice {
  text: string;
  bad?: boolean;
  /** It floats over the page for a few seconds, and does not wait to be dismissed. */
  passing?: boolean;
  /** It floats at the top, and leaves the terminal in sight. */
  atTop?: boolean;
  action?: { label: string; run: () => void };
}

/** Tells the reader of a failure. `retry`, if given, tries again what failed. */
export type OnFailure = (message: string, retry?: () => void) => void;
