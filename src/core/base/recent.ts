import { LRUCache } from "lru-cache";

export type Recent<K extends {}, V extends {}> = LRUCache<K, V>;

/** A map that forgets its least used entry when it is full. Unlike `max`, `maxSize` sets no memory aside at the start. */
export function recent<K extends {}, V extends {}>(capacity: number): Recent<K, V> {
  return new LRUCache({ maxSize: capacity, sizeCalculation: () => 1 });
}
