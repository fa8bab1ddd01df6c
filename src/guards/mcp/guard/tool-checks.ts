/** The guard's reasons to refuse a genuine proof that depend on the tool's definition. */

import { recent } from "../../../core/base/recent.js";
import { attempt, quote, Refusal } from "../../../core/base/refusal.js";
import { lookalikes } from "../../../core/caveats/rules/fold.js";
import { sha256 } from "../../../core/crypto/hash.js";
import { field, isList, isObject, type Json, type JsonObject } from "../../../core/json/value.js";
import type { Chain } from "../../../core/token/chain.js";
import { constrainedArguments } from "../../../core/token/rights.js";
import { openToken } from "../../../core/verify/authenticate.js";
import type { ToolCall } from "../protocol/call.js";
import { ALWAYS_APPLIED, argumentsOf, EVER_APPLIED, fieldsOf, formsOf } from "../protocol/schema.js";

/** A tool's definition; undefined if the server does not list it, and a refusal if it would not say. */
export type Definition = JsonObject | Refusal | undefined;

const listed = (tool: Definition): JsonObject | undefined => (tool instanceof Refusal ? undefined : tool);

const ANSWERS_KEPT = 1024;
const answers = recent<string, boolean>(ANSWERS_KEPT);

/** A genuine token is known again by its last signature, which covers the whole chain. */
function limitsArguments(token: JsonObject, action: string): boolean {
  const signature = field(token.proof, "signature");
  if (typeof signature !== "string") return false;
  const name = sha256(JSON.stringify([signature, action]));
  const known = answers.get(name);
  if (known !== undefined) return known;
  const chain = attempt(() => openToken(token));
  if (chain instanceof Refusal) return false;
  const limits = constrainedArguments(chain, action).length > 0;
  answers.set(name, limits);
  return limits;
}

/** Whether the checks below will read the definition. It may be wrong about a forged proof, which is refused anyway. */
export function needsDefinition({ action, args }: ToolCall, proof: JsonObject | Refusal | undefined): boolean {
  const token = field(field(proof, "invocation"), "delegation");
  return (isObject(token) && limitsArguments(token, action)) || lookalikes(args) !== undefined;
}

export function ambiguousArguments({ args }: ToolCall, tool: Definition): Refusal | undefined {
  // Names in different alternatives of a schema may be two spellings of one argument.
  const twins = lookalikes(args, Object.fromEntries(argumentsOf(listed(tool), ALWAYS_APPLIED)));
  return (
    twins && new Refusal("argument_unsafe", `the server may take arguments ${twins.map(quote).join(" and ")} as one`)
  );
}

/**
 * Whether the tool takes the name in each way that the call gives it or, if the call does not give it, in some way. An
 * object whose schema lists no fields takes any.
 */
function takes(
  tool: JsonObject | undefined,
  fields: Map<string, Json[]>,
  value: Json | undefined,
  name: string,
): boolean {
  if (isList(value) && value.length > 0) return value.every((item) => takes(tool, fields, item, name));
  const isTaken = (head: string): boolean => {
    if (!fields.has(head) || head === name) return fields.has(head);
    const forms = fields
      .get(head)
      ?.flatMap((schema) => formsOf(schema, field(tool, "inputSchema"), [...EVER_APPLIED, "items"]));
    const inner = fieldsOf(forms ?? []);
    return inner.size === 0 || takes(tool, inner, field(value, head), name.slice(head.length + 1));
  };
  const heads = name.split(".").map((_, at, parts) => parts.slice(0, at + 1).join("."));
  // A literal key is all that a dotted name means in an `arg` caveat, so where the tool takes that, it is enough.
  if (fields.has(name) && field(value, name) !== undefined) return true;
  const given = heads.filter((head) => field(value, head) !== undefined);
  return given.length > 0 ? given.every(isTaken) : heads.some(isTaken);
}

/** A rule on an argument that the tool ignores would be met by a decoy, and limit nothing. */
export function unboundArgument(
  chain: Chain,
  { action, args }: ToolCall,
  tool: Definition,
  declared: readonly string[],
): Refusal | undefined {
  const taken = argumentsOf(listed(tool));
  const name = constrainedArguments(chain, action).find(
    (one) => !declared.includes(one) && !takes(listed(tool), taken, args, one),
  );
  if (name === undefined) return undefined;
  if (tool instanceof Refusal) return tool;
  const cause = tool ? `tool ${quote(action)} takes no such argument` : `the server lists no tool ${quote(action)}`;
  return new Refusal("argument_unbound", `the token limits ${quote(name)}, and ${cause}`, {
    topic: "unbound_by_tool",
    hint: "aim the rule at the tools that take the argument, or declare it to be a claim",
  });
}
