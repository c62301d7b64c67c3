import { signal } from "@preact/signals";
import type { EngineRequest, EngineResponse } from "../generated/protocol";
import type { WorkerAnswer } from "./worker";

/** Answers requests in the order they were made. It rejects only if the engine itself is gone, or never came. */
export type Engine = (request: EngineRequest) => Promise<EngineResponse>;

/** The engine could not be started. Nothing has been lost, and a later request tries again. */
export class Unavailable extends Error {}

/** The later part of a recording did not arrive. A later request tries again. */
export class Unfetched extends Unavailable {}

/** The share of the engine that has arrived, while it is loading. */
export const engineLoading = signal<number | undefined>(undefined);

export interface EngineFiles {
  /** Ways to start the worker, best first. A page's policy may forbid any of them. */
  workers: (() => Worker)[];
  wasm: () => string | Blob;
}

interface Connection {
  ask(request: string): Promise<string> | string;
  close(): void;
}

/** The one engine of a page, which all its runs share. It loads at the first request. */
export class LazyEngine {
  private connection?: Promise<Connection>;
  private users = 0;
  /** A request that outlives its player must not start a worker that nobody would free. */
  private released = false;

  constructor(private readonly files: EngineFiles) {}

  readonly ask: Engine = async (request) => {
    if (!this.connection && request.op === "close")
      return { now: 0, busy: false, waiting: false, unfinished: "", queued: "" };
    if (this.users === 0 && this.released) throw new Unavailable("no player is in the document");
    this.connection ??= this.connect();
    return JSON.parse(await (await this.connection).ask(JSON.stringify(request))) as EngineResponse;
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

  private async connect(): Promise<Connection> {
    const wasm = this.files.wasm();
    const report = (bytes: number): void => {
      engineLoading.value = Math.min(bytes / ENGINE_BYTES, 1);
    };
    report(0);
    try {
      for (const spawn of this.files.workers) {
        const connection = await inWorker(spawn, wasm, report).catch(() => undefined);
        if (connection) return connection;
      }
      const { loadWasm } = await import("./wasm");
      return { ask: await loadWasm(wasm, report), close: () => undefined };
    } catch (error) {
      this.connection = undefined;
      throw new Unavailable(reasonOf(error));
    } finally {
      engineLoading.value = undefined;
    }
  }
}

async function inWorker(
  spawn: () => Worker,
  wasm: string | Blob,
  report: (bytes: number) => void,
): Promise<Connection> {
  const worker = spawn();
  const waiting: ((answer: WorkerAnswer) => void)[] = [];
  let broken: WorkerAnswer | undefined;
  const close = (failure = "it was shut down"): void => {
    broken = { failure };
    worker.terminate();
    for (const settle of waiting.splice(0)) settle(broken);
  };
  worker.onmessage = ({ data }: MessageEvent<WorkerAnswer | number>) =>
    typeof data === "number" ? report(data) : waiting.shift()?.(data);
  worker.onerror = (event) => {
    event.preventDefault();
    close(event.message || "its worker failed");
  };
  const ask = async (message: unknown): Promise<string> => {
    const answer =
      broken ??
      (await new Promise<WorkerAnswer>((settle) => {
        waiting.push(settle);
        worker.postMessage(message);
      }));
    if ("failure" in answer) throw new Error(answer.failure);
    return answer.response;
  };
  await ask({ wasm }).catch((error: unknown) => {
    close();
    throw error;
  });
  return { ask, close };
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What to tell a reader when a request to the engine has been rejected. */
export function failureOf(error: unknown, recorded = true): string {
  if (error instanceof Unfetched) return `The recording cannot go on: ${error.message}.`;
  return error instanceof Unavailable
    ? `The engine could not start: ${error.message}.${recorded ? " The recording still plays, but takes no commands." : ""}`
    : `The engine has stopped: ${reasonOf(error)}. Reload the page to go on.`;
}
