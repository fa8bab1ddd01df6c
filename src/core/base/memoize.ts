const KEPT = 1024;

/** A pure function of short text, which keeps its latest answers. */
export function memoize<T>(work: (text: string) => T): (text: string) => T {
  const answers = new Map<string, T>();
  return (text) => {
    const known = answers.get(text);
    if (known !== undefined) return known;
    if (answers.size >= KEPT) answers.clear();
    const answer = work(text);
    answers.set(text, answer);
    return answer;
  };
}
