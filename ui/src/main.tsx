import { render } from "preact";
import { App } from "./session/app";
import { startEngine } from "./sources/engine";
import "./views/shared/base.css";
import { Page } from "./views/page";

function nameInUrl(): string {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

const app = new App(startEngine());
const root = document.getElementById("app");
if (root) render(<Page app={app} />, root);
const started = app.start(nameInUrl());
addEventListener("hashchange", () => void started.then(() => app.open(nameInUrl())));

let lastFrame = performance.now();
requestAnimationFrame(function onFrame(now) {
  void app.stage.value?.player.frame(Math.max(now - lastFrame, 0));
  lastFrame = now;
  requestAnimationFrame(onFrame);
});
