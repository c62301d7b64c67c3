// The Web Worker that reads logs. It takes one order, and is ended after its last answer.
import type { EvidenceEvent, InspectionDocument, TraceEvent } from "../../generated/protocol";
import { startGo } from "../wasm";

export interface LogFile {
  name: string;
  content: Blob;
}

export interface ReaderOrder {
  wasm: string;
  files: LogFile[];
  /** Lines are quoted whole, with any value or secret in them. */
  values: boolean;
}

/** The long lists come in pieces before the rest of the document, so that the page never waits long for one answer. */
export type ReaderAnswer =
  | { bytesRead: number }
  | { logged: EvidenceEvent[] }
  | { traced: TraceEvent[] }
  | { document: InspectionDocument }
  | { failure: string };

/** See wasm/logs. */
declare const raftariumLogs: {
  begin(values: boolean): void;
  open(name: string): void;
  write(bytes: Uint8Array): void;
  finish(): string;
};

const bytesPerPiece = 1 << 19;
const eventsPerPiece = 1000;

const answer = (message: ReaderAnswer): void => self.postMessage(message);

async function read({ wasm, files, values }: ReaderOrder): Promise<void> {
  await startGo(wasm, () => undefined);
  raftariumLogs.begin(values);
  let bytesRead = 0;
  for (const { name, content } of files) {
    raftariumLogs.open(name);
    for (let at = 0; at < content.size; at += bytesPerPiece) {
      const piece = await content
        .slice(at, at + bytesPerPiece)
        .arrayBuffer()
        .catch(() => {
          throw new Error(`${name} has changed or gone since it was chosen; copy it first if a member still writes it`);
        });
      raftariumLogs.write(new Uint8Array(piece));
      bytesRead += piece.byteLength;
      answer({ bytesRead });
    }
  }
  const document: InspectionDocument = JSON.parse(raftariumLogs.finish());
  const { report, trace } = document;
  while (report.events.length > 0) answer({ logged: report.events.splice(0, eventsPerPiece) });
  while (trace.events.length > 0) answer({ traced: trace.events.splice(0, eventsPerPiece) });
  answer({ document });
}

self.onmessage = ({ data }: MessageEvent<ReaderOrder>) =>
  read(data).catch((error: unknown) => answer({ failure: error instanceof Error ? error.message : String(error) }));
