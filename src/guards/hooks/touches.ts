/** What one of a hook's calls touches, and the hook's own reasons to refuse it, which are no rule of a token. */

import { quote, Refusal } from "../../core/base/refusal.js";
import { lookalikes } from "../../core/caveats/rules/fold.js";
import { isList, isObject, type Json } from "../../core/json/value.js";
import type { Touches } from "../../core/statements/touches.js";
import type { Chain } from "../../core/token/chain.js";
import { TOOL } from "../../core/verify/check-touches.js";
import { lookAtFiles } from "../../gate/look/index.js";
import { filesNamedIn } from "../../gate/look/named-files.js";
import { fromFolder } from "../../gate/look/names.js";
import { lookAtPaths } from "../../gate/look/paths.js";
import { checkRunArguments } from "../../gate/run-arguments.js";
import type { HookCall } from "./calls.js";
import { firstOffLimits, objectionInRun, objectionToLine } from "./objections.js";
import type { OffLimitsFiles } from "./off-limits.js";
import type { Surroundings } from "./surroundings.js";

export interface Findings {
  readonly touches: Touches | undefined;
  readonly objection: Refusal | undefined;
}

/** Each text in a value that is short enough to be a path. */
function shortTexts(value: Json | undefined): string[] {
  if (typeof value === "string") return value.length < 4096 && /^[^\0\n]+$/.test(value) ? [value] : [];
  return isList(value) || isObject(value) ? Object.values(value).flatMap(shortTexts) : [];
}

function unsafeInput({ action, args, other }: HookCall): Refusal | undefined {
  const input = other?.input ?? args;
  const twins = lookalikes(input);
  if (twins)
    return new Refusal("argument_unsafe", `the tool may take arguments ${twins.map(quote).join(" and ")} as one`);
  // Such an input was left out of what is signed, so the tool would get more than the gate saw.
  return other && action !== TOOL ? checkRunArguments(action, input) : undefined;
}

/** `planning` names the tools that only make plans, and so may mention a file that is off limits. */
export function examine(
  call: HookCall,
  chain: Chain,
  offLimits: OffLimitsFiles,
  { paths, home, run }: Surroundings,
  planning: readonly string[],
): Findings {
  const { action, args, cwd, other } = call;
  if (action === "shell") {
    const line = args.command as string;
    // A sandbox holds a command to the token's paths, whatever its words are.
    if (run) return { touches: undefined, objection: objectionInRun(line, cwd, run, offLimits) };
    const named = filesNamedIn(line, cwd);
    const touches = lookAtFiles(chain, named, paths);
    return { touches, objection: objectionToLine(line, named, offLimits) };
  }
  const touches = lookAtPaths(chain, call, other && { aliases: [other.alias] }, paths);
  if (action === "read" || action === "write") {
    const path = args.path as string;
    return { touches, objection: firstOffLimits([{ word: path, path }], action, offLimits) };
  }
  // Nobody knows what another tool does with a path, so it may not be given one that is off limits.
  const words = other && planning.includes(other.name) ? [] : [...new Set(shortTexts(other?.input ?? args))];
  const named = words.map((word) => ({ word, path: fromFolder(cwd, word.replace(/^file:\/\//i, ""), home) }));
  return { touches, objection: firstOffLimits(named, "write", offLimits) ?? unsafeInput(call) };
}
