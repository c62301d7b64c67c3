// biome-ignore lint/style/noRestrictedImports: this is the one caller of render
import { Component, type ComponentChild, type ContainerNode, render } from "preact";

/**
 * Draws views into an element, or with null removes them. The linter allows no other way.
 *
 * The world and the history change in place, so the same member or request may have new content. The only way to
 * them is `player.scene`, which is replaced at each change. So a view is up to date if everything below a reader of
 * the scene is drawn again with that reader. Preact does that by itself, but @preact/signals makes a component skip
 * its parent's render when its props are the same objects as before. This takes that shortcut away, and the linter
 * forbids the two others: `memo`, and `useMemo`, for which there is `useCached`.
 */
export function mount(views: ComponentChild, container: ContainerNode): void {
  Component.prototype.shouldComponentUpdate = undefined;
  render(views, container);
}
