// embed.html: one player that fills a frame. Its attributes come from the URL's query or fragment.
import { fillWindow } from "./fill";
import "./player";

const settings = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
const player = document.createElement("raftarium-player");
for (const name of ["scenario", "src", "views", "theme", "step", "autoplay"]) {
  const value = settings.get(name);
  if (value !== null) player.setAttribute(name, value);
}
player.append(Object.assign(document.createElement("pre"), { textContent: settings.get("code") }));
fillWindow(player);
