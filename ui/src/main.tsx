import { effect } from "@preact/signals";
import { App } from "./session/app";
import { shownTheme } from "./session/preferences";
import { followProgress } from "./session/progress";
import { attach } from "./session/tab";
import { engine, library } from "./sources/site";
import "./views/shared/base.css";
import { acceptFiles } from "./views/files";
import { Page } from "./views/page";
import { acceptPastes } from "./views/paste";
import { onEachFrame } from "./views/shared/frames";
import { mount } from "./views/shared/mount";
import { listenForKeys } from "./views/shortcuts";
import { TerminalMemory } from "./views/terminal/memory";
import { SharedMemory } from "./views/terminal/prompt";

const app = new App(engine.ask, library);
effect(() => {
  document.documentElement.dataset.theme = shownTheme.value;
});
const root = document.getElementById("app");
if (root)
  mount(
    <SharedMemory.Provider value={new TerminalMemory(true)}>
      <Page app={app} />
    </SharedMemory.Provider>,
    root,
  );
void attach(app);
followProgress(app);
listenForKeys(app);
acceptFiles(app);
acceptPastes(app);

onEachFrame((elapsed) => {
  for (const player of app.players) void player.frame(elapsed);
});
