/** What the WebAssembly defines. */
export type Core = (request: string, onTrace: (trace: Uint8Array<ArrayBuffer>) => void) => string | undefined;

/** A response in JSON, and the run's packed trace since the last one. */
export interface Reply {
  response: string;
  trace?: Uint8Array<ArrayBuffer>;
}

export function call(core: Core, request: string): Reply {
  let trace: Reply["trace"];
  const response = core(request, (bytes) => {
    trace = bytes;
  });
  // Go exits on a fatal error, such as running out of memory, and the call then returns nothing.
  if (typeof response !== "string") throw new Error("its program exited");
  return { response, trace };
}
