import { expect, test } from "vitest";
import { pastedName } from "./pasted";

const fence = "```";

test.each([
  `### What happened?\n\nIt broke.\n\n${fence}console\n$ etcdctl get a\n${fence}\n`,
  `# Keys vanish\n\n### What happened?\n\n${fence}console\n$ etcdctl get a\n${fence}\n`,
  `first i ran\n${fence}\netcdctl get a\n${fence}\nand then\n`,
  "What happened?\nA key was lost.\n",
  "Bug report criteria\nThis is no question.\nWhat happened?\nA key was lost.\n",
  "**With an empty etcd:**\n./etcdctl put a 1\n",
  "I ran these:\r\n[root@n1 ~]# etcdctl put a 1\r\nOK\r\n",
])("%j is a report", (text) => expect(pastedName(text)).toBe("report.md"));

test.each([
  ["$ etcdctl put a 1\nOK\nThen it broke.\n", "pasted.t"],
  ["# Write a key\netcdctl put a 1\n", "pasted.t"],
  ["ETCDCTL_API=3 etcdctl put a 1\netcdctl get a\n", "pasted.t"],
  ["PS C:\\> etcdctl put a 1\nPS C:\\> etcdctl get a\n", "pasted.t"],
  ["C:\\etcd>etcdctl put a 1\nC:\\etcd>etcdctl get a\n", "pasted.t"],
  ["Some value for a key\nwith two lines\n", "pasted.t"],
  [`cat <<E\n${fence}\nE\n`, "pasted.md"],
  [`# Title\n\n${fence}console\n$ echo a\n${fence}\n`, "pasted.md"],
  [`## What happened?\n\n${fence}\n$ sim crash m1\n${fence}\n`, "pasted.md"],
])("%j is no report", (text, name) => expect(pastedName(text)).toBe(name));
