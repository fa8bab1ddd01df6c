/** Adding flags to the command that starts an agent. */

export interface AddedFlag {
  readonly words: readonly string[];
  /** Matches a word with which the user has made the same choice. */
  readonly unless: RegExp;
}

/** Puts each flag straight after the program, where it counts for a subcommand too. */
export function withFlags(words: readonly string[], flags: readonly AddedFlag[]): string[] {
  const end = words.indexOf("--");
  const given = words.slice(1, end < 0 ? undefined : end);
  const added = flags.filter(({ unless }) => !given.some((word) => unless.test(word)));
  return words.toSpliced(1, 0, ...added.flatMap((flag) => flag.words));
}
