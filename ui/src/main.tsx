import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./session/app";
import { shownTheme } from "./session/preferences";
import { attach } from "./session/tab";
import { startEngine } from "./sources/engine";
import "./views/shared/base.css";
import { acceptFiles } from "./views/files";
import { Page } from "./views/page";
import { listenForKeys } from "./views/shortcuts";

const app = new App(startEngine());
effect(() => {
  document.documentElement.dataset.theme = shownTheme.value;
});
const root = document.getElementById("app");
if (root) render(<Page app={app} />, root);
void attach(app);
listenForKeys(app);
acceptFiles(app);

let lastFrame = performance.now();
requestAnimationFrame(function onFrame(now) {
  for (const player of app.players) void player.frame(Math.max(now - lastFrame, 0));
  lastFrame = now;
  requestAnimationFrame(onFrame);
});
