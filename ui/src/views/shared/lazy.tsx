import type { ComponentType, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

/** A component that is fetched when it is first shown. It is for a whole dialog, page or tab, and nothing smaller. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): (props: Props) => JSX.Element | null {
  let Loaded: ComponentType<Props> | undefined;
  return function Lazy(props) {
    const [state, setState] = useState("loading");
    useEffect(() => {
      if (Loaded) return;
      load().then(
        (component) => {
          Loaded = component;
          setState("loaded");
        },
        () => setState("failed"),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    return state === "failed" ? <p role="alert">This part could not be fetched. Reload the page.</p> : null;
  };
}
