import { h } from "preact";
import { useState } from "preact/hooks";
import { act } from "preact/test-utils";
import { expect, test } from "vitest";
import { Player } from "../../session/player";
import { loadEngine } from "../../testing/engine";
import { mount } from "./mount";

/** Enough of an element for components that draw nothing. */
const container = () => ({ nodeType: 1, firstChild: null, ownerDocument: {} });

test("a component that is handed the same member again is drawn again when that member has changed", async () => {
  const player = Player.simulating(await loadEngine(), expect.unreachable);
  const run = async (text) => {
    await player.input({ op: "submit", text });
    await player.simulation.fastForward();
  };
  await run("sim cluster etcd; etcdctl put a old; sleep 0.1");

  const members = new Set();
  let drawn: string;
  // State or a signal is what makes the signals library skip a component whose props are the same.
  function Value({ member }) {
    useState();
    void player.selection.value;
    members.add(member);
    drawn = member.keys.get("a").value;
    return null;
  }
  const View = () => h(Value, { member: player.scene.value.world.members.get("m1") });
  mount(h(View, {}), container());
  expect(drawn).toBe("old");

  await act(() => run("etcdctl put a new; sleep 0.1"));
  expect([drawn, members.size]).toEqual(["new", 1]);
});
