/** Runs asynchronous tasks one at a time, in the order in which they were added. */
export class TaskQueue {
  /** How many tasks are running or waiting. */
  length = 0;
  private last: Promise<unknown> = Promise.resolve();

  add<Result>(task: () => Promise<Result>): Promise<Result> {
    this.length++;
    const result = this.last.then(task).finally(() => this.length--);
    // A task's failure is for its caller, and must not hold up the tasks after it.
    this.last = result.catch(() => undefined);
    return result;
  }
}
