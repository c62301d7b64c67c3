import { useCached } from "../shared/use-cached";
import type { Size } from "../shared/use-size";
import { arrange, type Route, type Shape, wantedHeight } from "./arrange";
import type { Layout } from "./layout";

/** The layout for a size, and the height that the picture would like. */
export function useLayout(shapes: Shape[], routes: Route[], size: Size): { layout: Layout; wanted: number } {
  // The world changes in place, so only its content can tell whether the layout still holds.
  const outline = JSON.stringify([shapes, routes.map(({ route }) => route)]);
  const layout = useCached(() => arrange(shapes, routes, size), [outline, size.width, size.height]);
  const wanted = useCached(
    () => (shapes.length > 0 ? wantedHeight(shapes, routes, size.width) : 0),
    [outline, size.width],
  );
  return { layout, wanted };
}
