// Lays out every step of the catalogue, from its recording and with no browser.
import { expect, test } from "vitest";
import { RunWorkspace } from "../session/workspace";
import { library } from "../testing/engine";
import { flawsOf, within } from "../testing/layout";
import { columnsAround, logsOf } from "./logs/columns";
import { noteFor } from "./logs/notes";
import { framingOf } from "./story-layout/framing";
import { mainCluster } from "./subject";
import { annotate } from "./topology/annotations";
import { bestLayout, choicesOf, requestsToDraw } from "./topology/contents";
import { pillSize } from "./topology/labels";
import { boxAround, overlap, pairsOf } from "./topology/layout";
import { membersIn } from "./topology/shape";
import { majorityOf } from "./topology/split";
import { linksToDraw, surveysOf } from "./topology/survey";

/** The picture's room on a laptop, a projector and a phone, as it is with a small panel and with the logs. */
const sizesOf = (...sizes) => sizes.map(([width, height]) => ({ width, height }));
const spaces = sizesOf([928, 450], [836, 480], [376, 370]);
const spacesAboveLogs = sizesOf([928, 320], [836, 350], [376, 240]);

/** Yields the scene and the framing at the end of each step. */
async function* stepsOf(name) {
  const recording = await library.recording(name);
  const engine = () => expect.unreachable("a recording needs no engine");
  const { reading, player } = new RunWorkspace(engine, expect.unreachable, { story: recording.data.story, recording });
  for (let step = 0; step <= reading.last; step++) {
    await reading.goTo(step, { instantly: true });
    yield { step, scene: player.scene.value, framing: framingOf(reading), only: reading.clusters ?? [] };
  }
}

function* flawsIn({ scene, framing, only }, space) {
  const scope = { only, framing, isChanged: false };
  const requests = requestsToDraw(scene, scope);
  const choices = choicesOf(scene, scope, scene.history.replication.replicasAt(scene.time), requests);
  const layout = bestLayout(choices, space);
  yield* flawsOf(
    choices.find(({ shapes }) => shapes.flatMap(membersIn).length === layout.seats.size),
    layout,
  );
  if (layout.height > space.height + 0.5) yield "it is too high";

  const links = surveysOf(scene.world, layout).flatMap((cluster) => linksToDraw(scene.world, cluster, undefined, true));
  const { clients, messages, held, links: labels } = annotate(scene, layout, { requests, links, framing });
  const pills = [...messages, ...held].map(({ label }) => label).concat([...labels.values()]);
  const boxes = [
    ...clients.map(({ box }) => box),
    ...pills.map((pill) => boxAround(pill.at, pillSize(pill.text, pill.fontSize))),
  ];
  if (pairsOf(boxes).some(([a, b]) => overlap(a, b))) yield "labels or cards overlap";
  if (!boxes.every((box) => within(box, { x: 0, y: 0, ...space }))) yield "a label or a card is outside";

  const drawn = [...layout.seats.keys(), ...[...clients, ...messages].map(({ item }) => item)];
  const { members, requests: asked, messages: sent } = framing.subject;
  for (const item of [...members, ...[...asked, ...sent].map(({ item }) => item)]) {
    if (!drawn.includes(item)) yield `${item} is not drawn`;
  }
}

test.each((await library.catalogue()).map(({ name }) => name))(
  "%s has its subject in a clear picture",
  async (name) => {
    const flaws = [];
    for await (const state of stepsOf(name)) {
      for (const space of state.framing.show.includes("logs") ? spacesAboveLogs : spaces) {
        for (const flaw of flawsIn(state, space))
          flaws.push(`step ${state.step}, ${space.width}×${space.height}: ${flaw}`);
      }
    }
    expect(flaws).toEqual([]);
  },
);

test("a leader that is cut off stands with its follower, and only the other side's writes are committed", async () => {
  for await (const { scene, framing } of stepsOf("partitioned-leader")) {
    const { world } = scene;
    if (!world.members.get("m3").keys.get("owner")?.value.includes("dan")) continue;
    const [{ shapes }] = choicesOf(scene, { only: [], framing, isChanged: false }, [], []);
    expect(shapes[0].sides.map(membersIn)).toEqual([
      ["m1", "m2"],
      ["m3", "m4", "m5"],
    ]);
    const quorum = world.quorums.get("etcd");
    expect(quorum.groups.map((group) => majorityOf(quorum, group).wordings[0])).toEqual([
      "3 of 5: a majority",
      "2 of 5: no majority",
    ]);

    const logs = logsOf(scene, world.membersOf(world.cluster(mainCluster(scene, framing))));
    const range = { from: 14, to: 17 };
    expect(logs.members.map((member) => noteFor(logs, member, range))).toEqual([
      ...Array(2).fill("15–17 stored, not committed"),
      ...Array(3).fill("committed"),
    ]);
    expect(columnsAround(logs, range, 900)[0]).toMatchObject({ from: 1, to: 12, fold: "start-up" });
    const narrow = columnsAround(logs, range, 310);
    expect(narrow.map(({ to }) => to)).toEqual([14, 15, 16, 17]);
    expect(narrow.reduce((sum, { width }) => sum + width, 0)).toBeLessThanOrEqual(310);
    return;
  }
  expect.unreachable("the new leader never wrote");
});
