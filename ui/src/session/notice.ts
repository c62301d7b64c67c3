/** A message for the reader, in the bar under the header. */
export interface Notice {
  text: string;
  bad?: boolean;
  /** It floats over the page for a few seconds, and does not wait to be dismissed. */
  passing?: boolean;
  action?: { label: string; run: () => void };
}
