import { signal } from "@preact/signals";
import type { EngineRequest } from "../generated/protocol";
import type { Answer } from "./answer";
import type { LiveEngine } from "./live-engine";

/** Answers requests in the order they were made. It rejects only if the engine itself is gone, or never came. */
export type Engine = (request: EngineRequest) => Promise<Answer>;

/** The engine could not be started. Nothing has been lost, and a later request tries again. */
export class Unavailable extends Error {}

/** The later part of a recording did not arrive. A later request tries again. */
export class Unfetched extends Unavailable {}

/** The run has reached one of the engine’s limits, and its clock stands still. */
export class Full extends Unavailable {}

/** The share of the engine that has arrived, while it is loading. */
export const engineLoading = signal<number | undefined>(undefined);

interface EngineFiles {
  /** Ways to start the worker, best first. A page's policy may forbid any of them. */
  workers: (() => Worker)[];
  wasm: () => string | Blob;
}

/** The one engine of a page, which all its runs share. It loads at the first request. */
export class LazyEngine {
  private connection?: Promise<LiveEngine>;
  private users = 0;
  /** A request that outlives its player must not start a worker that nobody would free. */
  private released = false;

  constructor(private readonly files: EngineFiles) {}

  readonly ask: Engine = async (request) => {
    const nothing = { now: 0, busy: false, waiting: false, unfinished: "", queued: "" };
    if (!this.connection && request.op === "close") return nothing;
    if (this.users === 0 && this.released) throw new Unavailable("no player is in the document");
    this.connection ??= this.connect();
    const opened = this.connection;
    const connection = await opened;
    if (!connection.dead) return connection.ask(request);
    if (this.connection === opened) this.connection = undefined;
    return this.ask(request);
  };

  /** Keeps it until the function returned is called. When the last user has gone, so does the worker. */
  retain(): () => void {
    this.users++;
    return () => {
      if (--this.users > 0) return;
      this.released = true;
      this.connection?.then((connection) => connection.close()).catch(() => undefined);
      this.connection = undefined;
    };
  }

  private async connect(): Promise<LiveEngine> {
    const wasm = this.files.wasm();
    const report = (bytes: number): void => {
      engineLoading.value = Math.min(bytes / ENGINE_BYTES, 1);
    };
    report(0);
    try {
      return await (await import("./live-engine")).start(this.files.workers, wasm, report);
    } catch (error) {
      this.connection = undefined;
      throw new Unavailable(reasonOf(error));
    } finally {
      engineLoading.value = undefined;
    }
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What to tell a reader when a request to the engine has been rejected. */
export function failureOf(error: unknown, recorded = true): string {
  if (error instanceof Full)
    return `The clock has stopped: ${error.message}. You can still save it, or go back and act.`;
  if (error instanceof Unfetched) return `The recording cannot go on: ${error.message}.`;
  return error instanceof Unavailable
    ? `The engine could not start: ${error.message}.${recorded ? " The recording still plays, but takes no commands." : ""}`
    : `The engine has stopped: ${reasonOf(error)}. Reload the page to go on.`;
}
