import type { JSX } from "preact";
import type { Branch } from "../../session/branches";
import type { Simulation } from "../../session/simulation";
import { clip, clockTime } from "../../state/words";

export function BranchPicker({ simulation }: { simulation: Simulation }): JSX.Element | null {
  const { all, current } = simulation.branches;
  const branches = all.value;
  if (branches.length < 2) return null;
  return (
    <select
      aria-label="Branch"
      class="branches"
      value={current.value}
      onChange={async ({ currentTarget }) => {
        const switched = await simulation.switchTo(Number(currentTarget.value));
        if (!switched) currentTarget.value = String(current.value);
      }}
    >
      {branches.map((branch, index) => (
        <option key={index} value={index}>
          Branch {index + 1}: {describe(branch) ?? (simulation.story ? "the story" : "the first run")}
        </option>
      ))}
    </select>
  );
}

const keyNames = {
  interrupt: "Ctrl-C",
  endInput: "Ctrl-D",
  hangUp: "Close a terminal",
  step: "Next",
  program: "Program",
};

function describe({ fork }: Branch): string | undefined {
  if (!fork) return undefined;
  const what = "text" in fork ? fork.text : keyNames[fork.op];
  return `${clip(what.split("\n")[0] || "Enter", 32)}, at ${clockTime(fork.t)}`;
}
