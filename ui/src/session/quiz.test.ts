import { expect, test, vi } from "vitest";
import { library, loadEngine } from "../testing/engine";
import { App } from "./app";

const engine = await loadEngine();

async function appAt(fragment) {
  const app = new App(engine, library);
  await app.start();
  await app.open(fragment);
  return app;
}

async function quizOf(app) {
  if (!app.quiz.value) app.startQuiz();
  const quiz = app.quiz.value;
  await vi.waitUntil(() => quiz.questions.value.length > 0 || quiz.problem.value, { timeout: 30_000 });
  expect(quiz.problem.value).toBeUndefined();
  return quiz;
}

/** Shows every play of a quiz to its end. Each must be the very run that the engine judged. */
async function expectPlaysAsJudged(quiz) {
  const { simulation } = quiz.copy.player;
  let shown = 0;
  for (const [number, { plays = [] }] of quiz.questions.value.entries()) {
    await quiz.goTo(number);
    for (const [play, { digest, caption }] of plays.entries()) {
      await (play === 0 ? quiz.answer(0) : quiz.show(play));
      expect(quiz.caption).toBeUndefined();
      await simulation.fastForward();
      expect([simulation.digest, quiz.caption]).toEqual([digest, caption]);
      shown++;
    }
  }
  expect(shown).toBeGreaterThan(2);
}

test("the plays that are shown are those that were judged, and the reader's run is left alone", async () => {
  const app = await appAt("partitioned-leader");
  const { reading } = app.workspace;
  await reading.goTo(3, { instantly: true });
  const before = app.workspace.save();
  await expectPlaysAsJudged(await quizOf(app));
  app.endQuiz();
  expect(app.drawn.save()).toEqual(before);
  expect(app.visit.value.address).toBe("partitioned-leader");
}, 60_000);

test("a quiz is about the cursor, also in the middle of a command that has others behind it", async () => {
  const app = await appAt("");
  const { player } = app.workspace;
  await player.input({ op: "type", text: "etcdctl put a 1\nsim crash m3\nsleep 2\nsim crash m1 m2" });
  await player.simulation.fastForward();
  await player.seek(player.end.value - 1_000_000.5);
  const quiz = await quizOf(app);
  expect(quiz.question.situation).toMatch(/ m3 is down\./);
  await expectPlaysAsJudged(quiz);
}, 60_000);

test("a command that waits for input is no obstacle", async () => {
  const app = await appAt("playground=1.7.3");
  const { player } = app.workspace;
  await player.input({ op: "type", text: "cat" });
  await player.simulation.fastForward();
  expect(player.terminal.value.waiting).toBe(true);
  await expectPlaysAsJudged(await quizOf(app));
}, 60_000);

test("an exercise is played as it was judged, and is scored", async () => {
  const app = await appAt("quiz=42");
  const quiz = await quizOf(app);
  await expectPlaysAsJudged(quiz);
  expect(quiz.score).toBe(quiz.questions.value.filter(({ answer }) => answer === 0).length);
  await quiz.restart();
  for (const { answer } of quiz.questions.value) {
    await quiz.answer(answer);
    await quiz.turn(1);
  }
  expect([quiz.score, quiz.question, app.visit.value.address]).toEqual([5, undefined, "quiz=42"]);
}, 60_000);
