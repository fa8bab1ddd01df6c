/** What a guard would say of a plain call that was made in this folder. */

import { HOOK_ACTIONS } from "../agents/agent.js";
import { field, type Json } from "../core/json/value.js";
import type { Touches } from "../core/statements/touches.js";
import type { Chain } from "../core/token/chain.js";
import { TOOL } from "../core/verify/check-touches.js";
import { lookAt } from "../gate/look/index.js";

function aliasOf(action: string, args: Json): Touches | undefined {
  if (HOOK_ACTIONS.some((name) => name === action)) return undefined;
  if (action !== TOOL) return { aliases: [{ action: TOOL, args: { name: action, input: args } }] };
  const name = field(args, "name");
  return typeof name === "string" ? { aliases: [{ action: name, args: field(args, "input") ?? {} }] } : undefined;
}

export function touchesHere(chain: Chain, call: { action: string; args: Json }): Touches | undefined {
  const { action, args } = call;
  // A sandbox holds a command to the token's paths, whatever its words are.
  if (action === "shell" && field(args, "sandboxed") === true) return undefined;
  const alias = aliasOf(action, args);
  const touches = lookAt(chain, call);
  return alias ? { ...touches, ...alias } : touches;
}
