import { computed, signal } from "@preact/signals";
import type { BridgeAnswer, BridgeBatch, BridgeHello, BridgeRequest, BridgeTarget } from "../generated/protocol";
import type { History } from "../state/history";
import type { Observed } from "../state/observed";
import type { Outline } from "../state/outline";
import { BridgeSocket } from "./bridge-socket";
import { LiveTrace } from "./live-trace";
import { type Action, type Capabilities, idleTerminal, type Remote, type TraceSource } from "./source";

/** The bridge closes the socket on a message of over 256 KiB. */
const mostRequestBytes = 250_000;
const notConnected = "The page is not connected to the bridge.";

/** The trace of real clusters, as the bridge reports it. Their clock cannot be stopped, and nothing can be replayed. */
export class BridgeSource implements TraceSource {
  readonly capabilities: Capabilities = {
    takesInput: true,
    hasTerminals: false,
    canBranch: false,
    hasMessages: false,
    hasEntries: false,
    isReal: true,
  };
  readonly inputs = [];
  terminal = idleTerminal;
  readonly socket: BridgeSocket;
  readonly hello = signal<BridgeHello | undefined>(undefined);
  readonly targets = signal<BridgeTarget[]>([]);
  readonly remote = computed<Remote>(() => ({
    connected: this.socket.contact.value === "open",
    allowsWrites: this.hello.value?.allowWrites ?? false,
    unseen: this.hello.value?.unseen ?? [],
  }));

  private readonly trace = new LiveTrace();
  /** The time of day at which the trace begins, in milliseconds. */
  private began = Date.now();
  /** Each connection counts time from its own start, which is at this time of the trace. */
  private offset = 0;
  private readonly unanswered = new Map<number, (answer: BridgeAnswer) => void>();
  private lastRequestId = 0;

  constructor(url: string, token: string | undefined) {
    this.socket = new BridgeSocket(
      url,
      token,
      (batch) => this.receive(batch),
      () => this.noteLoss(),
    );
  }

  get history(): History {
    return this.trace.history;
  }

  get outline(): Outline {
    return this.trace.history.outline;
  }

  get start(): number {
    return this.trace.start;
  }

  get end(): number {
    return this.trace.end;
  }

  get changes(): number {
    return this.trace.changes;
  }

  async worldAt(time: number): Promise<Observed> {
    return this.trace.worldAt(time);
  }

  async give(action: Action): Promise<void> {
    if (action.op === "step" || action.op === "act") throw new Error("A real cluster takes only typed commands.");
    if (action.op === "hangUp" || ("terminal" in action && action.terminal))
      throw new Error("A real cluster has only one terminal.");
    if (action.op === "program") throw new Error("A real cluster replays no program.");
    const request = { op: action.op, text: "text" in action ? action.text : undefined };
    if (new Blob([JSON.stringify(request)]).size > mostRequestBytes) {
      throw new Error(`That was not sent: the bridge takes at most ${mostRequestBytes / 1000} KB at a time.`);
    }
    if (!this.socket.send(request)) throw new Error(`${notConnected} That was not sent, and will not be.`);
  }

  timeOfDay(time: number): string {
    return new Date(this.began + time / 1000).toLocaleTimeString("en-GB");
  }

  close(): void {
    this.socket.close();
  }

  /** Asks for a diagnosis or a clone. It never rejects: a failure is in the answer. */
  request(request: BridgeRequest): Promise<BridgeAnswer> {
    const id = ++this.lastRequestId;
    if (!this.socket.send({ ...request, id })) return Promise.resolve({ id, error: notConnected });
    return new Promise((settle) => this.unanswered.set(id, settle));
  }

  private receive(batch: BridgeBatch): void {
    const { now, events = [], hello, targets, answers = [], busy, waiting, unfinished, queued } = batch;
    if (hello) {
      if (this.hello.peek()) this.offset = Math.max(this.trace.end + 1, (Date.now() - this.began) * 1000 - now);
      else this.began = Date.now() - now / 1000;
      this.trace.begin(this.offset);
      this.hello.value = hello;
    }
    this.trace.append(events, this.offset, now);
    this.terminal = { busy, waiting, unfinished, queued };
    if (targets) this.targets.value = targets;
    for (const answer of answers) {
      this.unanswered.get(answer.id)?.(answer);
      this.unanswered.delete(answer.id);
    }
  }

  private noteLoss(): void {
    if (this.terminal.busy) {
      const text = "The connection dropped while this command ran. It may or may not have taken effect.\n";
      this.trace.append([{ t: 0, type: "output", stream: "stderr", text }], 0, 0);
    }
    this.trace.markGap();
    this.terminal = idleTerminal;
    for (const [id, settle] of this.unanswered) {
      settle({ id, error: "The connection dropped before the bridge answered." });
    }
    this.unanswered.clear();
  }
}
