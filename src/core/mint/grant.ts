/** Turns what an issuer asks for into a link's caveats. The token always states actions, resources, depth and expiry. */

import { closedOptions } from "../base/options.js";
import { quote, Refusal, type RefusalTopic } from "../base/refusal.js";
import { clockReading, formatTime, MILLISECONDS } from "../base/time.js";
import type { ArgRule } from "../caveats/arg.js";
import { DEFAULT_DECAY, type DecayTable, strictest } from "../caveats/decay.js";
import type { ActionClass } from "../caveats/definition.js";
import { type Entries, entriesCaveat, offeredActions } from "../caveats/entries.js";
import { type Caveat, describeCaveat, isPortable, readCaveat, valuesOfType } from "../caveats/index.js";
import { BOUNDS } from "../caveats/resource.js";
import type { Condition } from "../caveats/rules/index.js";
import { checkWritten, parseCondition, signedSpelling } from "../caveats/rules/parse.js";
import type { Rule } from "../caveats/where.js";
import { checkAction } from "../caveats/written/traps.js";
import { toDid } from "../crypto/identity.js";
import type { JsonNumber } from "../json/value.js";
import { type Chain, caveatsOf } from "../token/chain.js";
import { classesOf, rightsOf } from "../token/rights.js";
import { checkMeant } from "./meant.js";
import { checkSources } from "./sources.js";

export interface Grant {
  /** Actions that are writes or, under a parent, that keep the class they have. */
  readonly actions?: readonly string[];
  readonly read?: readonly string[];
  readonly reversible?: readonly string[];
  readonly resources?: readonly string[];
  readonly rules?: readonly Rule[];
  /** The `allow`, `ask` and `deny` lists. Any action that they offer and the fields above leave out is a write. */
  readonly entries?: Entries;
  readonly anyResource?: boolean;
  /** Further hops. The default is 0, but narrowing your own token keeps what it had. */
  readonly depth?: number;
  /** The default is an hour from the start, or the parent's expiry if that is sooner. */
  readonly expiresAt?: number;
  readonly notBefore?: number;
  readonly audiences?: readonly string[];
  readonly maxCost?: JsonNumber;
  readonly maxUses?: number;
  readonly budget?: JsonNumber;
  /** A root link gets the protocol's table unless this is another, or `false`. */
  readonly decay?: DecayTable | false;
  /** Actions that need a quorum. The threshold is 1 if omitted. */
  readonly quorum?: {
    readonly actions: readonly string[];
    readonly approvers: readonly string[];
    readonly threshold?: number;
  };
  /** Who may answer for scope decay, besides the root. Only a root's link can say. */
  readonly decayApprovers?: { readonly approvers: readonly string[]; readonly threshold?: number };
  /** The purpose, in the issuer's words. */
  readonly intent?: string;
  /** What audits call the delegate, if they have no name for its key. */
  readonly name?: string;
  /** Further caveats, such as `context` and `custom`. */
  readonly caveats?: readonly Caveat[];
  /** Use only the caveat types that the specification's other implementations know. */
  readonly portable?: boolean;
}

export interface GrantContext {
  readonly now: number;
  /** For a link under another: the parent, and who the new link is for. */
  readonly under?: { readonly parent: Chain; readonly to: string };
}

const checkGrant = closedOptions<Grant>("the grant", {
  actions: "list",
  read: "list",
  reversible: "list",
  resources: "list",
  rules: "list",
  entries: "any",
  anyResource: "any",
  depth: "any",
  expiresAt: "any",
  notBefore: "any",
  audiences: "list",
  maxCost: "any",
  maxUses: "any",
  budget: "any",
  decay: "any",
  quorum: "any",
  decayApprovers: "any",
  intent: "any",
  name: "any",
  caveats: "list",
  portable: "any",
});

const checkQuorum = closedOptions<NonNullable<Grant["quorum"]>>("the grant's quorum", {
  actions: "list",
  approvers: "list",
  threshold: "any",
});

const checkPanel = closedOptions<NonNullable<Grant["decayApprovers"]>>("the grant's decay approvers", {
  approvers: "list",
  threshold: "any",
});

const checkContext = closedOptions<GrantContext>("the grant's context", { now: "any", under: "any" });

const checkUnder = closedOptions<NonNullable<GrantContext["under"]>>("the grant's context", {
  parent: "any",
  to: "any",
});

const wrong = (message: string, hint?: string, topic?: RefusalTopic): Refusal =>
  new Refusal("usage", message, { hint, topic });

function stated<T extends Caveat["type"]>(type: T, value: Extract<Caveat, { type: T }>["value"] | undefined): Caveat[] {
  return value === undefined ? [] : [{ type, value } as Caveat];
}

const some = <T>(items: readonly T[] | undefined): T[] | undefined => (items?.length ? [...new Set(items)] : undefined);

function ruleIn(rule: Rule): Condition | ArgRule {
  return rule.rule === "written"
    ? parseCondition(rule.text)
    : (readCaveat({ type: "arg", value: rule }).value as ArgRule);
}

function actionsOf({ actions = [], read = [], reversible = [], entries }: Grant): string[] | undefined {
  const all = [actions, read, reversible].flatMap((list) => some(list) ?? []);
  const twice = all.find((action, index) => all.indexOf(action) !== index);
  if (twice !== undefined)
    throw wrong(
      `action ${quote(twice)} is given two classes`,
      "name it under only one of actions, read and reversible",
      "two_classes",
    );
  if (entries) all.push(...offeredActions(entries).filter((action) => !all.includes(action)));
  const denied = entries?.deny?.flatMap((entry) => entry.actions) ?? [];
  const wild = [...all, ...denied].find((action) => action.includes("*"));
  if (wild !== undefined)
    throw wrong(`actions are exact names, and ${quote(wild)} looks like a wildcard`, "list each action");
  all.forEach(checkAction);
  return entries ? all : some(all);
}

function boundsOf({ resources, rules = [], entries, anyResource, caveats = [], portable }: Grant): Caveat[] {
  const patterns = some(resources) ?? [];
  const inner = patterns.find((pattern) => pattern.slice(0, -1).includes("*"));
  if (inner !== undefined)
    throw wrong(`resource ${quote(inner)} has a * that is not at its end, where it would match only itself`);
  if (anyResource && patterns.length > 0)
    throw wrong("a token cannot both allow any resource and list resources", undefined, "bounds_contradict");
  const asRule = (given: Rule): Caveat => {
    const rule = ruleIn(given);
    if (portable && rule.rule === "equals" && !rule.actions && !("optional" in rule))
      return { type: "custom", value: { key: rule.name, value: rule.value } };
    return given.rule === "written"
      ? { type: rule.rule === "runs" ? "shell_where" : "where", value: signedSpelling(given.text) }
      : { type: "arg", value: given };
  };
  return [
    ...(patterns.length > 1 ? stated("resource_in", patterns) : stated("resource", patterns[0])),
    ...(entries ? [entriesCaveat(entries)] : []),
    ...rules.map(asRule),
    ...caveats,
    ...stated("any_resource", anyResource && !portable ? true : undefined),
  ];
}

function lifetimeOf({ expiresAt, notBefore }: Grant, { now, under }: GrantContext): Caveat[] {
  if ([expiresAt, notBefore].some((time) => Number.isNaN(new Date(time ?? now).getTime()))) {
    throw wrong("a token's start and end must be times in milliseconds, such as Date.now()");
  }
  const inherited = under && rightsOf(under.parent);
  const start = Math.max(now, notBefore ?? now, inherited?.notBefore ?? now);
  const parentEnd = inherited?.expiresAt ?? Number.POSITIVE_INFINITY;
  if (parentEnd < now)
    throw new Refusal(
      "expired",
      `the parent token expired at ${formatTime(parentEnd)}, and ${clockReading(now, "this machine's")}`,
      {
        hint: "ask its issuer for a new token",
      },
    );
  const end = expiresAt ?? Math.min(start + MILLISECONDS.h, parentEnd);
  if (!(end >= start))
    throw wrong(
      `the token would expire at ${formatTime(end)}, before it could be used; ${clockReading(now, "this machine's")}`,
    );
  return [
    ...stated("expires_at", formatTime(end)),
    ...stated("not_before", notBefore === undefined ? undefined : formatTime(notBefore)),
  ];
}

function depthOf({ depth, portable }: Grant, { under }: GrantContext): number | undefined {
  if (depth !== undefined || portable) return depth;
  return under && toDid(under.to) === under.parent.leaf.delegate ? (rightsOf(under.parent).depth ?? 0) : 0;
}

function decayOf(
  { read = [], reversible = [], decay, portable }: Grant,
  actions: readonly string[],
  parent?: Chain,
): Caveat[] {
  const inherited = parent && valuesOfType(caveatsOf(parent.links), "scope_decay").at(-1);
  if (decay === false && inherited)
    throw new Refusal("would_widen", "the parent carries scope decay, which a child cannot remove");
  if (decay === false || (portable && !decay)) return [];
  const held = (action: string): ActionClass => (parent ? strictest(classesOf(parent, action)) : "write");
  const asked = (action: string): ActionClass =>
    read.includes(action) ? "read" : reversible.includes(action) ? "reversible" : held(action);
  if (parent && !decay && (!inherited || actions.every((action) => asked(action) === held(action)))) return [];
  const classes = Object.fromEntries(
    actions.map((action) => [action, asked(action)] as const).filter(([, name]) => name !== "write"),
  );
  return stated("scope_decay", { classes, hops: decay ?? inherited?.hops ?? DEFAULT_DECAY });
}

function quorumOf({ quorum }: Grant, allowed: readonly string[]): Caveat[] {
  if (!quorum) return [];
  checkQuorum(quorum);
  const { actions, threshold = 1 } = quorum;
  const approvers = [...new Set(quorum.approvers.map(toDid))];
  if (actions.length === 0) throw wrong("the quorum names no action");
  const stray = actions.find((action) => !allowed.includes(action));
  if (stray !== undefined)
    throw wrong(`approval is required for ${quote(stray)}, which is not one of the token's actions`);
  if (threshold < 1 || threshold > approvers.length) {
    throw wrong(`the threshold must be from 1 to the number of distinct approvers, which is ${approvers.length}`);
  }
  return stated("approval", { actions: [...actions], approvers, threshold });
}

function decayPanelOf({ decayApprovers: panel, decay }: Grant, parent: Chain | undefined): Caveat[] {
  if (!panel) return [];
  checkPanel(panel);
  if (parent) throw new Refusal("would_widen", "only the root's link can say who answers for scope decay");
  if (decay === false) throw wrong("the grant has no scope decay for its approvers to answer");
  return stated("decay_approvers", {
    approvers: [...new Set(panel.approvers.map(toDid))],
    threshold: panel.threshold ?? 1,
  });
}

export function grantCaveats(grant: Grant, context: GrantContext): Caveat[] {
  checkGrant(grant);
  checkContext(context);
  if (context.under) checkUnder(context.under);
  const rules = (grant.rules ?? []).map(ruleIn);
  rules.forEach(checkWritten);
  if (grant.entries) readCaveat({ type: "entries", value: grant.entries });
  checkSources(grant);
  const parent = context.under?.parent;
  const inherited = caveatsOf(parent?.links ?? []);
  const named = actionsOf(grant);
  const actions = named ?? (parent && rightsOf(parent).actions?.map(({ name }) => name));
  if (!actions) throw wrong("a token must name its actions", "give actions, read or reversible", "no_actions");
  const stray = rules.flatMap((rule) => rule.actions ?? []).find((action) => !actions.includes(action));
  if (stray !== undefined) throw wrong(`a rule is aimed at ${quote(stray)}, which is not one of the token's actions`);

  const bounds = boundsOf(grant);
  if (
    !grant.anyResource &&
    ![...inherited, ...bounds].some(({ type }) => BOUNDS.includes(type) || type === "any_resource")
  ) {
    throw wrong(
      "a token must state its resource bounds",
      "give resources or rules, or choose anyResource",
      "no_bounds",
    );
  }
  const caveats = [
    ...stated("intent", grant.intent),
    ...stated("name", grant.name),
    ...stated("action_scope", named),
    ...bounds,
    ...lifetimeOf(grant, context),
    ...stated("max_depth", depthOf(grant, context)),
    ...stated("audience", some(grant.audiences)),
    ...stated("max_cost", grant.maxCost),
    ...stated("max_uses", grant.maxUses),
    ...stated("budget", grant.budget),
    ...quorumOf(grant, actions),
    ...decayOf(grant, actions, parent),
    ...decayPanelOf(grant, parent),
  ].map(readCaveat);

  checkMeant(caveats, actions);

  const ours = grant.portable ? [...inherited, ...caveats].find((caveat) => !isPortable(caveat)) : undefined;
  if (ours)
    throw wrong(
      `a portable token cannot say "${describeCaveat(ours)}": other implementations do not know the ${ours.type} caveat`,
    );
  return caveats;
}
