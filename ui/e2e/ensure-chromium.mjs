import { spawnSync } from "node:child_process";
import { findChromium } from "./chromium.mjs";

const apt = "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium";
// Only root uses the system's packages. Playwright's download needs no privilege.
const installers = [...(process.getuid?.() === 0 ? [apt] : []), "npx playwright install chromium"];

for (const installer of installers) {
  if (findChromium()) break;
  console.log(`No Chromium found. Running: ${installer}`);
  spawnSync(installer, { shell: true, stdio: "inherit" });
}
if (!findChromium()) {
  console.error("Chromium could not be installed. Install it or Chrome, or set CHROMIUM to its path.");
  process.exit(1);
}
