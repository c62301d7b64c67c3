import type { JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { EngineRequest, EngineResponse } from "../../generated/protocol";
import { type Engine, reasonOf } from "../../sources/engine";
import { clockTime } from "../../state/words";
import { download } from "../shared/download";
import "./export.css";

const views = { logs: "Logs", topology: "Topology", messages: "Messages" };
type View = keyof typeof views;

interface ExportProps {
  engine: Engine;
  /** The run, as a scenario that replays it. */
  file(): Promise<{ name: string; text: string }>;
  /** The cursor, in microseconds. */
  time: number;
  /** The step of the file that ends there, if one does. The next may begin in the same instant. */
  step?: number;
  offlinePage(title: string, recordingJson: string): Promise<Blob>;
}

interface Still {
  name: string;
  svg: string;
  /** A blob's, which lasts while the still is shown. */
  url: string;
  description: string;
}

type Ask = (request: EngineRequest) => Promise<EngineResponse & { stem: string }>;

export function ExportPanel({ engine, file, time, step, offlinePage }: ExportProps): JSX.Element {
  // A run may play on behind the dialog, and each still costs a replay.
  const [moment] = useState({ time, step });
  const [source] = useState(file);
  const ask: Ask = async (request) => {
    const { name, text } = await source;
    const response = await engine({ ...request, name, text });
    if (response.error) throw new Error(response.error);
    return { ...response, stem: name.replace(/^.*\//, "").replace(/\.[a-z]+$/i, "") || "run" };
  };
  const savePage = async (): Promise<void> => {
    const { recording = "", stem } = await ask({ op: "record" });
    const { story } = JSON.parse(recording) as { story: { title: string } };
    download(`${stem}.html`, await offlinePage(story.title, recording));
  };
  const saveTrace = async (): Promise<void> => {
    const { recording = "", stem } = await ask({ op: "record" });
    download(`${stem}.json`, recording);
  };
  return (
    <div class="export">
      <Stills ask={ask} {...moment} />
      <WholeRun title="Offline page" button="Download HTML" save={savePage}>
        One file that plays this run with no network.
      </WholeRun>
      <WholeRun title="Trace" button="Download JSON" save={saveTrace}>
        Every event of this run, for a player or your own tools.
      </WholeRun>
    </div>
  );
}

function Stills({ ask, time, step }: { ask: Ask; time: number; step?: number }): JSX.Element {
  const group = useId();
  const [view, setView] = useState<View>("logs");
  const [still, setStill] = useState<Still>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    let wanted = true;
    let url = "";
    setStill(undefined);
    setProblem(undefined);
    // To the engine, a time of 0 is no time at all.
    ask({ op: "still", view, step, until: step === undefined ? Math.max(Math.floor(time), 1) : 0 }).then(
      ({ still: svg = "", stem }) => {
        if (!wanted) return;
        url = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
        const description = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("desc")?.textContent;
        setStill({ name: `${stem}-${view}.svg`, svg, url, description: `${views[view]}. ${description ?? ""}` });
      },
      (error) => wanted && setProblem(reasonOf(error)),
    );
    return () => {
      wanted = false;
      URL.revokeObjectURL(url);
    };
  }, [view]);
  return (
    <>
      <div class="export-row">
        <div class="export-words">
          <h3>Still at {clockTime(time)}</h3>
          <p class="muted">For a README or a post-mortem. It is light or dark to suit its reader.</p>
        </div>
        <button
          type="button"
          class="primary"
          disabled={!still}
          onClick={() => still && download(still.name, still.svg)}
        >
          Download SVG
        </button>
      </div>
      <fieldset class="export-views">
        <legend class="unseen">View</legend>
        {(Object.keys(views) as View[]).map((name) => (
          <label key={name}>
            <input type="radio" name={group} checked={name === view} onChange={() => setView(name)} />
            {views[name]}
          </label>
        ))}
      </fieldset>
      <section class="export-preview" aria-label="Preview" tabindex={0}>
        {still ? (
          <img src={still.url} alt={still.description} />
        ) : problem ? (
          <p role="alert" class="export-problem">
            The still could not be drawn: {problem}
          </p>
        ) : (
          <p role="status" class="muted">
            Drawing…
          </p>
        )}
      </section>
    </>
  );
}

interface WholeRunProps {
  title: string;
  button: string;
  save(): Promise<void>;
  children: string;
}

function WholeRun({ title, button, save, children }: WholeRunProps): JSX.Element {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const start = (): void => {
    if (busy) return;
    setBusy(true);
    setProblem(undefined);
    save()
      .catch((error) => setProblem(reasonOf(error)))
      .finally(() => setBusy(false));
  };
  return (
    <div class="export-row export-whole">
      <div class="export-words">
        <h3>{title}</h3>
        <p class="muted" role="status">
          {busy ? "Replaying the run…" : children}
        </p>
        {problem && (
          <p role="alert" class="export-problem">
            It could not be made: {problem}
          </p>
        )}
      </div>
      {/* A disabled button would lose the focus. */}
      <button type="button" aria-disabled={busy} onClick={start}>
        {button}
      </button>
    </div>
  );
}
