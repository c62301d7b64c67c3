import { expect, test } from "vitest";
import { looksEndless, Terminals } from "./terminals";

test.each([
  "etcd",
  "sudo ./bin/etcd --name a \\\n  --data-dir /tmp/a",
  "etcd 2>&1 | jq .msg",
  "ETCDCTL_API=3 etcdctl --endpoints $E watch foo",
  "etcdctl put a 1 && etcdctl watch --prefix a | grep PUT",
  "etcdctl lock --ttl=5 m",
  "etcdctl lease keep-alive 694d",
  "consul-replicate -prefix a@dc1",
  "journalctl -u etcd -f",
  "while true; do etcdctl get a; sleep 1; done",
])("`%s` looks endless", (command) => expect(looksEndless(command)).toBe(true));

test.each([
  "sim cluster etcd",
  "systemctl restart etcd",
  "etcd --version",
  "etcd --name a &",
  "etcdctl get watch",
  "etcdctl lock m echo held",
  "etcdctl lease keep-alive --once 694d",
  "timeout 5 etcdctl watch foo",
  "journalctl -u etcd",
  "while true; do etcdctl get a && break; done",
])("`%s` does not look endless", (command) => expect(looksEndless(command)).toBe(false));

test("each terminal has its own text and host, and one that is opened again starts empty", () => {
  const terminals = new Terminals();
  for (const event of [
    { t: 1, type: "command", text: "ssh m2", terminal: 2 },
    { t: 2, type: "exit", status: 0, terminal: 2, host: "m2" },
    { t: 3, type: "command", text: "etcdctl get a" },
    { t: 3, type: "notice", kind: "hint", text: "Nothing listens there." },
    { t: 4, type: "command", text: "sim crash m1", action: true },
    { t: 5, type: "hangup", terminal: 2 },
    { t: 6, type: "command", text: "ls", terminal: 2 },
  ])
    terminals.add(event);

  expect(terminals.blocksOf(1).map(({ type }) => type)).toEqual(["command", "notice", "command"]);
  expect(terminals.standingAt(1, 4).command).toBe("etcdctl get a");
  expect([0, 1, 2, 5, 6].map((time) => terminals.standingAt(2, time))).toMatchObject([
    { isOpen: false },
    { isOpen: true, command: "ssh m2", host: undefined },
    { isOpen: true, host: "m2", firstBlock: 0 },
    { isOpen: false },
    { isOpen: true, command: "ls", host: undefined, firstBlock: 1 },
  ]);
});
