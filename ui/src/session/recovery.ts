import { Unavailable } from "../sources/engine";
import { Died } from "../sources/failures";
import { longestBatch, type Run } from "../sources/run";
import { countBusy, type Input } from "../sources/source";
import type { OnFailure } from "./notice";

/** What to replay. */
export interface Plan {
  inputs: readonly Input[];
  until: number;
}

/** The requests that move a run on. Any other that kills the engine is no fault of a command's. */
const moving = ["advance", "type", "submit", "act", "interrupt", "endInput", "hangUp"];
/** After this many deaths within one task, recovery gives up. */
const mostDeaths = 8;

/** Decides how much of a run to replay after the engine has died, and tells the reader. */
export class Recovery {
  /** What to tell the reader about the latest death. It is undefined if the engine has never died. */
  news?: string;
  /** The same thing has killed the engine twice, so the run must not go on by itself. */
  halted = false;
  /** How often the engine has died during the present task. */
  private deaths = 0;
  /** Where the run was at the last death: how many inputs it had been given, and its time. */
  private suspect?: { given: number; at: number };

  constructor(private readonly onFailure: OnFailure) {}

  /** What to replay if the error is the engine's death, which `run` met on its way to `wanted`. It throws any other. */
  planAfter(error: unknown, run: Run, wanted: Plan): Plan {
    if (!(error instanceof Died)) throw error;
    // A long run takes a while to replay.
    this.onFailure(`The engine stopped (${error.message}). The run is being restored…`);
    return this.plan(error, run, wanted);
  }

  /** Tells the reader how the run was restored, if the engine has died during the present task. */
  report(): void {
    if (this.deaths > 0 && this.news) this.onFailure(this.news);
  }

  endTask(): void {
    this.deaths = 0;
    this.halted = false;
  }

  private plan(death: Died, run: Run, wanted: Plan): Plan {
    if (++this.deaths > mostDeaths) throw new Unavailable(`it keeps stopping (${death.message})`);
    if (!this.halted) this.news = `The engine stopped (${death.message}). The run has been restored on a new one.`;
    if (!death.during) return wanted;
    const { inputs, end } = run;
    const again = this.suspect?.given === inputs.length && Math.abs(this.suspect.at - end) <= longestBatch;
    this.suspect = { given: inputs.length, at: end };
    if (!again) return wanted;

    this.halted = true;
    const last = inputs.at(-1);
    const twice = `The engine stopped twice (${death.message})`;
    if (last && moving.includes(death.during) && (countBusy(run.terminal) > 0 || last.t === end)) {
      this.news = `${twice} on ${nameOf(last)}. The run has been restored up to just before that.`;
      return { inputs: inputs.slice(0, -1), until: last.t };
    }
    this.news = `${twice} at ${(end / 1e6).toFixed(3)} s. The run has been restored up to there, and paused.`;
    return { inputs, until: end };
  }
}

function nameOf(input: Input): string {
  if (input.op === "interrupt") return "Ctrl-C";
  if (input.op === "endInput") return "Ctrl-D";
  if (input.op === "hangUp") return `closing terminal ${input.terminal}`;
  const text = ("commands" in input ? input.commands.join("; ") : "text" in input ? input.text : "").trim();
  return `“${text.length > 120 ? `${text.slice(0, 120)}…` : text}”`;
}
