import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./session/app";
import { shownTheme } from "./session/preferences";
import { attach } from "./session/tab";
import { engine, library } from "./sources/site";
import "./views/shared/base.css";
import "./views/shared/redraw";
import { acceptFiles } from "./views/files";
import { Page } from "./views/page";
import { acceptPastes } from "./views/paste";
import { listenForKeys } from "./views/shortcuts";
import { TerminalMemory } from "./views/terminal/memory";
import { SharedMemory } from "./views/terminal/prompt";

const app = new App(engine.ask, library);
effect(() => {
  document.documentElement.dataset.theme = shownTheme.value;
});
const root = document.getElementById("app");
if (root)
  render(
    <SharedMemory.Provider value={new TerminalMemory(true)}>
      <Page app={app} />
    </SharedMemory.Provider>,
    root,
  );
void attach(app);
listenForKeys(app);
acceptFiles(app);
acceptPastes(app);

let lastFrame = performance.now();
requestAnimationFrame(function onFrame(now) {
  for (const player of app.players) void player.frame(Math.max(now - lastFrame, 0));
  lastFrame = now;
  requestAnimationFrame(onFrame);
});
