// The logs of real members, which the tests of engine/evidence read too.
import { fetchOk } from "../../sources/bytes";
import type { LogFile } from "../../sources/inspection/log-reader";

const urls = import.meta.glob<string>(
  "./{etcd-leader-killed-then-paused,etcd-18667,consul-leader-killed-then-leave}/*.log",
  {
    base: "../../../../engine/evidence/testdata",
    query: "?url",
    import: "default",
    eager: true,
  },
);

export const examples = [
  { folder: "etcd-leader-killed-then-paused", title: "A leader is killed, and the next is paused", of: "etcd 3.7.4" },
  { folder: "consul-leader-killed-then-leave", title: "A leader is killed, and a server leaves", of: "Consul 1.7.3" },
  { folder: "etcd-18667", title: "A transaction fails on one member only", of: "etcd 3.4.23" },
];

export function fetchExample(folder: string): Promise<LogFile[]> {
  const prefix = `./${folder}/`;
  return Promise.all(
    Object.entries(urls)
      .filter(([path]) => path.startsWith(prefix))
      .map(async ([path, url]) => ({ name: path.slice(prefix.length), content: await (await fetchOk(url)).blob() })),
  );
}
