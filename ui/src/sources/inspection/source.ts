import type { History } from "../../state/history";
import { Logged } from "../../state/logged";
import type { Outline } from "../../state/outline";
import { type Capabilities, idleTerminal, type TraceSource } from "../source";
import type { InspectionTrace } from "./trace";

const day = 86_400_000_000;

/** The trace of a real incident. It is complete, and takes no input. */
export class InspectionSource implements TraceSource {
  readonly capabilities: Capabilities;
  readonly history: History;
  readonly outline: Outline;
  readonly start = 0;
  readonly end: number;
  readonly changes = 0;
  readonly terminal = idleTerminal;
  readonly inputs = [];
  private reading?: { position: number; time: number; world: Logged };

  constructor(private readonly trace: InspectionTrace) {
    this.history = trace.history;
    this.outline = trace.outline;
    this.end = trace.document.end;
    this.capabilities = {
      takesInput: false,
      hasTerminals: false,
      canBranch: false,
      hasMessages: false,
      hasEntries: trace.history.entries.length > 0,
      isReal: true,
    };
  }

  async worldAt(time: number): Promise<Logged> {
    if (!this.reading || time < this.reading.time) {
      this.reading = { position: 0, time, world: new Logged(this.trace.withLogs) };
    }
    const { reading, trace } = this;
    // Most moments change nothing in the world, but the caption must tell of them.
    if (time !== reading.time) reading.world.changes++;
    reading.time = time;
    for (let next = trace.events[reading.position]; next && next.t <= time; next = trace.events[++reading.position]) {
      reading.world.apply(next);
    }
    return reading.world;
  }

  async give(): Promise<void> {
    throw new Error("An inspection takes no commands.");
  }

  /** The time in the zone of the logs, and not of the browser. It has a date if the logs go past midnight. */
  timeOfDay(time: number): string {
    const { start, zone } = this.trace.document.report;
    const first = start + zone * 1_000_000;
    const date = new Date(Math.floor((first + time) / 1000));
    const clock = date.toISOString().slice(-13, -1);
    if (Math.floor(first / day) === Math.floor((first + this.end) / day)) return clock;
    return `${date.toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" })} ${clock}`;
  }

  close(): void {
    this.reading = undefined;
  }
}
