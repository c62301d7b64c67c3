import type { EngineResponse, TraceEvent } from "../generated/protocol";

/** Reads again a stretch of trace, from one keyframe up to the next. */
export type Chunk = () => Promise<TraceEvent[]>;

/** A response, with the run's events since the last one and the chunks that they completed. */
export type Answer = EngineResponse & { events?: TraceEvent[]; chunks?: Chunk[] };
