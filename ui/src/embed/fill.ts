/** Makes a player the whole of its page. */
export function fillWindow(player: HTMLElement): void {
  document.body.style.margin = "0";
  player.style.margin = "0";
  player.style.height = "100dvh";
  document.body.append(player);
}
