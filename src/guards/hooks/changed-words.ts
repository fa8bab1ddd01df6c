/** The words of a shell command that name what it would change. Only the usual programs are known, so some are missed. */

import type { PossibleCommand, ShellWord } from "../../core/shell/index.js";

const CHANGES_ALL = /^(?:rm|rmdir|unlink|shred|mv|tee|touch|truncate|chmod|chown|chattr|patch)$/;
const CHANGES_LAST = /^(?:cp|ln|install|rsync)$/;
const EDITS_IN_PLACE = /^(?:sed|perl|yq)$/;
const IN_PLACE = /^(?:-[a-zA-Z]{0,3}i|--in-?place)/;
const GIT_CHANGES = /^(?:rm|mv|checkout|restore)$/;

export const textOf = (word: ShellWord): string => (typeof word === "string" ? word : word.written);

export function changedWords({ words, outputs }: PossibleCommand): ShellWord[] {
  const [first = "", ...rest] = words;
  const program = textOf(first).replace(/^.*\//s, "");
  const isInPlace = EDITS_IN_PLACE.test(program) && rest.some((word) => IN_PLACE.test(textOf(word)));
  const isGitChange = program === "git" && GIT_CHANGES.test(textOf(rest[0] ?? ""));
  if (CHANGES_ALL.test(program) || isInPlace || isGitChange) return [...outputs, ...rest];
  return CHANGES_LAST.test(program) ? [...outputs, ...rest.slice(-1)] : outputs;
}
