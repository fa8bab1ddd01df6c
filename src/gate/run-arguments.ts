/** The arguments that only a run may give a call. Nothing that an agent wrote may stand in their place. */

import { quote, Refusal } from "../core/base/refusal.js";
import { foldName } from "../core/caveats/rules/fold.js";
import { isObject, type Json } from "../core/json/value.js";

/** The names among these arguments that a rule would read as a run's. `private` is one only in a call about a file. */
export function runArgumentsIn(action: string, args: Json): string[] {
  const reserved = action === "read" || action === "write" ? ["sandboxed", "private"] : ["sandboxed"];
  return isObject(args) ? Object.keys(args).filter((name) => reserved.includes(foldName(name))) : [];
}

export function checkRunArguments(action: string, args: Json): Refusal | undefined {
  const [claimed] = runArgumentsIn(action, args);
  if (claimed === undefined) return undefined;
  return new Refusal("argument_unsafe", `only trustchain run may give a call the argument ${quote(claimed)}`, {
    hint: "make the call without it",
  });
}
