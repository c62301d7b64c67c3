import type { JSX } from "preact";
import { useId, useRef } from "preact/hooks";
import type { App } from "../../session/app";
import { onPhone } from "../../session/media";
import { chooseTheme, present, presenting, theme, themes } from "../../session/preferences";
import { capitalised } from "../../state/words";
import { filesOf, openFiles, saveRun } from "../files";
import { openNewExercise, QuizButton } from "../quiz/button";
import { SpeedPicker } from "../timeline/timeline";
import { Twins } from "./twins";

export function layoutSwitchLabel(app: App): string {
  return app.inStoryLayout ? "Open the console" : "Close the console";
}

/** What there is no room for in the header. On a phone that is nearly everything. */
export function Menu({ app }: { app: App }): JSX.Element {
  const [id, menu, picker] = [useId(), useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)];
  const [{ workspace }, phone] = [app, onPhone.value];
  const isReading = app.inStoryLayout;
  const item = (label: string, run: () => unknown): JSX.Element => (
    <button
      type="button"
      onClick={() => {
        menu.current?.hidePopover();
        void run();
      }}
    >
      {label}
    </button>
  );
  const closeOnLink = ({ target }: Event): void => {
    if (target instanceof HTMLAnchorElement) menu.current?.hidePopover();
  };
  const open = async (input: HTMLInputElement): Promise<void> => {
    const files = filesOf(input.files);
    if (files.length > 0) await openFiles(app, files);
    input.value = "";
  };
  return (
    <>
      <button type="button" class="menu-button" popovertarget={id}>
        More
      </button>
      {/* biome-ignore lint/a11y: it only hears a link inside it being followed, by any means */}
      <div id={id} ref={menu} class="card menu" popover="auto" onClick={closeOnLink}>
        {phone && isReading && <Twins app={app} />}
        {phone && app.hasStoryLayout && item(layoutSwitchLabel(app), () => (app.wantsConsole.value = isReading))}
        {item(phone ? "Gallery" : "My runs", () => (app.dialog.value = "gallery"))}
        {workspace && <QuizButton app={app} onChoose={() => menu.current?.hidePopover()} />}
        {phone && workspace && item("Share", () => (app.dialog.value = "share"))}
        {(phone || isReading) && workspace && item("Edit", () => (app.dialog.value = "editor"))}
        {item("Build a cluster…", () => (app.dialog.value = "sandbox"))}
        {item("Find a bug…", () => (app.dialog.value = "hunt"))}
        {!app.inspection.value && item("Inspect real logs…", () => (location.hash = "inspect"))}
        {item("New exercise", openNewExercise)}
        {item("Open…", () => picker.current?.click())}
        {workspace && item("Export…", () => (app.dialog.value = "export"))}
        {workspace && item("Save run", () => saveRun(app, workspace))}
        {!phone && item(presenting.value ? "Stop presenting" : "Presenter mode", () => present(!presenting.value))}
        {!phone && item("Keyboard shortcuts", () => (app.dialog.value = "keys"))}
        {(phone || isReading) && app.drawn && <SpeedPicker player={app.drawn.player} />}
        <fieldset class="twins">
          <legend class="unseen">Theme</legend>
          {themes.map((name) => (
            <button key={name} type="button" aria-pressed={theme.value === name} onClick={() => chooseTheme(name)}>
              {capitalised(name)}
            </button>
          ))}
        </fieldset>
      </div>
      <input ref={picker} type="file" multiple hidden onChange={({ currentTarget }) => void open(currentTarget)} />
    </>
  );
}
