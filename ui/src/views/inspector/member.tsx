import type { JSX } from "preact";
import type { Scene } from "../../session/scene";
import { releaseOf, switchesOf } from "../../state/release";
import { capitalised, learnerOf } from "../../state/words";
import { isUp, type MemberState } from "../../state/world";
import { type Fact, FactsTable } from "../shared/tables";
import { Database } from "./database";
import { Followers, MemoryAndDisk } from "./durability";

const downWords: Record<string, string> = { paused: "is paused", stopped: "is stopped", crashed: "has crashed" };

export function MemberDetails({ scene, member }: { scene: Scene; member: MemberState }): JSX.Element {
  const skips = scene.history.applications.skipsOn(member.name, scene.time);
  const { name, process, product, role, peers, log } = member;
  const standing = peers?.learners?.includes(name) ? learnerOf(product) : role?.role;
  const switches = switchesOf([member]);
  const facts: Fact[] = [
    ["Address", process.address],
    ["ID", process.id],
    ["Site", process.site],
    ["Bug switches", process.bugs?.join(", ") ?? "none"],
    ["Voters, in its view", peers?.voters?.join(", ") ?? "none"],
    [`${capitalised(learnerOf(product))}s`, peers?.learners?.join(", ")],
    ["Follows", isUp(member) && role?.role !== "leader" ? (role?.leader ?? "nobody") : undefined],
    ["Log", log && (log.last < log.first ? "no entries" : `${log.first} to ${log.last}`)],
  ];
  return (
    <>
      <p class="eyebrow">
        Member · {product === "consul" && !process.modelledAs && "a model of "}
        {[releaseOf([member]), ...switches].join(", ")}
      </p>
      <h2>
        {name} {isUp(member) ? `is ${role?.role === "leader" ? "the" : "a"} ${standing}` : downWords[process.status]}
      </h2>
      {skips.map(({ index }) => (
        <p key={index} class="summary bad">
          ✕ It skipped entry {index}, so its store lacks that entry’s effect.
        </p>
      ))}
      <MemoryAndDisk member={member} />
      <Database member={member} />
      <Followers member={member} />
      <h3 class="eyebrow">Facts</h3>
      <FactsTable label={`Facts about ${name}`} facts={facts} />
    </>
  );
}
