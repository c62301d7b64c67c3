// What only a running engine needs. A page fetches it with the engine, after its first picture.
import type { EngineRequest } from "../generated/protocol";
import type { Answer } from "./answer";
import { type Connection, inWorker } from "./connection";
import { Died, Undelivered } from "./failures";
import { Unpacker } from "./unpacker";

/** Seconds of work after which a request is taken to be stuck. One with no run may be a whole hunt or export. */
const [runPatience, jobPatience] = [60, 600];

/** One life of the engine. */
export class LiveEngine {
  private readonly runs = new Map<number, Unpacker>();

  constructor(private readonly connection: Connection) {}

  get dead(): boolean {
    return this.connection.dead ?? false;
  }

  close(): void {
    this.connection.close();
  }

  async ask(request: EngineRequest): Promise<Answer> {
    const { op, run = 0 } = request;
    if (op === "new") this.runs.set(run, new Unpacker());
    else if (op === "close") this.runs.delete(run);
    else if (run && !this.runs.has(run)) throw new Died("its worker was lost");
    const unpacker = this.runs.get(run);
    const { response, trace } = await this.connection.ask(JSON.stringify(request), op, run ? runPatience : jobPatience);
    return { ...JSON.parse(response), ...(trace && unpacker?.take(trace)) };
  }
}

/** Tries each way to start a worker, and then this thread. */
export async function start(
  workers: (() => Worker)[],
  wasm: string | Blob,
  report: (bytes: number) => void,
): Promise<LiveEngine> {
  for (const spawn of workers) {
    try {
      return new LiveEngine(await inWorker(spawn(), wasm, report));
    } catch (error) {
      if (error instanceof Undelivered) throw error;
    }
  }
  return new LiveEngine(await (await import("./wasm")).onThisThread(wasm, report));
}
