/** `recent.ts`, for the verifier's bundle, which has no room for the library. Its caches are only for speed. */

/** A map that forgets everything when it is full. */
export function recent<K, V>(capacity: number): { get(key: K): V | undefined; set(key: K, value: V): void } {
  const kept = new Map<K, V>();
  return {
    get: (key) => kept.get(key),
    set(key, value) {
      if (kept.size >= capacity) kept.clear();
      kept.set(key, value);
    },
  };
}
