// biome-ignore lint/style/noRestrictedImports: this is the one use, and its keys cannot change in place
import { useMemo } from "preact/hooks";

/** A value that cannot change in place, as the world, its members and the history do. */
type Key = string | number | boolean | undefined;

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

/** Keeps the result of a costly calculation until one of its keys changes. */
export function useCached<Value>(calculate: () => Value, keys: readonly Key[]): Value {
  return useMemo(calculate, keys);
}

/**
 * A key that changes only when an object is replaced. That is enough for an event, which never changes. Anything
 * that changes in place needs a second key for its content, such as the length of a list that only grows.
 */
export function identityOf(object: object | undefined): Key {
  if (object && !identities.has(object)) identities.set(object, ++lastIdentity);
  return object && identities.get(object);
}
