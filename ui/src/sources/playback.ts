import type { EngineRequest, Mismatch, Recording, TraceEvent } from "../generated/protocol";
import { isIdle } from "../state/world";
import type { Answer, Chunk } from "./answer";
import { fromBase64, gunzipped } from "./bytes";
import { reasonOf, Unfetched } from "./engine";

type FoldedEvent = TraceEvent & { repeat?: [count: number, every: number] };

const mostEventsInChunk = 2_000_000;

/** A recording, whose later chunks may still be to fetch. */
export class RecordingFile {
  readonly commands: string[];
  /** Reads a compressed chunk. A recording from outside replaces this with a reader that checks it. */
  decompress = async (chunk: string): Promise<unknown> => (await gunzipped(new Blob([fromBase64(chunk)]))).json();
  private later?: Promise<unknown[]>;

  /** Commands past `idleAfter` are not played: their time passes with the terminal idle. */
  constructor(
    readonly data: Recording,
    private readonly fetchRest: () => Promise<unknown[]> = async () => [],
    idleAfter?: number,
  ) {
    this.commands = data.story.steps.flatMap((step) => step.commands ?? []).slice(0, idleAfter);
  }

  async chunk(index: number): Promise<TraceEvent[] | undefined> {
    const { chunks } = this.data;
    const held = chunks[index];
    if (index < chunks.length) return unfold(typeof held === "string" ? await this.decompress(held) : held);
    this.later ??= this.fetchRest().catch((error: unknown) => {
      this.later = undefined;
      throw new Unfetched(reasonOf(error));
    });
    const chunk = (await this.later)[index - chunks.length];
    return chunk === undefined ? undefined : unfold(chunk);
  }

  /** Whether it is too long for its events to be kept once they have been played. */
  get isCompressed(): boolean {
    return typeof this.data.chunks[0] === "string";
  }
}

/** Stands in for the engine while a story goes as it was recorded. It gives out nothing before its time. */
export class Playback {
  private events: TraceEvent[] = [];
  private position = 0;
  private chunksRead = 0;
  private chunksSealed = 0;
  private now = 0;
  private submitted = 0;
  private started = 0;
  private ended = 0;

  constructor(private readonly file: RecordingFile) {}

  /** Whether there is no more to it. */
  get isOver(): boolean {
    return this.ended >= this.file.commands.length && this.now >= this.file.data.end;
  }

  canAnswer({ op }: EngineRequest): boolean {
    return op === "compare" || (op === "digest" && this.isOver);
  }

  readonly ask = async ({ op, until = 0, toEvent = false }: EngineRequest): Promise<Answer> => {
    if (op === "submit") this.submitted++;
    const events = op === "advance" ? await this.advance(until, toEvent) : [];
    const { data: recording, commands } = this.file;
    return {
      now: this.now,
      busy: this.ended < this.submitted,
      waiting: false,
      unfinished: "",
      queued: commands
        .slice(this.started, Math.min(this.submitted, this.started + 5))
        .map((text) => text.split("\n", 1))
        .join("\n"),
      events,
      chunks: this.seal(),
      digest: recording.digest,
      mismatches: recording.mismatches?.filter((mismatch) => this.hasReached(mismatch)),
      outcome: recording.outcome,
    };
  };

  /** A recording of format 1 may name only the step. */
  private hasReached({ step, command }: Mismatch): boolean {
    if (command !== undefined) return command < this.ended;
    const stepsSoFar = this.file.data.story.steps.slice(0, step + 1);
    return stepsSoFar.flatMap(({ commands = [] }) => commands).length <= this.ended;
  }

  /** The chunks that have been played since the last call, which the store need no longer hold. */
  private seal(): Chunk[] {
    const chunks: Chunk[] = [];
    while (this.file.isCompressed && this.chunksSealed < this.chunksRead - 1) {
      const index = this.chunksSealed++;
      chunks.push(async () => (await this.file.chunk(index)) ?? []);
    }
    return chunks;
  }

  /** It stops where the engine's Advance would. */
  private async advance(wanted: number, toEvent: boolean): Promise<TraceEvent[]> {
    const { commands, data: recording } = this.file;
    const isBetweenCommands = (): boolean => this.ended >= this.submitted && this.ended < commands.length;
    let until = isBetweenCommands() ? this.now : Math.min(wanted, recording.end);
    const events: TraceEvent[] = [];
    for (;;) {
      // The next chunk is not fetched for a first picture.
      if (this.position === this.events.length && (isBetweenCommands() || !(await this.readChunk(events.length > 0))))
        break;
      const event = this.events[this.position];
      const starts = event?.type === "command" && !event.action && !event.terminal;
      const ends = event?.type === "exit" && !event.terminal;
      if (!event || event.t > until || (starts && isBetweenCommands())) break;
      this.position++;
      if ((starts || ends) && this.ended >= commands.length) continue;
      events.push(event);
      this.started += Number(starts);
      this.ended += Number(ends);
      const fallsIdle = ends && this.ended >= this.submitted;
      if (fallsIdle || (toEvent && !isIdle(event) && event.type !== "keyframe")) until = event.t;
    }
    const next = this.events[this.position];
    this.now = Math.max(this.now, next || this.ended >= this.submitted ? until : (events.at(-1)?.t ?? 0));
    return events;
  }

  /** With events in hand it leaves a failed fetch to the next request, so that they are not lost. */
  private async readChunk(forgiving: boolean): Promise<boolean> {
    const chunk = await this.file.chunk(this.chunksRead).catch((error: unknown) => {
      if (!forgiving) throw error;
      return null;
    });
    if (chunk === undefined && this.ended < this.submitted) throw new Error("the recording is cut short");
    if (!chunk) return false;
    [this.events, this.position] = [chunk, 0];
    this.chunksRead++;
    return true;
  }
}

/** The events of a chunk, in order, with each run of heartbeats written out. */
function unfold(chunk: unknown): TraceEvent[] {
  const { events } = chunk as { events: FoldedEvent[] };
  if (events.reduce((sum, { repeat }) => sum + (repeat?.[0] ?? 1), 0) > mostEventsInChunk) {
    throw new Error(`a chunk of the trace has over ${mostEventsInChunk} events`);
  }
  const unfolded: TraceEvent[] = [];
  for (const event of events) {
    // Each is a copy, since the store moves times and a recording can be played again.
    if (!event.repeat) unfolded.push({ ...event });
    else {
      const { repeat, ...first } = event;
      for (let turn = 0; turn < repeat[0]; turn++) unfolded.push({ ...first, t: first.t + turn * repeat[1] });
    }
  }
  return unfolded.sort((a, b) => a.t - b.t);
}
