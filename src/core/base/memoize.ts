import { type Recent, recent } from "./recent.js";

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
