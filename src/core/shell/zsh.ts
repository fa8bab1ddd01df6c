/** Where zsh, which agents use on macOS, runs something else than Bash does for the same literal words. */

import { withoutQuoted } from "./quoting.js";

/** Words that zsh takes as syntax at the start of a command, and Bash as the name of a program. */
const KEYWORD = /^(?:-|noglob|nocorrect|repeat|foreach|end)$/;

function hasLoneBrace(bare: string): boolean {
  let depth = 0;
  for (const [brace] of bare.matchAll(/[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth < 0) return true;
  }
  return depth > 0;
}

/** `after` is the text that follows the word. */
export function wordDiffers(written: string, after: string): boolean {
  const bare = withoutQuoted(written);
  // Empty quotes do not stop `~` or `=` from expanding.
  if (/^(?:''|"")+(?:~|=.)/s.test(written)) return true;
  // `{NAME} >file` assigns to a variable.
  if (/^\{.*\}$/.test(bare) && bare !== "{}" && /^(?:[ \t]|\\\n)*&?[<>]/.test(after)) return true;
  return hasLoneBrace(bare) || (bare.includes("[") && bare !== "[");
}

/** `{touch m}` runs `touch`, and `1=a touch m` is an assignment before it. */
export const programDiffers = (written: string): boolean => /^\{|=/.test(withoutQuoted(written));

export function commandDiffers([program = "", ...rest]: readonly string[]): boolean {
  if (KEYWORD.test(program)) return true;
  if (program === "builtin" || program === "command") {
    const at = rest.findIndex((word) => !/^(?:builtin|command|-.+)$/.test(word));
    return at >= 0 && commandDiffers(rest.slice(at));
  }
  // `cd a b` replaces `a` with `b` in the folder's path.
  const first = rest.findIndex((word) => !/^-[LPe@]+$/.test(word));
  const operands = first < 0 ? [] : rest.slice(rest[first] === "--" ? first + 1 : first);
  return /^(?:cd|chdir|pushd)$/.test(program) && operands.length > 1;
}
