import type { EngineRequest, EngineResponse } from "../generated/protocol";
import type { WorkerAnswer } from "./worker";

/** Answers requests in the order they were made. It rejects only if the engine itself is gone. */
export type Engine = (request: EngineRequest) => Promise<EngineResponse>;

export function startEngine(): Engine {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const waiting: ((answer: WorkerAnswer) => void)[] = [];
  let broken: WorkerAnswer | undefined;
  worker.onmessage = ({ data }: MessageEvent<WorkerAnswer>) => waiting.shift()?.(data);
  worker.onerror = (event) => {
    broken = { failure: event.message || "its worker could not start" };
    for (const settle of waiting.splice(0)) settle(broken);
  };
  return async (request) => {
    const answer =
      broken ??
      (await new Promise<WorkerAnswer>((settle) => {
        waiting.push(settle);
        worker.postMessage(JSON.stringify(request));
      }));
    if ("failure" in answer) throw new Error(answer.failure);
    return JSON.parse(answer.response) as EngineResponse;
  };
}
