import { LRUCache } from "lru-cache";

export type Recent<K extends {}, V extends {}> = LRUCache<K, V>;

/** A map that forgets its least used entry when it is full. Unlike `max`, `maxSize` sets no memory aside at the start. */
export function recent<K extends {}, V extends {}>(capacity: number): Recent<K, V> {
  return new LRUCache({ maxSize: capacity, sizeCalculation: () => 1 });
}

/** A pure function of short text, which keeps its latest answers. */
export function memoize<T>(work: (text: string) => T): (text: string) => T {
  let answers: Recent<string, NonNullable<T>> | undefined;
  return (text) => {
    answers ??= recent(1024);
    const known = answers.get(text);
    if (known !== undefined) return known;
    const answer = work(text);
    answers.set(text, answer ?? undefined);
    return answer;
  };
}
