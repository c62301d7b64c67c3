import type { JSX } from "preact";
import type { Scene } from "../../session/scene";
import { clip } from "../../state/words";
import { ColumnHeadings } from "../shared/tables";
import { useRows } from "./rows";

export function Watchers({ scene: { world, history, time } }: { scene: Scene }): JSX.Element | null {
  const watchers = history.watchers.at(time);
  const [shown, more] = useRows(watchers, 3);
  if (watchers.length === 0) return null;
  return (
    <>
      <h3 class="eyebrow">Watchers</h3>
      <table aria-label="Watchers">
        <ColumnHeadings names={["Keys", "Member", "Waits from"]} />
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
