/** The calls that one event comes to. */

import { resolve } from "node:path";
import { type Agent, HOOK_ACTIONS, type ToolReader, type ToolUse } from "../../agents/agent.js";
import { quote, Refusal } from "../../core/base/refusal.js";
import { foldName } from "../../core/caveats/rules/fold.js";
import { sha256 } from "../../core/crypto/hash.js";
import type { JsonObject } from "../../core/json/value.js";
import type { Chain } from "../../core/token/chain.js";
import { fromFolder, unclear } from "../../gate/look/names.js";
import type { HookEvent } from "./event.js";
import { type OtherTool, otherToolCall } from "./other-tools.js";
import type { Surroundings } from "./surroundings.js";

export interface HookCall {
  readonly action: string;
  readonly args: JsonObject;
  /** Where its relative names start. */
  readonly cwd: string;
  /** For a tool that is not one of the agent's built-in ones. */
  readonly other?: OtherTool;
}

/** Tools differ over whether `link/..` leads to the link's parent or to its target's, so the two must agree. */
function absolute(cwd: string, name: string, { paths, home }: Surroundings): string {
  const written = fromFolder(cwd, name, home);
  if (name.trim() === name && name !== "" && !/^~[^/]|^file:|\0/.test(name)) {
    if (!name.includes("..") || paths.of(written)[0] === paths.of(resolve(written))[0]) return resolve(written);
  }
  throw unclear(name);
}

function callFor(use: ToolUse, cwd: string, around: Surroundings): HookCall {
  const { action } = use;
  if (action === "shell") return { action, args: { command: use.command }, cwd: absolute(cwd, use.cwd || ".", around) };
  if (action === "fetch") return { action, args: { url: use.url }, cwd };
  const path = absolute(cwd, use.path, around);
  const written = action === "write" && { sha256: sha256(use.content), bytes: Buffer.byteLength(use.content) };
  const isPrivate = around.run?.kindOf(path, action) === "private";
  return { action, args: { path, ...written, ...(isPrivate && { private: true }) }, cwd };
}

/** There is always at least one. */
export function callsIn(event: HookEvent, { tools }: Agent, chain: Chain, around: Surroundings): HookCall[] {
  const { tool, input, cwd } = event;
  const marks: JsonObject = around.run ? { sandboxed: true } : {};
  if (!Object.hasOwn(tools, tool)) {
    // Its input would be taken for the arguments of that action, whatever the tool makes of it.
    if (HOOK_ACTIONS.some((action) => action === foldName(tool)))
      throw new Refusal(
        "argument_unsafe",
        `the tool ${quote(tool)} is not known, and has the name of a built-in action`,
      );
    return [{ ...otherToolCall(tool, input, chain, marks), cwd }];
  }
  const uses = (tools[tool] as ToolReader)(input, cwd, around.isThere);
  if (uses.length === 0) throw new Refusal("malformed", `it is not clear what this use of ${quote(tool)} would touch`);
  return uses.map((use) => callFor(use, cwd, around)).map((call) => ({ ...call, args: { ...call.args, ...marks } }));
}
