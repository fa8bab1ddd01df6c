/** What a token and a kernel say about reading or writing files inside a run. Where a mount cannot say it, it gives less. */

import { dirname } from "node:path";
import { pinnedBy } from "../../../core/caveats/arg.js";
import { Arguments } from "../../../core/caveats/arguments.js";
import { conditionsOf } from "../../../core/caveats/entries.js";
import { allEntries, type Caveat, definitionOf, entriesOf } from "../../../core/caveats/index.js";
import { conditionFault } from "../../../core/caveats/rules/condition.js";
import { concerns, type DenyEntry, ruleDenies } from "../../../core/caveats/rules/deny.js";
import { foldName } from "../../../core/caveats/rules/fold.js";
import { type Condition, describeRule } from "../../../core/caveats/rules/index.js";
import { type Chain, caveatsOf } from "../../../core/token/chain.js";
import { classesOf } from "../../../core/token/rights.js";
import { checkCaveats } from "../../../core/verify/check-caveats.js";
import { isIn, type SymbolicLink } from "./paths.js";
import { RealRules } from "./real-rules.js";
import { FileRights, type Rules } from "./rights.js";

type Use = "read" | "write";
type Note = (message: string) => void;

/** All that is known of a use of a file, besides its path. */
const KNOWN = new Arguments({ sandboxed: true });

/** The hook adds these to a write. The operating system knows neither. */
const UNKNOWABLE = ["sha256", "bytes"];

const isOnPath = ({ name }: Condition): boolean => name === "path";

/** The ways in which a call can pass this caveat with no human. Undefined if the caveat is not made of rules. */
function choicesOf(caveat: Caveat, use: Use): Rules[] | undefined {
  const entries = entriesOf(caveat);
  if (entries) return (entries.allow ?? []).filter(({ actions }) => actions.includes(use)).map(conditionsOf);
  const pinned = pinnedBy(caveat);
  if (pinned?.key === "path") return [[{ rule: "equals", name: "path", value: String(pinned.value) }]];
  return caveat.type === "arg" && caveat.value.rule === "only"
    ? undefined
    : definitionOf(caveat).choices?.(caveat.value, use);
}

/** The verifier's own word on the caveats that are not rules: actions, decay, quorums, costs and the like. */
function passesOtherCaveats(chain: Chain, use: Use, note: Note): boolean {
  const refusal = checkCaveats(chain, {
    action: use,
    args: { path: "/", sandboxed: true },
    now: 0,
    audience: undefined,
    classes: classesOf(chain, use),
    usage: new Map(),
    skips: (caveat) =>
      ["chain", "audience"].includes(definitionOf(caveat).needs) || choicesOf(caveat, use) !== undefined,
  });
  if (refusal && refusal.code !== "action_not_allowed")
    note(`the program may ${use} no file, since ${refusal.message}`);
  return !refusal;
}

/** Whether an `allow` entry's rules on other arguments hold. */
function mayHold(rules: Rules, use: Use, note: Note): boolean {
  const others = rules.filter((rule) => !isOnPath(rule) || rule.rule === "vouched");
  const failing = others.find((rule) => UNKNOWABLE.includes(rule.name) || conditionFault(rule, KNOWN));
  if (failing && failing.name !== "private" && failing.name !== "sandboxed")
    note(`the sandbox cannot check "${describeRule(failing)}", so that ${use} entry gives it no files`);
  return !failing;
}

/** Whether a `deny` entry's rules on other arguments match. One that the sandbox cannot check is taken to. */
function mayMatch({ actions, where = [] }: DenyEntry, use: Use, note: Note): boolean {
  if (!concerns(actions, use) || !where.every((rule) => concerns(rule.actions, use))) return false;
  const others = where.filter(({ name }) => foldName(name) !== "path");
  const unknowable = others.filter(({ name }) => use === "write" && UNKNOWABLE.includes(foldName(name)));
  if (!others.every((rule) => unknowable.includes(rule) || ruleDenies(rule, KNOWN))) return false;
  for (const rule of unknowable)
    note(`the sandbox cannot check "${describeRule(rule)}", so it takes that deny rule to match`);
  return true;
}

function rightsFor(use: Use, { chain, deny }: Authority, real: RealRules, note: Note): FileRights {
  const caveats = caveatsOf(chain.links);
  const ruled = caveats.map((caveat) => choicesOf(caveat, use)).filter((choices) => choices !== undefined);
  const limits = (passesOtherCaveats(chain, use, note) ? ruled : [[]]).map((choices) =>
    choices
      .filter((rules) => mayHold(rules, use, note))
      .map((rules) => rules.filter(isOnPath).map((rule) => real.of(rule, false))),
  );
  const ofLinks = allEntries(caveats).flatMap((entries) =>
    (entries.deny ?? []).map((entry) => ({ actions: entry.actions, where: conditionsOf(entry) })),
  );
  const denials = [...ofLinks, ...deny]
    .filter((entry) => mayMatch(entry, use, note))
    .map(({ where = [] }) => where.filter(({ name }) => foldName(name) === "path").map((rule) => real.of(rule, true)));
  return new FileRights(limits, denials);
}

/** A token, and the entries of the kernel that deny. */
export interface Authority {
  readonly chain: Chain;
  readonly deny: readonly DenyEntry[];
}

export interface TokenRights extends Readonly<Record<Use, FileRights>> {
  /** The links through which the rules name their places. */
  readonly links: readonly SymbolicLink[];
  /** Each rule that the sandbox cannot express, and what it does in its place. */
  readonly notes: readonly string[];
}

/** A link gives no place if it came with the checkout, or if an earlier run could have made it. */
export function tokenRights(authority: Authority, checkout: string | undefined): TokenRights {
  const notes = new Set<string>();
  const note: Note = (message) => void notes.add(message);
  const writable = rightsFor("write", authority, new RealRules(() => true), note);
  const real = new RealRules((link) => !(checkout && isIn(link, checkout)) && !writable.allowsAllIn(dirname(link)));
  const read = rightsFor("read", authority, real, note);
  const write = rightsFor("write", authority, real, note);
  for (const link of real.unfollowed)
    note(
      `${link} is a link that the project or a program in it could have made, so a rule on it gives nothing; name where it leads`,
    );
  if (caveatsOf(authority.chain.links).some(({ type }) => type === "max_uses"))
    note("the token's uses count calls and requests, and not the files that the program opens");
  return { read, write, links: real.followed, notes: [...notes] };
}
