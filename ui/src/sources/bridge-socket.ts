import { signal } from "@preact/signals";
import { type BridgeBatch, type BridgeRequest, bridgeCloseBadToken } from "../generated/protocol";

/** "absent" has never had an answer, and "lost" has. "refused" reached a bridge, which closed without a hello. */
type Contact = "connecting" | "open" | "absent" | "lost" | "refused";

/** The bridge sends something every second, so a silence of this many milliseconds is a lost connection. */
const longestSilence = 8000;
/** The wait before each new attempt to connect doubles between these, in milliseconds. */
const firstWait = 250;
const longestWait = 5000;

/** The socket to the bridge. It connects again by itself, and each new connection begins with a hello. */
export class BridgeSocket {
  readonly contact = signal<Contact>("connecting");
  private socket?: WebSocket;
  private timer?: ReturnType<typeof setTimeout>;
  private wait = firstWait;
  private heard = false;

  constructor(
    private readonly url: string,
    private readonly token: string | undefined,
    private readonly onBatch: (batch: BridgeBatch) => void,
    private readonly onLoss: () => void,
  ) {
    if (token) this.connect();
    else this.contact.value = "refused";
  }

  /** Returns whether the request was sent. Nothing is queued: a command must not reach a real cluster minutes late. */
  send(request: BridgeRequest): boolean {
    if (this.contact.peek() !== "open" || this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify(request));
    return true;
  }

  close(): void {
    clearTimeout(this.timer);
    if (this.socket) this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
    this.socket = undefined;
  }

  private connect(): void {
    const socket = new WebSocket(this.url);
    this.socket = socket;
    this.after(longestSilence, () => this.retry());
    let unanswered = false;
    socket.onopen = () => {
      unanswered = true;
      socket.send(JSON.stringify({ op: "hello", text: this.token } satisfies BridgeRequest));
    };
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      this.after(longestSilence, () => this.retry());
      unanswered = false;
      this.heard = true;
      const batch = JSON.parse(data) as BridgeBatch;
      // A connection that is closed as soon as it has said hello must not be remade at full speed.
      if (batch.now > longestWait * 1000) this.wait = firstWait;
      this.onBatch(batch);
      this.contact.value = "open";
    };
    socket.onclose = ({ code }) => {
      if (code === bridgeCloseBadToken) this.end("refused");
      // A proxy may lose the code.
      else this.retry(unanswered ? "refused" : undefined);
    };
  }

  private retry(contact: Contact = this.heard ? "lost" : "absent"): void {
    this.end(contact);
    this.after(this.wait, () => this.connect());
    this.wait = Math.min(2 * this.wait, longestWait);
  }

  private end(contact: Contact): void {
    this.close();
    if (this.contact.peek() === "open") this.onLoss();
    this.contact.value = contact;
  }

  private after(delay: number, run: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(run, delay);
  }
}
