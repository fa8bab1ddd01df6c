/** What one of a hook's calls touches, and the hook's own reasons to refuse it, which are no rule of a token. */

import { existsSync } from "node:fs";
import { quote, Refusal } from "../../core/base/refusal.js";
import { pathKey } from "../../core/caveats/paths-and-hosts.js";
import { lookalikes } from "../../core/caveats/rules/fold.js";
import { isList, isObject, type Json } from "../../core/json/value.js";
import type { NamedFiles, Touches } from "../../core/statements/touches.js";
import type { Chain } from "../../core/token/chain.js";
import { TOOL } from "../../core/verify/check-touches.js";
import { lookAt } from "../../gate/look/paths.js";
import { checkRunArguments } from "../../gate/run-arguments.js";
import type { RealPaths } from "../../system/real-path.js";
import { fromFolder, type HookCall } from "./calls.js";
import { filesNamedIn, type NamedFile } from "../../gate/look/named-files.js";
import { type OffLimitsFiles, placesOf } from "./off-limits.js";
import type { Surroundings } from "./surroundings.js";

export interface Findings {
  readonly touches: Touches | undefined;
  readonly objection: Refusal | undefined;
}

/** Most words name no file. One counts if its file is there, or if the line may make it. */
export function filesTouched(named: readonly NamedFile[], disk: RealPaths): Touches | undefined {
  const files = new Map<string, NamedFiles & { paths: string[] }>();
  for (const { word, path, mayBeMade } of named) {
    const places = placesOf(path, disk);
    const there = places.filter((place) => existsSync(place));
    const use = there.length > 0 ? "read" : "write";
    const paths = use === "read" ? there : places.filter((place) => mayBeMade && pathKey(place) !== undefined);
    if (paths.length === 0) continue;
    const key = `${use} ${word}`;
    const file = files.get(key) ?? { word, use, paths: [] };
    file.paths.push(...paths);
    files.set(key, file);
  }
  return files.size > 0 ? { files: [...files.values()] } : undefined;
}

function firstOffLimits(
  named: readonly Pick<NamedFile, "word" | "path">[],
  use: "read" | "write" | "move",
  offLimits: OffLimitsFiles,
): Refusal | undefined {
  for (const { word, path } of named) {
    const what = offLimits.objection(path, use);
    if (!what) continue;
    const hint = "no token allows this; do it yourself, outside the agent";
    return new Refusal("off_limits", `${quote(word)} ${what}`, { hint });
  }
  return undefined;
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
    // A sandbox holds a command to the token's paths, whatever its words are.
    if (run) return { touches: undefined, objection: undefined };
    const named = filesNamedIn(args.command as string, cwd);
    const touches = lookAt(chain, { action, args: {} }, filesTouched(named, paths), paths);
    return { touches, objection: firstOffLimits(named, "move", offLimits) };
  }
  const touches = lookAt(chain, call, other && { aliases: [other.alias] }, paths);
  if (action === "read" || action === "write") {
    const path = args.path as string;
    return { touches, objection: firstOffLimits([{ word: path, path }], action, offLimits) };
  }
  // Nobody knows what another tool does with a path, so it may not be given one that is off limits.
  const words = other && planning.includes(other.name) ? [] : [...new Set(shortTexts(other?.input ?? args))];
  const named = words.map((word) => ({ word, path: fromFolder(cwd, word.replace(/^file:\/\//i, ""), home) }));
  return { touches, objection: firstOffLimits(named, "write", offLimits) ?? unsafeInput(call) };
}
