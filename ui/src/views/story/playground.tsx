import type { JSX } from "preact";
import type { App } from "../../session/app";
import type { Player } from "../../session/player";
import "./story.css";

const consulSuggestions = [
  { title: "Write a key in dc2", command: "consul kv put -datacenter dc2 apps/a 1" },
  { title: "Keep a copy of it in dc1", command: "consul-replicate -prefix apps@dc2 &" },
  { title: "Have a server leave, and watch the quorum", command: "consul leave -http-addr s3" },
  { title: "See what else there is", command: "help" },
];

const etcdSuggestions = [
  { title: "Write a key, and watch it spread", command: "etcdctl put greeting hello" },
  { title: "Read it back from another member", command: "etcdctl --endpoints=m3 get greeting" },
  { title: "Kill the leader, and watch the election", command: "sim crash $(sim leader)" },
  { title: "Bring it back", command: "sim start m1 m2 m3" },
  { title: "See what else there is", command: "help" },
];

export function Playground({ app, player }: { app: App; player: Player }): JSX.Element {
  const consul = player.scene.value.world.clusters[0]?.product === "consul";
  const later = player.scene.value.world.clusters.filter(({ product }) => product === "etcd")[1];
  const suggestions = consul ? consulSuggestions : etcdSuggestions;
  return (
    <section class="side story" aria-label="Story">
      <div class="story-text">
        <h1>A cluster to break</h1>
        <div class="introduction prose">
          <p>
            {consul
              ? "These servers are a model of Consul, on etcd’s Raft library. "
              : "These members run etcd’s real Raft library, here in your browser. "}
            Type <code>{consul ? "consul" : "etcdctl"}</code> commands, or click a member or a link to give it a fault.
          </p>
        </div>
        {later && (
          <p class="callout repaired">
            <code>etcdctl</code> still talks to the first cluster. Add <code>--endpoints={later.members[0]}</code> to
            reach {later.name}, or pick a version above to start afresh.
          </p>
        )}
        <h2 class="eyebrow">Try this</h2>
        <ul class="suggestions">
          {suggestions.map(({ title, command }) => (
            <li key={command}>
              <button type="button" onClick={() => void player.input({ op: "submit", text: command })}>
                {title}
                <code>{command}</code>
              </button>
            </li>
          ))}
        </ul>
        <h2 class="eyebrow">Replay a real incident</h2>
        <ul class="suggestions">
          {app.catalogue.value
            .filter(({ name }) => !name.endsWith(".fixed"))
            .map(({ name, title }) => (
              <li key={name}>
                <a href={`#${name}`}>
                  {title} →<code>{name}</code>
                </a>
              </li>
            ))}
        </ul>
      </div>
    </section>
  );
}
