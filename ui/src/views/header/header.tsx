import type { JSX } from "preact";
import iconUrl from "../../../../static/icon.svg";
import { type App, comparePrefix, playgrounds } from "../../session/app";
import { Comparison } from "../../session/comparison";
import { present, presenting } from "../../session/preferences";
import type { RunWorkspace } from "../../session/workspace";
import { twinSuffix } from "../../sources/library";
import { releaseOf, switchesInBrief } from "../../state/release";
import { shelve } from "../gallery/shelves";
import "./header.css";
import { Menu } from "./menu";
import { Verdict } from "./verdict";

const openedFile = "/file";

export function Header({ app }: { app: App }): JSX.Element {
  const [shown, { workspace }] = [app.shown.value, app];
  const opener = (label: string, dialog: App["dialog"]["value"], extra = ""): JSX.Element => (
    <button type="button" class={`wide-only backstage ${extra}`} onClick={() => (app.dialog.value = dialog)}>
      {label}
    </button>
  );
  return (
    <header class="header">
      <div class="brand">
        <img src={iconUrl} alt="" width="22" height="22" />
        <span class="wide-words">Raftarium</span>
        {shown && opener("Gallery", "gallery")}
      </div>
      {shown && (
        <>
          <Chooser app={app} shown={shown} />
          <div class="actions">
            {workspace && <Verdict player={workspace.player} onShow={() => workspace.views.show("inspector")} />}
            <button type="button" class="wide-only presenter" onClick={() => present(!presenting.value)}>
              {presenting.value ? "Stop presenting" : "Present"}
            </button>
            {workspace && opener("Edit", "editor")}
            <Menu app={app} />
            {workspace && opener("Share", "share", "primary")}
          </div>
        </>
      )}
    </header>
  );
}

function Chooser({ app, shown }: { app: App; shown: RunWorkspace | Comparison }): JSX.Element {
  const comparing = shown instanceof Comparison;
  const workspace = comparing ? shown.sides[0] : shown;
  const [{ lessons, drills, incidents }, story] = [shelve(app.catalogue.value), workspace.origin.story];
  const listed = story && app.isListed(workspace);
  const incident = listed ? story.name.replace(/\.fixed$/, "") : "";
  const versions: [label: string, fragment: string][] = [
    ["As it happened", incident],
    ["Fixed", incident + twinSuffix],
    ["Side by side", comparePrefix + incident],
  ];
  return (
    <>
      <select
        class="chooser"
        aria-label="Scenario"
        value={story && !listed ? openedFile : incident}
        onChange={({ currentTarget }) => (location.hash = currentTarget.value)}
      >
        <option value="">Playground</option>
        {Object.entries({ Lessons: lessons, Drills: drills, Incidents: incidents }).map(([label, stories]) => (
          <optgroup key={label} label={label}>
            {stories.map(({ name, title }) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </optgroup>
        ))}
        {story && !listed && <option value={openedFile}>File: {story.path}</option>}
      </select>
      {!story && !comparing && <VersionPicker app={app} workspace={shown} />}
      {app.library.has(incident + twinSuffix) && (
        <nav class="twins" aria-label="Version of the story">
          {versions.map(([label, fragment]) => (
            <a
              key={label}
              href={`#${fragment}`}
              aria-current={fragment === (comparing ? comparePrefix : "") + story?.name && "page"}
            >
              {label}
            </a>
          ))}
        </nav>
      )}
    </>
  );
}

function VersionPicker({ app, workspace }: { app: App; workspace: RunWorkspace }): JSX.Element {
  const [first] = workspace.player.inputs.value;
  const { world } = workspace.player.scene.value;
  const members = [...world.members.values()];
  const started = playgrounds.find(({ command }) => first && "text" in first && first.text === command);
  const switches = switchesInBrief(members);
  // An upgrade or a bug switch leaves the cluster unlike the release that it started as.
  const founders = members.filter(({ process }) => process.cluster === world.clusters[0]?.name);
  const isAsStarted = !switches && founders.every(({ process }) => process.version === started?.version);
  const known = isAsStarted ? started : undefined;
  const ownLabel = [started ? releaseOf(founders) : "Your own cluster", switches].filter(Boolean).join(", ");
  const start = (picker: HTMLSelectElement): void => {
    const chosen = playgrounds.find(({ version }) => version === picker.value);
    picker.value = known?.version ?? "own";
    if (!chosen) app.dialog.value = "sandbox";
    else void app.openPlayground(chosen.command);
  };
  return (
    <select
      class="chooser"
      aria-label="Version"
      title="Starts a new cluster"
      value={known?.version ?? "own"}
      onChange={({ currentTarget }) => start(currentTarget)}
    >
      {playgrounds.map(({ version, label }) => (
        <option key={version} value={version}>
          {label}
        </option>
      ))}
      {!known && <option value="own">{ownLabel}</option>}
      <option value="build">Build a cluster…</option>
    </select>
  );
}
