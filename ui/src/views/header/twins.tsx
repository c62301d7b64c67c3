import type { JSX } from "preact";
import { type App, comparePrefix } from "../../session/app";
import { Comparison } from "../../session/comparison";
import { twinSuffix } from "../../sources/library";

/** Links between an incident, its fixed twin, and the two side by side. */
export function Twins({ app }: { app: App }): JSX.Element | null {
  const shown = app.shown.value;
  const comparing = shown instanceof Comparison;
  const workspace = comparing ? shown.sides[0] : shown;
  const name = workspace && app.isListed(workspace) ? (workspace.origin.story?.name ?? "") : "";
  const incident = name.replace(/\.fixed$/, "");
  if (!app.library.has(incident + twinSuffix)) return null;
  const versions: [label: string, fragment: string][] = [
    ["As it happened", incident],
    ["Fixed", incident + twinSuffix],
    ["Side by side", comparePrefix + incident],
  ];
  return (
    <nav class="twins" aria-label="Version of the story">
      {versions.map(([label, fragment]) => (
        <a
          key={label}
          href={`#${fragment}`}
          aria-current={fragment === (comparing ? comparePrefix : "") + name && "page"}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}
