/** A tool that is not built in is an action of its own name if the token names it, and otherwise the action `tool`. */

import { clip, quote, Refusal } from "../../core/base/refusal.js";
import { Arguments } from "../../core/caveats/arguments.js";
import {
  conditionsOf,
  decidingEntry,
  describeEntry,
  type GrantEntry,
  offeredActions,
} from "../../core/caveats/entries.js";
import { allEntries, type Caveat } from "../../core/caveats/index.js";
import { conditionIn } from "../../core/caveats/where.js";
import type { JsonObject } from "../../core/json/value.js";
import { type Chain, caveatsOf } from "../../core/token/chain.js";
import { rightsOf } from "../../core/token/rights.js";
import { realTests } from "../../gate/real-rules.js";
import { runArgumentsIn } from "../../gate/run-arguments.js";
import { picksToolsByName, TOOL } from "../../gate/tools.js";
import type { RealPaths } from "../../system/real-path.js";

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

/** Refuses a tool that a `deny` entry of any link matches under its other name. */
export function checkAlias({ links }: Chain, { name, alias }: OtherTool, paths: RealPaths): Refusal | undefined {
  const applies = (entry: GrantEntry): boolean =>
    alias.action !== TOOL || picksToolsByName({ actions: entry.actions, where: conditionsOf(entry) });
  const deny = allEntries(caveatsOf(links)).flatMap((entries) => entries.deny?.filter(applies) ?? []);
  const entry = decidingEntry({ deny }, alias.action, realTests(paths, new Arguments(alias.args)))?.entry;
  if (!entry) return undefined;
  const caveat = { type: "entries", allows: clip(describeEntry("deny", entry), 400) };
  return entry.where?.length
    ? new Refusal("argument_not_allowed", `${quote(name)} is denied where ${clip(entry.where.join(" and "), 400)}`, {
        caveat,
      })
    : new Refusal("action_not_allowed", `the tool ${quote(name)} is denied`, { caveat });
}
