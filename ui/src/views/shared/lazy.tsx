import type { ComponentType, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

let loadStyles: (() => Promise<unknown>) | undefined;

/** A player keeps the styles of all its lazy parts in one file, which this has fetched along with the first of them. */
export function fetchStylesWith(load: () => Promise<unknown>): void {
  loadStyles = load;
}

/** A component that is fetched when it is first shown. It is for a whole dialog, page or tab, and nothing smaller. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): (props: Props) => JSX.Element | null {
  let Loaded: ComponentType<Props> | undefined;
  return function Lazy(props) {
    const [state, setState] = useState("loading");
    useEffect(() => {
      if (Loaded) return;
      Promise.all([load(), loadStyles?.()]).then(
        ([component]) => {
          Loaded = component;
          setState("loaded");
        },
        () => setState("failed"),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    if (state === "failed") return <p role="alert">This part could not be fetched. Reload the page.</p>;
    return <span hidden data-fetching />;
  };
}
