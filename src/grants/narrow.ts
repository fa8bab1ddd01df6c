/** The narrow `allow` entry for a call that an `ask` entry holds. An agent chose the call's text, so all of it is quoted. */

import { quote, Refusal } from "../core/base/refusal.js";
import { Arguments } from "../core/caveats/arguments.js";
import { byCommand, conditionsOf, decidingEntry, type GrantEntry, testsOn } from "../core/caveats/entries.js";
import { field, isList, type Json } from "../core/json/value.js";
import { holdsMask } from "../core/secrets/mask.js";
import { commandsIn } from "../core/shell/index.js";
import type { Touches } from "../core/statements/touches.js";
import { TOOL } from "../core/verify/check-touches.js";
import { classIn, type GrantFile } from "./file.js";

/** A person must be able to read what they agree to. */
const LONGEST = 500;

const unfit = (message: string): Refusal => new Refusal("usage", message);

function quoted(value: Json | undefined, what: string): string {
  if (typeof value !== "string" || value.length > LONGEST || /[\p{C}\p{Zl}\p{Zp}]/u.test(value))
    throw unfit(`${what} is not one short line of plain text`);
  if (holdsMask(value)) throw unfit(`${what} holds a secret`);
  return JSON.stringify(value);
}

/** A request has a list under these names or nothing, so this holds only where the argument is left out. */
const without = (name: string): string => `optional ${name}=false`;

/** One host keeps many people's repositories, so a read by git stands for its own alone. */
const GIT_READ = /^([^?#]+\/)(?:info\/refs\?service=git-(?:upload|receive)-pack|git-upload-pack)$/;

function readRules(url: string, isRequest: boolean): string[] {
  const site = GIT_READ.exec(url)?.[1] ?? `${new URL(url).origin}/`;
  const place = url.startsWith(site) ? `url prefix ${quoted(site, "the host")}` : `url=${quoted(url, "the URL")}`;
  // An agent's own tool for fetching a page says nothing of writing.
  return [isRequest ? "writes=false" : "optional writes=false", place];
}

function fetchRules(args: Json): string[] {
  const url = field(args, "url");
  const writes = field(args, "writes");
  const refs = field(args, "refs");
  if (typeof url !== "string" || !/^https?:\/\//.test(url) || !URL.canParse(url)) throw unfit("it has no web URL");
  if (field(args, "deletes") !== undefined || field(args, "method") === "DELETE")
    throw unfit("a deletion is asked about each time");
  if (field(args, "overrides") !== undefined) throw unfit("the request asks the server to use another method");
  if (!writes) return readRules(url, writes === false);
  if (/\/graphql\/?$/i.test(new URL(url).pathname))
    throw unfit("every GraphQL write goes to this URL, so an entry would allow them all");
  const target = [`method=${quoted(field(args, "method"), "the method")}`, `url=${quoted(url, "the URL")}`];
  if (!isList(refs)) return [...target, without("refs"), without("overrides")];
  // Before a large push, git sends an empty one.
  if (refs.length === 0)
    return [...target, `sha256=${quoted(field(args, "sha256"), "its hash")}`, without("overrides")];
  const branches = [...new Set(refs)].map((ref) => quoted(ref, "a branch's name"));
  return [...target, `refs in ${branches.join(", ")}`, without("deletes"), without("overrides")];
}

function rulesFor(action: string, args: Json): string[] {
  if (action === "fetch") return fetchRules(args);
  if (action === TOOL) return [`name=${quoted(field(args, "name"), "the tool's name")}`];
  if (action !== "shell") throw unfit(`only you can say which calls of ${quote(action)} are alike, in the grant file`);
  const command = field(args, "command") ?? null;
  const rule = `command=${quoted(command, "the command")}`;
  if (!commandsIn(command))
    throw unfit("the command's words are not all literal, so it could do something else next time");
  return [rule];
}

/**
 * The entry keeps the rules of the `ask` entry, so it allows nothing that was refused outright. It throws if no entry is
 * safe. `file` has its paths in full, and so has the entry.
 */
export function narrowEntry(file: GrantFile, call: { action: string; args: Json; touches?: Touches }): GrantEntry {
  const { action, args, touches } = call;
  const tests = testsOn(new Arguments(args, undefined, [], touches));
  const decided = decidingEntry(byCommand(file.grant.entries), action, tests);
  if (decided?.list === "allow") throw unfit("the grant has an entry that allows this call already");
  if (decided?.list !== "ask") throw unfit("the grant refuses this call");
  const own = rulesFor(action, args);
  const conditions = conditionsOf(decided.entry);
  const isPinned = (at: number): boolean => own.some((rule) => rule.startsWith(`${conditions[at]?.name}="`));
  const kept = (decided.entry.where ?? []).filter((_, at) => !isPinned(at));
  return { actions: [action], where: [...new Set([...kept, ...own])] };
}

const yamlText = (rule: string): string =>
  /^[a-z][\w ="/.,@+-]*(?::\/\/[\w ="/.,@+-]*(?::\d[\w ="/.,@+-]*)?)?(?<! )$/.test(rule)
    ? rule
    : `'${rule.replaceAll("'", "''")}'`;

/** The entry as an item of a YAML list. An action has one class, so the entry repeats the one that it has in `file`. */
export function entryLines({ actions, where = [] }: GrantEntry, file: GrantFile): string[] {
  const kind = classIn(file, actions[0] ?? "");
  return [
    `- actions: [${actions.join(", ")}]`,
    ...(kind ? [`  class: ${kind}`] : []),
    "  where:",
    ...where.map((rule) => `    - ${yamlText(rule)}`),
  ];
}
