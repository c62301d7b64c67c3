// Decides how much of a run to replay after the engine has died. It is loaded only then.
import { Unavailable } from "../sources/engine";
import type { Died } from "../sources/failures";
import { type Input, longestStride, type Run } from "../sources/run";

export interface Plan {
  inputs: readonly Input[];
  until: number;
}

/** The requests that move a run on. Any other that kills the engine is no fault of a command's. */
const moving = ["advance", "type", "submit", "act", "interrupt", "endInput"];
/** So many deaths within one thing that the reader asked for are the end of trying. */
const mostDeaths = 8;

export class Revival {
  /** What to tell the reader. */
  news = "";
  /** The same thing killed it twice, so the run must not go on by itself. */
  halted = false;
  private deaths = 0;
  private suspect?: { given: number; at: number };

  /** The reader's request is over. */
  rest(): void {
    this.deaths = 0;
    this.halted = false;
  }

  /** `run` died on its way to `wanted`. */
  plan(death: Died, run: Pick<Run, "inputs" | "end" | "terminal">, wanted: Plan): Plan {
    if (++this.deaths > mostDeaths) throw new Unavailable(`it keeps stopping (${death.message})`);
    if (!this.halted) this.news = `The engine stopped (${death.message}). The run has been restored on a new one.`;
    if (!death.during) return wanted;
    const { inputs, end } = run;
    const again = this.suspect?.given === inputs.length && Math.abs(this.suspect.at - end) <= longestStride;
    this.suspect = { given: inputs.length, at: end };
    if (!again) return wanted;

    this.halted = true;
    const last = inputs.at(-1);
    const twice = `The engine stopped twice (${death.message})`;
    if (last && moving.includes(death.during) && (run.terminal.busy || last.t === end)) {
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
  const text = ("commands" in input ? input.commands.join("; ") : "text" in input ? input.text : "").trim();
  return `“${text.length > 120 ? `${text.slice(0, 120)}…` : text}”`;
}
