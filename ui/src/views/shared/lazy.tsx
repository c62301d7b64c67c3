import type { ComponentType, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

let loadStyles: (() => Promise<unknown>) | undefined;

/** A player keeps the styles of all its lazy parts in one file, which this has fetched along with the first of them. */
export function fetchStylesWith(load: () => Promise<unknown>): void {
  loadStyles = load;
}

const loaders: (() => Promise<unknown>)[] = [];

/** Marks a module that is fetched on demand, and has no view, as one of the lazy parts. */
export function lazyModule<Module>(load: () => Promise<Module>): () => Promise<Module> {
  loaders.push(load);
  return load;
}

/** Fetches every lazy part, for a page whose server may soon be gone. A part that fails says so when it is shown. */
export async function fetchAllParts(): Promise<void> {
  // A part may bring more parts, which this loop reaches too.
  for (const load of loaders) await load().catch(() => undefined);
}

/** A component that is fetched when it is first shown. It is for a whole dialog, page or tab, and nothing smaller. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): (props: Props) => JSX.Element | null {
  let Loaded: ComponentType<Props> | undefined;
  loaders.push(load);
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
