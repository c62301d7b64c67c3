import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import iconUrl from "../../../../static/icon.svg";
import { type App, playgrounds, type Stage } from "../../session/app";
import { headlineOf } from "../../state/words";
import { entryOf } from "../shared/selection";
import "./header.css";

const twinSuffix = ".fixed";
const openedFile = "/file";

export function Header({ app }: { app: App }): JSX.Element {
  const stage = app.stage.value;
  return (
    <header class="header">
      <div class="brand">
        <img src={iconUrl} alt="" width="22" height="22" />
        Raftarium
      </div>
      {stage && (
        <>
          <div class="choices">
            <Chooser app={app} stage={stage} />
          </div>
          <div class="actions">
            <Verdict stage={stage} />
            <OpenButton app={app} />
            <button type="button" onClick={() => void save(app, stage)}>
              Save run
            </button>
          </div>
        </>
      )}
    </header>
  );
}

function go(app: App, name: string): void {
  if (location.hash.slice(1) === name) void app.open(name);
  else location.hash = name;
}

function Chooser({ app, stage }: { app: App; stage: Stage }): JSX.Element {
  const [catalogue, story] = [app.catalogue.value, stage.reading?.story];
  const listed = story && catalogue.includes(story);
  const incident = listed ? story.name.replace(/\.fixed$/, "") : "";
  const hasTwin = catalogue.some(({ name }) => name === incident + twinSuffix);
  return (
    <>
      <select
        aria-label="Scenario"
        value={story && !listed ? openedFile : incident}
        onChange={({ currentTarget }) => go(app, currentTarget.value)}
      >
        <option value="">Playground</option>
        {catalogue
          .filter(({ name }) => !name.endsWith(twinSuffix))
          .map(({ name, title }) => (
            <option key={name} value={name}>
              Incident: {title}
            </option>
          ))}
        {story && !listed && <option value={openedFile}>File: {story.name}</option>}
      </select>
      {!story && (
        <select
          aria-label="Version"
          title="Starts a new cluster"
          value={app.version.value}
          onChange={({ currentTarget }) => void app.openPlayground(currentTarget.value)}
        >
          {playgrounds.map(({ version, label }) => (
            <option key={version} value={version}>
              {label}
            </option>
          ))}
        </select>
      )}
      {hasTwin && (
        <nav class="twins" aria-label="Version of the story">
          <a href={`#${incident}`} aria-current={story?.name === incident && "page"}>
            As it happened
          </a>
          <a href={`#${incident}${twinSuffix}`} aria-current={story?.name !== incident && "page"}>
            Fixed
          </a>
        </nav>
      )}
    </>
  );
}

function Verdict({ stage }: { stage: Stage }): JSX.Element {
  const scene = stage.player.scene.value;
  const findings = scene.history.findingsAt(scene.time);
  const finding = findings.find(({ repaired }) => !repaired) ?? findings[0];
  if (!finding) return <span class="verdict good">✓ All checks hold</span>;
  const show = (): void => {
    const entry = entryOf(scene, finding);
    stage.player.selection.value = finding.replica ? { route: finding.replica } : entry && { entry };
  };
  return (
    <button type="button" class={finding.repaired ? "verdict repaired" : "verdict bad"} onClick={show}>
      {finding.repaired ? "Repaired: " : "✕ "}
      {headlineOf(finding.check)}
      {findings.length > 1 && ` +${findings.length - 1}`}
    </button>
  );
}

function OpenButton({ app }: { app: App }): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const open = async (input: HTMLInputElement): Promise<void> => {
    const file = input.files?.[0];
    if (file && (await app.openFile(file))) history.replaceState(null, "", location.pathname + location.search);
    input.value = "";
  };
  return (
    <>
      <button type="button" onClick={() => picker.current?.click()}>
        Open…
      </button>
      <input ref={picker} type="file" hidden onChange={({ currentTarget }) => void open(currentTarget)} />
    </>
  );
}

async function save(app: App, { player }: Stage): Promise<void> {
  const saved = await player.ask("save");
  if (!saved?.scenario) return;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([saved.scenario], { type: "application/octet-stream" }));
  link.download = "run.t";
  link.click();
  URL.revokeObjectURL(link.href);
  app.notice.value = {
    text: `Saved as run.t. Open it here, or replay it with “raftarium run run.t”. Its digest is ${saved.digest}.`,
    bad: false,
  };
}
