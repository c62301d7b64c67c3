/** The engine died, and its runs with it. A later request starts another. */
export class Died extends Error {
  /** The kind of request that it was working on, if that was this one. */
  during?: string;
}

/** The download failed. Another worker would do no better. */
export class Undelivered extends Error {}
