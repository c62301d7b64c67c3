import wasmUrl from "../../generated/logs.wasm?url";
import type { EvidenceEvent, InspectionDocument, TraceEvent } from "../../generated/protocol";
import type { LogFile, ReaderAnswer, ReaderOrder } from "./log-reader";
import workerUrl from "./log-reader.ts?worker&url";

interface ReadOptions {
  values: boolean;
  signal: AbortSignal;
  onBytes(count: number): void;
}

/** Reads logs in a worker of their own, which is gone afterwards. It rejects with the reason if that fails. */
export async function readLogs(files: LogFile[], options: ReadOptions): Promise<InspectionDocument> {
  const { values, signal, onBytes } = options;
  signal.throwIfAborted();
  const worker = new Worker(workerUrl);
  const [logged, traced]: [EvidenceEvent[], TraceEvent[]] = [[], []];
  try {
    const document = await new Promise<InspectionDocument>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      worker.onerror = ({ message }) => reject(new Error(message ?? "their reader could not be fetched or started"));
      worker.onmessage = ({ data }: MessageEvent<ReaderAnswer>) => {
        if ("bytesRead" in data) onBytes(data.bytesRead);
        else if ("logged" in data) logged.push(...data.logged);
        else if ("traced" in data) traced.push(...data.traced);
        else if ("document" in data) resolve(data.document);
        else reject(new Error(data.failure));
      };
      worker.postMessage({ wasm: new URL(wasmUrl, location.href).href, files, values } satisfies ReaderOrder);
    });
    document.report.events = logged;
    document.trace.events = traced;
    return document;
  } finally {
    worker.terminate();
  }
}
