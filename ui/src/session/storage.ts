type Area = "localStorage" | "sessionStorage";

/** Browser storage can be blocked, full or hold anything. None of that may stop the page. */
export function recall(area: Area, key: string): unknown {
  try {
    return JSON.parse(globalThis[area].getItem(`raftarium.${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** It says whether the value was kept. */
export function keep(area: Area, key: string, value: unknown): boolean {
  try {
    globalThis[area].setItem(`raftarium.${key}`, JSON.stringify(value ?? null));
    return true;
  } catch {
    return false;
  }
}

export function forget(area: Area, key: string): void {
  try {
    globalThis[area].removeItem(`raftarium.${key}`);
  } catch {
    // Storage that is blocked holds nothing.
  }
}

/** The keys that start with a prefix. */
export function keysUnder(area: Area, prefix: string): string[] {
  try {
    const keys = Object.keys(globalThis[area]).filter((key) => key.startsWith(`raftarium.${prefix}`));
    return keys.map((key) => key.slice("raftarium.".length));
  } catch {
    return [];
  }
}
