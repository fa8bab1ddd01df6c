/** A tool that is not built in is an action of its own name if the token names it, and otherwise the action `tool`. */

import { offeredActions } from "../../core/caveats/entries.js";
import type { Caveat } from "../../core/caveats/index.js";

import { conditionIn } from "../../core/caveats/where.js";
import type { JsonObject } from "../../core/json/value.js";
import { type Chain, caveatsOf } from "../../core/token/chain.js";
import { rightsOf } from "../../core/token/rights.js";
import { TOOL } from "../../core/verify/check-touches.js";
import { runArgumentsIn } from "../../gate/run-arguments.js";

type ToolCall = { readonly action: string; readonly args: JsonObject };

export interface OtherTool {
  readonly name: string;
  readonly input: JsonObject;
  /** The same call under the name that it was not signed with. */
  readonly alias: ToolCall;
}

/** The actions that a caveat offers or sets a condition on. A `deny` does neither, and is tried under both names. */
function actionsNamedBy(caveat: Caveat): readonly string[] {
  switch (caveat.type) {
    case "action_scope":
      return caveat.value;
    case "entries":
    case "shell_entries":
      return offeredActions(caveat.value);
    case "arg":
    case "approval":
      return caveat.value.actions ?? [];
    case "where":
    case "shell_where":
      return conditionIn(caveat.value).actions ?? [];
    default:
      return [];
  }
}

function goesByTool(name: string, chain: Chain): boolean {
  if (caveatsOf(chain.links).some((caveat) => actionsNamedBy(caveat).includes(name))) return false;
  return rightsOf(chain).actions?.some((action) => action.name === TOOL) ?? false;
}

/** `marks` are the arguments that a run adds. No part of the input is ever signed in their place. */
export function otherToolCall(
  name: string,
  input: JsonObject,
  chain: Chain,
  marks: JsonObject,
): ToolCall & { other: OtherTool } {
  const claimed = runArgumentsIn(name, input);
  const own = Object.fromEntries(Object.entries(input).filter(([key]) => !claimed.includes(key)));
  const byName = { action: name, args: { ...own, ...marks } };
  const byTool = { action: TOOL, args: { name, input, ...marks } };
  // Under its own name, this tool could give any other's name in its input.
  if (name === TOOL) return { ...byTool, other: { name, input, alias: byTool } };
  return goesByTool(name, chain)
    ? { ...byTool, other: { name, input, alias: byName } }
    : { ...byName, other: { name, input, alias: byTool } };
}
