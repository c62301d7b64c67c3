/** The engine died, and its runs with it. A later request starts another. */
export class Died extends Error {
  constructor(
    reason: string,
    /** The kind of request that it was working on, if that was this one. */
    readonly during?: string,
  ) {
    super(reason);
  }
}

/** The download failed. Another worker would do no better. */
export class Undelivered extends Error {}
