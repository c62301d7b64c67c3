/** Browser storage can be blocked, full or hold anything. None of that may stop the page. */
export function recall(area: "localStorage" | "sessionStorage", key: string): unknown {
  try {
    return JSON.parse(globalThis[area].getItem(`raftarium.${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** It says whether the value was kept. */
export function keep(area: "localStorage" | "sessionStorage", key: string, value: unknown): boolean {
  try {
    globalThis[area].setItem(`raftarium.${key}`, JSON.stringify(value ?? null));
    return true;
  } catch {
    return false;
  }
}
