/** The hook's own reasons to refuse a call that its token allows as it is written. */

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { clip, quote, Refusal } from "../../core/base/refusal.js";
import { Arguments } from "../../core/caveats/arguments.js";
import { decidingEntry, describeEntry, type GrantEntry } from "../../core/caveats/entries.js";
import { allEntries } from "../../core/caveats/index.js";
import { pathKey } from "../../core/caveats/paths-and-hosts.js";
import { lookalikes } from "../../core/caveats/rules/fold.js";
import { isList, isObject, type Json } from "../../core/json/value.js";
import type { Authenticated } from "../../core/statements/proof.js";
import { type Chain, caveatsOf } from "../../core/token/chain.js";
import type { Call } from "../../core/verify/inputs.js";
import { escapingPath } from "../../gate/argument-checks.js";
import { realTests } from "../../gate/real-rules.js";
import { checkRunArguments } from "../../gate/run-arguments.js";
import { TOOL } from "../../gate/tools.js";
import type { RealPaths } from "../../system/real-path.js";
import { fromFolder, type HookCall } from "./calls.js";
import { filesNamedIn } from "./named-files.js";
import type { Fence } from "./off-limits.js";
import { checkAlias } from "./other-tools.js";
import type { Surroundings } from "./surroundings.js";

export interface Scrutiny {
  readonly objection: (proof: Authenticated) => Refusal | undefined;
  /** What the call also comes to, for the kernel to judge. */
  readonly amountsTo: Required<Call>[];
}

const offLimits = (name: string, what: string): Refusal =>
  new Refusal("off_limits", `${quote(name)} ${what}`, {
    hint: "no token allows this; do it yourself, outside the agent",
  });

/** The `deny` entry, in any link, that keeps this path from being read. */
function readDenial({ links }: Chain, path: string, paths: RealPaths): GrantEntry | undefined {
  const tests = realTests(paths, new Arguments({ path }));
  const lists = allEntries(caveatsOf(links));
  return lists.map(({ deny }) => decidingEntry({ deny }, "read", tests)?.entry).find(Boolean);
}

function scrutiniseShell({ args, cwd }: HookCall, fence: Fence, paths: RealPaths): Scrutiny {
  const named = filesNamedIn(args.command as string, cwd);
  const places = named.flatMap(({ word, path }) =>
    fence.placesOf(path).map((place) => ({ word, place, isThere: existsSync(place) })),
  );
  // Most words name no file. One that is not there counts only if it is denied for its own name, and not for its folder.
  const candidates = places.filter(
    ({ place, isThere }) => isThere || (pathKey(place) !== undefined && !/\s/.test(basename(place))),
  );
  const objection: Scrutiny["objection"] = ({ chain }) => {
    for (const { word, path } of named) {
      const what = fence.objection(path, "move");
      if (what) return offLimits(word, what);
    }
    for (const { word, place, isThere } of candidates) {
      const entry = readDenial(chain, place, paths);
      if (!entry || (!isThere && !word.includes("/") && readDenial(chain, join(dirname(place), "any"), paths)))
        continue;
      const caveat = { type: "entries", allows: clip(describeEntry("deny", entry), 400) };
      return new Refusal("argument_not_allowed", `the command names ${quote(word)}, which may not be read`, { caveat });
    }
    return undefined;
  };
  return {
    objection,
    amountsTo: places.filter(({ isThere }) => isThere).map(({ place }) => ({ action: "read", args: { path: place } })),
  };
}

function scrutinisePath(call: HookCall, use: "read" | "write", fence: Fence, paths: RealPaths): Scrutiny {
  const path = call.args.path as string;
  const what = fence.objection(path, use);
  return {
    objection: ({ chain }) => (what ? offLimits(path, what) : escapingPath(chain, call, paths, true)),
    amountsTo: fence
      .placesOf(path)
      .slice(1)
      .map((real) => ({ action: use, args: { ...call.args, path: real } })),
  };
}

/** Each text in a value that is short enough to be a path. */
function shortTexts(value: Json | undefined): string[] {
  if (typeof value === "string") return value.length < 4096 && /^[^\0\n]+$/.test(value) ? [value] : [];
  return isList(value) || isObject(value) ? Object.values(value).flatMap(shortTexts) : [];
}

/** Nobody knows what another tool does with a path, so it may not be given one that is off limits. A plan may mention one. */
function scrutiniseOther(call: HookCall, fence: Fence, { paths, home }: Surroundings, onlyPlans: boolean): Scrutiny {
  const { other } = call;
  const input = other?.input ?? call.args;
  const objection: Scrutiny["objection"] = ({ chain }) => {
    for (const name of new Set(onlyPlans ? [] : shortTexts(input))) {
      const what = fence.objection(fromFolder(call.cwd, name.replace(/^file:\/\//i, ""), home), "write");
      if (what) return offLimits(name, what);
    }
    const twins = lookalikes(input);
    if (twins)
      return new Refusal("argument_unsafe", `the tool may take arguments ${twins.map(quote).join(" and ")} as one`);
    // Such an input was left out of what is signed, so the tool would get more than the gate saw.
    const claim = other && call.action !== TOOL ? checkRunArguments(call.action, input) : undefined;
    return claim ?? (other && checkAlias(chain, other, paths)) ?? escapingPath(chain, call, paths);
  };
  return { objection, amountsTo: other ? [other.alias] : [] };
}

/** A sandbox holds a command to the token's paths, whatever its words are. */
const LEFT_TO_SANDBOX: Scrutiny = { objection: () => undefined, amountsTo: [] };

export function scrutinise(call: HookCall, fence: Fence, around: Surroundings, planning: readonly string[]): Scrutiny {
  const { action, other } = call;
  if (action === "shell") return around.run ? LEFT_TO_SANDBOX : scrutiniseShell(call, fence, around.paths);
  if (action === "read" || action === "write") return scrutinisePath(call, action, fence, around.paths);
  return scrutiniseOther(call, fence, around, other !== undefined && planning.includes(other.name));
}
