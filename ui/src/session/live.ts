import { batch, signal } from "@preact/signals";
import type { BridgeAnswer, BridgeBatch, BridgeHello, BridgeRequest, BridgeTarget } from "../generated/protocol";
import { BridgeSocket } from "../sources/bridge";
import type { Engine } from "../sources/engine";
import { LiveTrace } from "../sources/live-trace";
import { type Action, idleTerminal } from "../sources/run";
import { Observed } from "../state/observed";
import { countUpTo } from "../state/timed";
import { Player } from "./player";

/** A busy cluster is drawn no more often than this, in milliseconds. */
const drawEvery = 100;
/** The bridge closes the socket on a message of over 256 KiB. */
const mostRequestBytes = 250_000;
const notConnected = "The page is not connected to the bridge.";

const noEngine: Engine = () => Promise.reject(new Error("real clusters have no engine"));

/** Plays real clusters. Their clock cannot be stopped or replayed, so only the cursor pauses, and nothing branches. */
export class LivePlayer extends Player {
  readonly hello = signal<BridgeHello | undefined>(undefined);
  readonly targets = signal<BridgeTarget[]>([]);
  /** The cursor keeps up with the present. */
  readonly following = signal(true);
  readonly socket: BridgeSocket;

  private readonly trace = new LiveTrace();
  /** The time of day at which the trace begins. */
  private began = Date.now();
  /** Each connection counts time from its own start. */
  private offset = 0;
  private readonly asked = new Map<number, (answer: BridgeAnswer) => void>();
  private requests = 0;
  private undrawn = 0;
  private changesDrawn = 0;

  constructor(
    url: string,
    token: string | undefined,
    private readonly onProblem: (message: string) => void,
  ) {
    super(noEngine, onProblem);
    this.socket = new BridgeSocket(
      url,
      token,
      (received) => this.receive(received),
      () => this.lose(),
    );
    this.moveTo(0);
  }

  /** The clusters at the cursor. */
  get world(): Observed {
    const { world } = this.scene.value;
    return world instanceof Observed ? world : new Observed();
  }

  override get busyAtEnd(): boolean {
    return this.terminal.peek().busy;
  }

  timeOfDay(time: number): string {
    return new Date(this.began + time / 1000).toLocaleTimeString("en-GB");
  }

  override close(): void {
    super.close();
    this.socket.close();
  }

  /** Only this draws what has arrived, so a hidden tab draws nothing. */
  override async frame(elapsed: number): Promise<void> {
    this.undrawn += elapsed;
    if (this.undrawn < drawEvery) return;
    const next = this.cursor.value + (this.playing.value ? Math.min(this.undrawn, 1000) * 1000 : 0);
    this.undrawn = 0;
    if (this.playing.value && next >= this.trace.end) this.following.value = true;
    this.moveTo(this.following.value ? this.trace.end : next);
  }

  override setPlaying(playing: boolean): void {
    batch(() => {
      this.playing.value = playing;
      this.stepping.value = !playing;
      if (!playing) this.following.value = false;
    });
  }

  follow(): void {
    this.setPlaying(true);
    this.following.value = true;
    this.moveTo(this.trace.end);
  }

  override async seek(time: number): Promise<void> {
    this.setPlaying(false);
    this.moveTo(time);
  }

  override stepForward(): Promise<void> {
    const { moments } = this.trace.history;
    return this.seek(moments[countUpTo(moments, this.cursor.value)]?.t ?? this.trace.end);
  }

  override stepBack(): Promise<void> {
    const { moments } = this.trace.history;
    return this.seek(moments[countUpTo(moments, this.cursor.value - 1e-4) - 1]?.t ?? this.cursor.value);
  }

  /** Input acts on the present, wherever the cursor is. */
  override async input(action: Action): Promise<void> {
    if (action.op === "step" || action.op === "act") return;
    const request = { op: action.op, text: "text" in action ? action.text : undefined };
    this.follow();
    if (new Blob([JSON.stringify(request)]).size > mostRequestBytes)
      this.onProblem(`That was not sent: the bridge takes at most ${mostRequestBytes / 1000} KB at a time.`);
    else if (!this.socket.send(request)) this.onProblem(`${notConnected} That was not sent, and will not be.`);
  }

  override async complete(): Promise<string[]> {
    return [];
  }

  /** Asks for a diagnosis or a clone. A failure is in the answer. */
  request(request: BridgeRequest): Promise<BridgeAnswer> {
    const id = ++this.requests;
    if (!this.socket.send({ ...request, id })) return Promise.resolve({ id, error: notConnected });
    return new Promise((settle) => this.asked.set(id, settle));
  }

  private receive({ now, events = [], hello, targets, answers = [], ...terminal }: BridgeBatch): void {
    if (hello) {
      if (this.hello.peek()) this.offset = Math.max(this.trace.end + 1, (Date.now() - this.began) * 1000 - now);
      else this.began = Date.now() - now / 1000;
      this.trace.begin(this.offset);
      this.hello.value = hello;
    }
    this.trace.append(events, this.offset, now);
    if (targets) this.targets.value = targets;
    const { busy, waiting, unfinished, queued } = terminal;
    const state = { busy, waiting, unfinished, queued };
    if (JSON.stringify(state) !== JSON.stringify(this.terminal.peek())) {
      // The prompt must not come back before the output is drawn.
      if (this.following.peek()) this.moveTo(this.trace.end);
      this.terminal.value = state;
    }
    for (const answer of answers) {
      this.asked.get(answer.id)?.(answer);
      this.asked.delete(answer.id);
    }
  }

  private lose(): void {
    if (this.busyAtEnd) {
      const text = "The connection dropped while this command ran. It may or may not have taken effect.\n";
      this.trace.append([{ t: 0, type: "output", stream: "stderr", text }], 0, 0);
    }
    this.trace.markGap();
    this.terminal.value = idleTerminal;
    for (const [id, settle] of this.asked) settle({ id, error: "The connection dropped before the bridge answered." });
    this.asked.clear();
  }

  private moveTo(wanted: number): void {
    const { start, end, history } = this.trace;
    const time = Math.min(Math.max(wanted, start), end);
    const [world, shown] = [this.trace.worldAt(time), this.scene.peek()];
    batch(() => {
      this.cursor.value = time;
      this.end.value = end;
      if (world === shown.world && history === shown.history && world.changes === this.changesDrawn) return;
      this.scene.value = { world, history, outline: history.outline, time };
      this.changesDrawn = world.changes;
    });
  }
}
