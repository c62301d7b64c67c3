import { computed, signal } from "@preact/signals";
import { systemIsDark } from "./media";
import { keep, recall } from "./storage";

export const themes = ["system", "light", "dark"] as const;
type Theme = (typeof themes)[number];

export const theme = signal<Theme>(themes.find((known) => known === recall("localStorage", "theme")) ?? "system");
export const shownTheme = computed(() =>
  theme.value !== "system" ? theme.value : systemIsDark.value ? "dark" : "light",
);
export const presenting = signal(recall("sessionStorage", "presenting") === true);

export function chooseTheme(chosen: Theme): void {
  theme.value = chosen;
  keep("localStorage", "theme", chosen);
}

export function present(on: boolean): void {
  presenting.value = on;
  keep("sessionStorage", "presenting", on);
}
