import type { JSX } from "preact";
import iconUrl from "../../../../static/icon.svg";
import type { Story } from "../../generated/protocol";
import { type App, playgrounds } from "../../session/app";
import { Comparison } from "../../session/comparison";
import { courseOf, courseTitle, isDrill, placeInCourse } from "../../session/course";
import { onPhone } from "../../session/media";
import { present, presenting } from "../../session/preferences";
import type { RunWorkspace } from "../../session/workspace";
import { releaseOf, switchesInBrief } from "../../state/release";
import { shelve } from "../gallery/shelves";
import { QuizButton } from "../quiz/button";
import "./header.css";
import { layoutSwitchLabel, Menu } from "./menu";
import { Twins } from "./twins";
import { Verdict } from "./verdict";

const openedFile = "/file";

export function Header({ app }: { app: App }): JSX.Element {
  const [shown, { workspace, drawn }] = [app.shown.value, app];
  const isReading = app.inStoryLayout;
  const opener = (label: string, dialog: App["dialog"]["value"], extra = ""): JSX.Element => (
    <button type="button" class={`wide-only backstage ${extra}`} onClick={() => (app.dialog.value = dialog)}>
      {label}
    </button>
  );
  return (
    <header class={isReading ? "header reading" : "header"}>
      <div class="brand">
        <img src={iconUrl} alt="" width="22" height="22" />
        <span class="wide-words">Raftarium</span>
        {shown && !isReading && opener("Gallery", "gallery")}
      </div>
      {shown && (
        <>
          {isReading && (
            <button type="button" class="wide-only shelf" onClick={() => (app.dialog.value = "gallery")}>
              {shelfOf(app)} ›
            </button>
          )}
          <Chooser app={app} shown={shown} />
          {!(isReading && onPhone.value) && <Twins app={app} />}
          {workspace && !workspace.reading && !workspace.live && !app.quiz.value && (
            <button type="button" class="backstage roomy-only" onClick={() => (location.hash = "inspect")}>
              Inspect real logs
            </button>
          )}
          <div class="actions">
            {drawn && !isReading && <Verdict player={drawn.player} onShow={() => drawn.views.show("inspector")} />}
            {workspace && !onPhone.value && <QuizButton app={app} />}
            {app.hasStoryLayout && (
              <button type="button" class="wide-only" onClick={() => (app.wantsConsole.value = isReading)}>
                {layoutSwitchLabel(app)}
              </button>
            )}
            <button type="button" class="wide-only presenter" onClick={() => present(!presenting.value)}>
              {presenting.value ? "Stop presenting" : "Present"}
            </button>
            {workspace && !isReading && opener("Edit", "editor")}
            <Menu app={app} />
            {workspace && opener("Share", "share", isReading ? "" : "primary")}
          </div>
        </>
      )}
    </header>
  );
}

/** The part of the gallery that the story on show belongs to. */
function shelfOf(app: App): string {
  const { workspace } = app;
  if (!workspace || !app.isListed(workspace)) return "Gallery";
  const inCourse = courseOf(app.catalogue.value).find(({ name }) => name === workspace.origin.story?.name);
  if (!inCourse) return "Incidents";
  return isDrill(inCourse) ? "Drills" : courseTitle;
}

function numberedTitle(app: App, { name, title }: Story): string {
  const place = placeInCourse(app.catalogue.value, name);
  return place ? `${place.number}. ${title}` : title;
}

function Chooser({ app, shown }: { app: App; shown: RunWorkspace | Comparison }): JSX.Element {
  const comparing = shown instanceof Comparison;
  const workspace = comparing ? shown.sides[0] : shown;
  const [{ lessons, drills, incidents }, story] = [shelve(app.catalogue.value), workspace.origin.story];
  const exercise = app.quiz.value?.exercise;
  const listed = story && app.isListed(workspace);
  const incident = listed ? story.name.replace(/\.fixed$/, "") : "";
  return (
    <>
      <select
        class="chooser"
        aria-label="Scenario"
        value={exercise || workspace.live || (story && !listed) ? openedFile : incident}
        onChange={({ currentTarget }) => (location.hash = currentTarget.value)}
      >
        <option value="">Playground</option>
        {Object.entries({ Lessons: lessons, Drills: drills, Incidents: incidents }).map(([label, stories]) => (
          <optgroup key={label} label={label}>
            {stories.map((each) => (
              <option key={each.name} value={each.name}>
                {numberedTitle(app, each)}
              </option>
            ))}
          </optgroup>
        ))}
        {story && !listed && (
          <option value={openedFile}>{app.showsNamedStory ? story.title : `File: ${story.path}`}</option>
        )}
        {workspace.live && <option value={openedFile}>raftarium up</option>}
        {exercise && <option value={openedFile}>Exercise {exercise.seed}</option>}
      </select>
      {!story && !comparing && !exercise && !workspace.live && <VersionPicker app={app} workspace={shown} />}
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
