import type { App } from "../session/app";
import { Comparison } from "../session/comparison";
import { present, presenting } from "../session/preferences";
import { pressKey, type Shortcut, workspaceKeys } from "./keys";

const pageKeys: Shortcut<App>[] = [
  { keys: ["g"], does: "Gallery", run: (app) => (app.dialog.value = "gallery") },
  { keys: ["p"], clicker: ["Escape"], does: "Presenter mode on or off", run: () => present(!presenting.value) },
  { keys: ["?"], does: "This list", run: (app) => (app.dialog.value = "keys") },
];

/** Side by side has only Next and Back, which are the first two. */
const comparisonKeys: Shortcut<Comparison>[] = workspaceKeys.slice(0, 2).map((shortcut, place) => ({
  ...shortcut,
  run: (comparison) => comparison.goTo(comparison.current.value + (place === 0 ? 1 : -1)),
}));

export const shortcuts = [...workspaceKeys, ...pageKeys];

export function listenForKeys(app: App): void {
  addEventListener("keydown", (event) => {
    const shown = app.shown.value;
    if (app.dialog.value) return;
    pressKey(event, pageKeys, app, presenting.value);
    if (shown instanceof Comparison) pressKey(event, comparisonKeys, shown, presenting.value);
    else if (shown) pressKey(event, workspaceKeys, shown, presenting.value);
  });
}
