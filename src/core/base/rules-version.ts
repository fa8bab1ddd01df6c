/**
 * The version of the rules, which each record signs so that an audit knows what it is deciding again. Raise it whenever
 * the verdict on some call changes, and keep the older behaviour for the older versions.
 *
 * In version 1, a deny rule reads only top-level arguments, names are compared without folding `_` and `-`, and a
 * rule's host is compared as it was written.
 *
 * Before version 3, a shell line is literal even if zsh would run it differently from Bash, and a `prefix` rule
 * takes no notice of `..`.
 */
export const RULES_VERSION = 3;

/** Whether this release can decide by that version of the rules. It keeps every version that it has had. */
export const knowsRules = (version: number): boolean =>
  Number.isInteger(version) && version >= 1 && version <= RULES_VERSION;
