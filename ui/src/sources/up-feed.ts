import { signal } from "@preact/signals";
import type { UpBatch, UpRequest } from "../generated/protocol";
import type { Action, Input } from "./source";

/** Why no more will come. "absent" has never had an answer, and "lost" has. The server gives the other reasons. */
export type FeedEnd = NonNullable<UpBatch["end"]> | "absent" | "lost";

/** What the page's run must be given at a time, or the digest that it must have then. */
export type Mark = Input | { op: "check"; t: number; digest: string };

/** Digests are compared this often, in microseconds. */
const checkEvery = 1_000_000;
/** Saving a run can move its clock a little, so the page stays this many microseconds short of what it knows. */
const margin = 10_000;
/** One input holds about this many characters of lines at most. */
const mostJoined = 64 << 10;
/** The server takes no longer message. */
const maxRequestBytes = 1 << 20;
/** The page waits this many milliseconds before each try to connect again, and then gives up. */
const retryDelays = [250, 500, 1000, 2000, 4000, 8000];

/** The part of a WebSocket that the feed uses. */
export type Socket = Pick<WebSocket, "send" | "close" | "onopen" | "onmessage" | "onclose">;

/** The inputs of the run of `raftarium up`, as they arrive. The server's record bounds how many there can be. */
export class UpFeed {
  readonly isHeard = signal(false);
  readonly end = signal<FeedEnd | undefined>(undefined);
  /** The socket has dropped, and the page is trying to connect again. */
  readonly isReconnecting = signal(false);
  /** The real run's time, when it was last heard from. */
  clock = 0;
  private marks: Mark[] = [];
  private taken = 0;
  /** The latest mark with lines, until it is taken. */
  private waiting?: Input & { op: "program" };
  /** The run is known up to this time. */
  private known = 0;
  private checkedAt = Number.NEGATIVE_INFINITY;
  private socket: Socket;
  private retries = 0;
  private retryTimer?: ReturnType<typeof setTimeout>;
  /** Each socket brings the run from its start. These count what all have brought, and what the present one has. */
  private readonly had = { characters: 0, inputs: 0 };
  private brought = { ...this.had };

  constructor(
    private readonly dial: () => Socket,
    private readonly token: string,
  ) {
    this.socket = this.connect();
  }

  /** The page's run may go on to this time. */
  get horizon(): number {
    return this.end.peek() ? this.known : Math.max(this.known - margin, 0);
  }

  /** The first mark that has not been taken. */
  get next(): Mark | undefined {
    return this.marks[this.taken];
  }

  take(): void {
    if (this.next === this.waiting) this.waiting = undefined;
    if (++this.taken < this.marks.length / 2) return;
    this.marks = this.marks.slice(this.taken);
    this.taken = 0;
  }

  /** Sends what the reader has done, which comes back as an input. It returns the reason if it cannot. */
  send(action: Action): string | undefined {
    const isConnected = this.isHeard.peek() && !this.isReconnecting.peek() && !this.end.peek();
    if (!isConnected) return "the page is not connected to the run";
    if (action.op === "step" || action.op === "program") return "a live run takes only what is typed or clicked";
    const request: UpRequest = {
      op: action.op,
      terminal: "terminal" in action ? action.terminal : undefined,
      text: "text" in action ? action.text : undefined,
    };
    const message = JSON.stringify(request);
    if (new Blob([message]).size > maxRequestBytes) return `it is over ${maxRequestBytes >> 20} MiB`;
    this.socket.send(message);
    return undefined;
  }

  close(): void {
    clearTimeout(this.retryTimer);
    this.isReconnecting.value = false;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private connect(): Socket {
    const socket = this.dial();
    this.brought = { characters: 0, inputs: 0 };
    socket.onopen = () => socket.send(JSON.stringify({ op: "hello", text: this.token } satisfies UpRequest));
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const batch = JSON.parse(data) as UpBatch;
      // The place that this page needs may still be held by its own dead socket.
      if (batch.end === "crowded" && this.isHeard.peek()) return;
      this.retries = 0;
      this.isReconnecting.value = false;
      this.add(this.withoutRepeats(batch));
    };
    socket.onclose = () => this.retry();
    return socket;
  }

  private retry(): void {
    const delay = this.isHeard.peek() ? retryDelays[this.retries++] : undefined;
    this.isReconnecting.value = delay !== undefined;
    if (delay === undefined) this.end.value = this.isHeard.peek() ? "lost" : "absent";
    else this.retryTimer = setTimeout(() => (this.socket = this.connect()), delay);
  }

  /** Leaves out of a batch what an earlier socket has brought. */
  private withoutRepeats({ setUp, lines = "", inputs = [], ...rest }: UpBatch): UpBatch {
    const { had, brought } = this;
    const fresh = {
      setUp: this.isHeard.peek() ? undefined : setUp,
      lines: lines.slice(had.characters - brought.characters),
      inputs: inputs.slice(had.inputs - brought.inputs),
    };
    brought.characters += lines.length;
    brought.inputs += inputs.length;
    had.characters += fresh.lines.length;
    had.inputs += fresh.inputs.length;
    return { ...rest, ...fresh };
  }

  /** Lines may be given early. Joining them to some that still wait lets a page that is behind take longer strides. */
  private addLines(lines: string): void {
    if (this.waiting && this.waiting.lines.length < mostJoined) {
      this.waiting.lines += lines;
      return;
    }
    this.waiting = { op: "program", t: this.known, lines, isRaw: true };
    this.marks.push(this.waiting);
  }

  private add({ setUp, copied, lines, inputs = [], now, clock, digest, end }: UpBatch): void {
    const { marks } = this;
    if (setUp) {
      // Even with no lines, this tells the engine that the clock does not wait for the keyboard.
      marks.push({ op: "program", t: 0, lines: "", isRaw: true });
      marks.push({ op: "step", t: 0, step: 0, commands: setUp, copied });
      this.isHeard.value = true;
    }
    if (lines) this.addLines(lines);
    for (const { t, request } of inputs) marks.push(inputOf(request, t));
    if (digest && (end || now >= this.checkedAt + checkEvery)) {
      marks.push({ op: "check", t: now, digest });
      this.checkedAt = now;
    }
    this.known = Math.max(this.known, now);
    this.clock = Math.max(this.clock, clock);
    if (!end) return;
    this.end.value = end;
    this.close();
  }
}

function inputOf({ op, terminal, text = "" }: UpRequest, t: number): Input {
  if (op === "type") return { op, t, text, terminal };
  if (op === "submit" || op === "act") return { op, t, text };
  if (op === "hangUp" && terminal) return { op, t, terminal };
  return { op: op === "interrupt" ? op : "endInput", t, terminal };
}
