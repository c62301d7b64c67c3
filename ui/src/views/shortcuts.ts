import type { App } from "../session/app";
import { Comparison } from "../session/comparison";
import { present, presenting } from "../session/preferences";
import type { Quiz } from "../session/quiz";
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

/** In a quiz, the keys that turn a story's steps turn the questions. */
const quizKeys: Shortcut<Quiz>[] = [
  ...workspaceKeys.slice(0, 2).map((shortcut, place) => ({
    ...shortcut,
    run: (quiz: Quiz) => quiz.turn(place === 0 ? 1 : -1),
  })),
  { keys: ["1", "2", "3", "4"], does: "Answer a question", run: (quiz, { key }) => quiz.answer(Number(key) - 1) },
];

export const shortcuts = [...workspaceKeys, ...pageKeys];

export function listenForKeys(app: App): void {
  addEventListener("keydown", (event) => {
    const shown = app.shown.value;
    if (app.dialog.value) return;
    pressKey(event, pageKeys, app, presenting.value);
    if (app.quiz.value) pressKey(event, quizKeys, app.quiz.value, presenting.value);
    if (shown instanceof Comparison) pressKey(event, comparisonKeys, shown, presenting.value);
    else if (app.drawn) pressKey(event, workspaceKeys, app.drawn, presenting.value);
  });
}
