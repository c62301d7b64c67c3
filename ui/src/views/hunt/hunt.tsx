import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { EngineFind, EngineRequest, EngineResponse, EngineSwitch } from "../../generated/protocol";
import type { App } from "../../session/app";
import { reasonOf } from "../../sources/engine";
import { capitalised, count, headlineOf, requoted } from "../../state/words";
import { download } from "../shared/download";
import { showFirstViolation } from "../timeline/violation";
import { storyOf } from "./find-story";
import "./hunt.css";

interface Progress {
  /** The last seed tried. */
  seed: number;
  running: boolean;
  find?: EngineFind;
  problem?: string;
}

/** Tries seeds until one breaks a check, and shrinks it, as `raftarium hunt` does. */
export function Hunt({ app, onClose }: { app: App; onClose: () => void }): JSX.Element {
  const [switches, setSwitches] = useState<EngineSwitch[]>([]);
  const [bug, setBug] = useState<string>();
  const [{ seed, running, find, problem }, setProgress] = useState<Progress>({ seed: 0, running: false });
  /** Each search has its own, and stops when that is no longer the one here. */
  const ticket = useRef<object>(undefined);

  const ask = async (request: EngineRequest): Promise<EngineResponse> => {
    const response = await app.engine(request);
    if (response.error) throw new Error(response.error);
    return response;
  };
  const fail = (error: unknown): void => setProgress({ seed: 0, running: false, problem: reasonOf(error) });
  const stop = (): void => {
    ticket.current = undefined;
    setProgress((now) => ({ ...now, running: false }));
  };
  useEffect(() => {
    ask({ op: "switches" }).then(({ switches: all = [] }) => {
      setSwitches(all);
      setBug(all[0]?.name);
    }, fail);
    return stop;
  }, []);

  const search = async (): Promise<void> => {
    const mine = {};
    ticket.current = mine;
    const now: Progress = { seed, running: true };
    setProgress({ ...now });
    while (now.running) {
      const request: EngineRequest = now.find
        ? { op: "shrink" }
        : { op: "hunt", seed: ++now.seed, bugs: bug ? [bug] : [] };
      now.find = (await ask(request)).find;
      if (ticket.current !== mine) return;
      now.running = !now.find?.done;
      setProgress({ ...now });
    }
  };
  const name = `${bug || "find"}-seed-${seed}`;
  const chosen = switches.find(({ name }) => name === bug);
  const open = async (found: EngineFind): Promise<void> => {
    onClose();
    const { source, breakingStep } = storyOf(found, seed, chosen);
    const opened = await app.openFind(`${name}.md`, source);
    const reading = app.workspace?.reading;
    if (!opened || !reading) return;
    await reading.goTo(breakingStep, { instantly: true });
    await showFirstViolation(reading.player, reading.span(breakingStep).start);
  };

  return (
    <div class="hunt">
      <p>
        Each seed is a random workload with random faults, judged by the checks. The search does not know which bug is
        on.
      </p>
      <label>
        <span class="eyebrow">Switch on</span>
        <select
          value={bug}
          disabled={bug === undefined}
          onChange={({ currentTarget }) => {
            ticket.current = undefined;
            setBug(currentTarget.value);
            setProgress({ seed: 0, running: false });
          }}
        >
          {switches.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
          <option value="">{bug === undefined ? "Loading the engine…" : "No bug"}</option>
        </select>
      </label>
      <p class="muted">{capitalised(chosen?.summary ?? "with no switch on, nothing should be found")}.</p>
      {problem && <p role="alert">The search has stopped: {problem}.</p>}
      {find && (
        <div class="callout">
          <h3>✕ {headlineOf(find.check)}</h3>
          <p>{requoted(find.text)}.</p>
        </div>
      )}
      <div class="hunt-controls">
        <button
          type="button"
          class={running || find ? undefined : "primary"}
          disabled={bug === undefined}
          onClick={() => (running ? stop() : void search().catch(fail))}
        >
          {running ? "Stop" : seed > 0 ? "Search on" : "Search"}
        </button>
        {running && <progress aria-label="Search" />}
        <span class="muted" aria-live={running ? "off" : "polite"}>
          {find
            ? `Seed ${seed}: ${running ? "shrinking, now " : ""}${count(find.commands, "command")}`
            : seed > 0 && `Nothing in ${count(seed, "seed")}`}
        </span>
        {find && !running && (
          <>
            <button type="button" onClick={() => download(`${name}.t`, find.scenario)}>
              Download
            </button>
            <button type="button" class="primary" onClick={() => void open(find)}>
              Open it
            </button>
          </>
        )}
      </div>
      {find && !running && <pre class="hunt-scenario">{find.scenario}</pre>}
    </div>
  );
}
