import type { JSX } from "preact";
import type { Scene } from "../../session/deck";
import { clip } from "../../state/words";
import { useRows } from "./rows";

export function Watchers({ scene: { world, history, time } }: { scene: Scene }): JSX.Element | null {
  const watchers = history.watchers.at(time);
  const [shown, more] = useRows(watchers, 3);
  if (watchers.length === 0) return null;
  return (
    <>
      <h3 class="eyebrow">Watchers</h3>
      <table aria-label="Watchers">
        <thead>
          <tr>
            <th scope="col">Keys</th>
            <th scope="col">Member</th>
            <th scope="col">Waits from</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ id, span, member, next }) => {
            const status = world.members.get(member)?.process.status;
            return (
              <tr key={id}>
                <th scope="row">
                  <code>{clip(span, 40)}</code>
                </th>
                {status === "running" ? (
                  <td>{member}</td>
                ) : (
                  <td class="warn">
                    {member}, {status}
                  </td>
                )}
                <td>revision {next}</td>
              </tr>
            );
          })}
          {more}
        </tbody>
      </table>
    </>
  );
}
