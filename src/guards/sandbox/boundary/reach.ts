/**
 * What a rule on a path says about whole folders. The verifier judges one path at a time, and a mount covers all that a
 * folder will ever hold. Each answer here errs towards granting less.
 */

import { dirname } from "node:path";
import { decoded } from "../../../core/caveats/paths-and-hosts.js";
import { foldLoosely } from "../../../core/caveats/rules/fold.js";
import { globTest, segmented } from "../../../core/caveats/rules/glob.js";
import type { Condition } from "../../../core/caveats/rules/index.js";
import { atAnyDepth } from "../../../core/caveats/rules/matches.js";
import { asFolder } from "./paths.js";

/**
 * The places that a rule names, each as text that such a path starts with. `whole` says that every path which starts so
 * is named. Undefined for a rule that names no places, such as `not in`.
 */
export function stemsOf(rule: Condition): { readonly stem: string; readonly whole: boolean }[] | undefined {
  const exact = (value: unknown): { stem: string; whole: boolean } => ({ stem: String(value), whole: false });
  if (rule.rule === "under") return rule.folders.map((folder) => ({ stem: asFolder(tidy(folder)), whole: true }));
  if (rule.rule === "prefix") return [{ stem: rule.prefix, whole: true }];
  if (rule.rule === "equals") return [exact(rule.value)];
  if (rule.rule === "one_of") return rule.values.map(exact);
  return rule.rule === "matches" ? rule.globs.map((glob) => exact(stemOfGlob(glob))) : undefined;
}

const tidy = (path: string): string => path.replace(/\/\.?(?=\/|$)/g, "") || "/";

export const stemOfGlob = (glob: string): string => (glob.startsWith("/") ? tidy(glob).replace(/\*.*/s, "") : "");

/** The file or folder from which to look for what a stem names. Undefined if that could be anywhere. */
export function startOf(stem: string, rule: Condition): string | undefined {
  if (!stem.startsWith("/")) return undefined;
  const isOpenEnded =
    rule.rule === "prefix" ||
    (rule.rule === "matches" && ![...rule.globs, ...(rule.except ?? [])].some((glob) => tidy(glob) === stem));
  return tidy(isOpenEnded ? dirname(`${stem}x`) : stem);
}

/** Whether a glob fits all that a folder could hold. No glob has a control character, so only a wildcard fits this name. */
const globCovers = (glob: string, folder: string): boolean =>
  glob.endsWith("**") && globTest(segmented(glob))(segmented(`${folder}/\x01`));

const overlaps = (stem: string, folder: string): boolean => stem.startsWith(folder) || folder.startsWith(stem);

/** Whether an `allow` rule holds for all below the folder, but for the single paths that it takes out. */
export function allowsAllIn(rule: Condition, folder: string): boolean {
  if (rule.rule === "matches") return rule.globs.some((glob) => globCovers(glob, folder));
  if (rule.rule === "none_of") return true;
  return stemsOf(rule)?.some(({ stem, whole }) => whole && asFolder(folder).startsWith(stem)) ?? false;
}

/** Whether an `allow` rule could hold for something below the folder. */
export function mayAllowIn(rule: Condition, folder: string): boolean {
  return stemsOf(rule)?.some(({ stem }) => overlaps(stem, asFolder(folder))) ?? rule.rule === "none_of";
}

const loosely = (path: string): string => foldLoosely(path).replaceAll("\\", "/");

/** Makes the test of whether a `deny` rule could match something below a folder. */
export function mayDenyIn(rule: Condition): (folder: string) => boolean {
  const stems = stemsOf(rule)?.map(({ stem }) => loosely(stem));
  const spared = rule.rule === "matches" ? (rule.except ?? []).map(atAnyDepth) : [];
  const isSparedName = namesTest(spared);
  const isNear = (folder: string): boolean => {
    const forms = [...new Set([folder, decoded(folder)])].map((form) => loosely(asFolder(form)));
    return stems?.some((stem) => forms.some((form) => overlaps(stem, form))) ?? true;
  };
  const floats = stems?.includes("");
  return (folder) => {
    if (!floats && !isNear(folder)) return false;
    return !(folder.split("/").some(isSparedName) && spared.some((glob) => globCovers(glob, folder)));
  };
}

/** Globs that fit at least the paths that a `deny` rule matches. */
export function globsOf(rule: Condition): string[] {
  if (rule.rule === "matches") return rule.globs;
  return stemsOf(rule)?.map(({ stem }) => (rule.rule === "prefix" ? `${stem}*` : stem)) ?? ["*"];
}

/**
 * A quick test that spares most files the rules themselves. A path fits one of the globs only if its own name, or that
 * of a folder above it, passes.
 */
export function namesTest(globs: readonly string[]): (name: string) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.map((glob) => {
    const last = loosely(glob)
      .split("/")
      .findLast((name) => name !== "" && name !== "." && !/^\*\*+$/.test(name));
    // Only the two ends of a name are compared, which keeps the test linear.
    const parts = (last ?? "*")
      .trim()
      .split("*")
      .map((part) => part.replace(/[^\w]/g, "\\$&"));
    const start = last?.includes("**") ? "" : parts[0];
    return parts.length === 1 ? parts[0] : `${start}.*${parts.at(-1)}`;
  });
  const test = new RegExp(`^(?:${[...new Set(patterns)].join("|")})$`, "is");
  // A deny rule also reads a name percent-decoded, trimmed and in other Unicode forms.
  const forms = (name: string): string[] => [name, decoded(name)].flatMap((form) => loosely(form).split("/"));
  return (name) => test.test(name) || (/[^!-~]|[%\\]/.test(name) && forms(name).some((form) => test.test(form.trim())));
}
