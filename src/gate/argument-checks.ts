/** The guard's own reasons to refuse a genuine proof: the token's rules hold, but not for what the tool would do. */

import { attempt, clip, quote, Refusal } from "../core/base/refusal.js";
import { appliesTo } from "../core/caveats/arg.js";
import { describeCaveat, valuesOfType } from "../core/caveats/index.js";
import { pathKey } from "../core/caveats/paths-and-hosts.js";
import { lookalikes } from "../core/caveats/rules/fold.js";
import { field, isObject, type Json, type JsonObject } from "../core/json/value.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import { constrainedArguments } from "../core/token/rights.js";
import { openToken } from "../core/verify/authenticate.js";
import type { ToolCall } from "../guards/mcp/protocol/call.js";
import { propertiesOf } from "../guards/mcp/protocol/tool-list.js";
import { RealPaths } from "../system/real-path.js";

/** A tool's definition; undefined if the server does not list it, and a refusal if it would not say. */
type Definition = JsonObject | Refusal | undefined;

const argumentsOf = (tool: Definition): JsonObject =>
  tool instanceof Refusal ? {} : propertiesOf(field(tool, "inputSchema"));

/** Whether the checks below will read the definition. It may be wrong about a forged proof, which is refused anyway. */
export function needsDefinition({ action, args }: ToolCall, proof: JsonObject | Refusal | undefined): boolean {
  const token = field(field(proof, "invocation"), "delegation");
  const chain = isObject(token) ? attempt(() => openToken(token)) : undefined;
  const limitsArguments = chain && !(chain instanceof Refusal) && constrainedArguments(chain, action).length > 0;
  return limitsArguments || lookalikes(args) !== undefined;
}

export function ambiguousArguments({ args }: ToolCall, tool: Definition): Refusal | undefined {
  const twins = lookalikes(args, argumentsOf(tool));
  return (
    twins && new Refusal("argument_unsafe", `the server may take arguments ${twins.map(quote).join(" and ")} as one`)
  );
}

/** A rule on an argument that the tool ignores would be met by a decoy, and limit nothing. */
export function unboundArgument(
  chain: Chain,
  { action }: ToolCall,
  tool: Definition,
  declared: readonly string[],
): Refusal | undefined {
  const taken = argumentsOf(tool);
  const name = constrainedArguments(chain, action).find((one) => !declared.includes(one) && !Object.hasOwn(taken, one));
  if (name === undefined) return undefined;
  if (tool instanceof Refusal) return tool;
  const cause = tool ? `tool ${quote(action)} takes no such argument` : `the server lists no tool ${quote(action)}`;
  return new Refusal("argument_unbound", `the token limits ${quote(name)}, and ${cause}`, {
    hint: "aim the rule at the tools that take the argument, or start the guard with --declared NAME to accept it as a claim",
  });
}

const asFolder = (path: string): string => path.replace(/\/?$/, "/");

/** Whether each place that `path` leads to is in one of the folders. A path that cannot be followed is not. */
function leadsInto(paths: RealPaths, path: string, folders: readonly string[]): boolean {
  try {
    const homes = folders.map((folder) => asFolder(paths.of(folder)[0] as string));
    return paths.of(path).every((real) => homes.some((home) => asFolder(real).startsWith(home)));
  } catch {
    return false;
  }
}

/** Holds each `under` rule to the real path. The message keeps to itself where the link leads. */
export function escapingPath({ links }: Chain, { action, args }: ToolCall): Refusal | undefined {
  const paths = new RealPaths();
  for (const rule of valuesOfType(caveatsOf(links), "arg")) {
    if (rule.rule !== "under" || !appliesTo(rule, action)) continue;
    const given = [field(args, rule.name) ?? []].flat() as Json[];
    // Any other value is refused by the rule itself.
    const absolute = [...new Set(given)].filter((value): value is string => pathKey(value) !== undefined);
    const escaping = absolute.find((path) => !leadsInto(paths, path, rule.folders));
    if (escaping === undefined) continue;
    return new Refusal(
      "argument_not_allowed",
      `argument ${quote(rule.name)} may not be ${quote(escaping)}, whose real path is not known to be in the folder`,
      { caveat: { type: "arg", allows: clip(describeCaveat({ type: "arg", value: rule }), 400) } },
    );
  }
  return undefined;
}
