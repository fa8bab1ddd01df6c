/** The calls that a new token may allow and an old one does not, going by the rules on their arguments. */

import { isAsHard, type Panel } from "../../caveats/approval.js";
import { appliesTo } from "../../caveats/arg.js";
import { Arguments } from "../../caveats/arguments.js";
import { conditionsOf, describeEntry, type GrantEntry, panelOf } from "../../caveats/entries.js";
import { type Caveat, describeCaveat, entriesOf, whereRuleOf } from "../../caveats/index.js";
import { concerns, ruleDenies } from "../../caveats/rules/deny.js";
import { type Condition, describeRule, itemsOf } from "../../caveats/rules/index.js";
import { isScalar, type Json, type JsonObject } from "../../json/value.js";
import { type Chain, caveatsOf } from "../chain.js";
import { panelUnder } from "../quorums.js";
import type { Comparing, Gain, SampleCall } from "./gain.js";
import { keepsTo, type Limit, stillDenies } from "./rules.js";
import { samplesFor } from "./samples.js";

/** One way for a call to pass a list of entries. */
interface Way {
  readonly list: "allow" | "ask";
  readonly entry: GrantEntry;
  readonly rules: readonly Limit[];
  readonly panel: Panel | undefined;
}

/** What a chain asks of one action's arguments: all of `always`, and one way from each of `lists`. */
interface Demands {
  readonly always: readonly { readonly rule: Limit; readonly caveat: Caveat }[];
  readonly lists: readonly (readonly Way[])[];
}

function ruleOf(caveat: Caveat): Limit | undefined {
  if (caveat.type === "arg") return caveat.value.rule === "only" ? undefined : { ...caveat.value, isLiteral: true };
  return whereRuleOf(caveat);
}

/** A `context` or `custom` caveat says at least as much as this. */
function pinOf({ type, value }: Caveat): Limit[] {
  if ((type !== "context" && type !== "custom") || !isScalar(value.value)) return [];
  return [{ rule: "equals", name: value.key, value: value.value, isLiteral: true }];
}

function demandsOf(chain: Chain, action: string): Demands {
  const always = caveatsOf(chain.links).flatMap((caveat) => {
    const rule = ruleOf(caveat);
    return rule && appliesTo(rule, action) ? { rule, caveat } : [];
  });
  const lists = chain.links.flatMap((link) =>
    link.caveats.flatMap((caveat) => {
      const entries = entriesOf(caveat);
      const ways = (list: Way["list"]): Way[] =>
        (entries?.[list] ?? [])
          .filter(({ actions }) => actions.includes(action))
          .map((entry) => ({
            list,
            entry,
            rules: conditionsOf(entry),
            panel: panelUnder(chain, link, panelOf(entry)),
          }));
      return entries ? [[...ways("allow"), ...ways("ask")]] : [];
    }),
  );
  return { always, lists };
}

const deniesOf = ({ links }: Chain): GrantEntry[] =>
  caveatsOf(links).flatMap((caveat) => entriesOf(caveat)?.deny ?? []);

/** A guard holds other calls to the `deny` entries of these: a shell line's files, and a tool's other name. */
const IMPLIED = ["read", "write", "shell", "tool", "fetch"];

export class CallComparison {
  /** What every call under the new token must carry, besides what its rules ask for. */
  private readonly base: JsonObject;

  constructor(
    private readonly old: Chain,
    private readonly next: Chain,
    private readonly comparing: Comparing,
  ) {
    const fields = caveatsOf(next.links).flatMap(({ type, value }): [string, Json][] => {
      if (type === "context" || type === "custom") return [[value.key, value.value]];
      if (type === "max_cost" || type === "budget") return [["cost", 0]];
      const pattern = type === "resource" ? value : type === "resource_in" ? value[0] : undefined;
      return pattern === undefined ? [] : [["resource", pattern.replace(/\*$/, "x")]];
    });
    this.base = Object.fromEntries(fields);
  }

  /** Calls of this action that the new token may allow, with `more` among their arguments. */
  suspects(action: string, others: readonly Condition[] = [], more: JsonObject = {}): SampleCall[] {
    const [ways = [undefined]] = demandsOf(this.next, action).lists.toReversed();
    return ways.slice(0, 8).flatMap((way) => this.samples(action, way?.rules ?? [], others, more));
  }

  /** For an action that the new token offers. `isNew` says that the old one did not. */
  gainsIn(action: string, isNew: boolean): Gain[] {
    const [before, after] = [demandsOf(this.old, action), demandsOf(this.next, action)];
    const known = [...after.always.map(({ rule }) => rule), ...caveatsOf(this.next.links).flatMap(pinOf)];
    const any: Way = { list: "allow", entry: { actions: [action] }, rules: [], panel: undefined };
    const lists = after.lists.length > 0 ? after.lists : [[any]];
    if (isNew) return (lists.at(-1) as Way[]).map((way) => this.gainOf(action, way, []));

    const isKept = (limit: Limit): boolean =>
      lists.some((ways) => ways.every(({ rules }) => this.meets([...rules, ...known], [limit])));
    const lost = before.always
      .filter(({ rule }) => !isKept(rule))
      .map(({ rule, caveat }): Gain => {
        const now = after.always.find((other) => other.rule.name === rule.name)?.caveat;
        return {
          was: describeCaveat(caveat),
          now: now && describeCaveat(now),
          suspects: this.suspects(action, [rule]),
        };
      });
    const beyond = before.lists.flatMap((limits) => {
      // A call must pass each of the new token's lists, so it is enough that one of them keeps to the old.
      const excesses = lists.map((ways) =>
        ways.flatMap((way, at) => this.excess(way, ways.slice(0, at), known, limits)),
      );
      const others = limits.flatMap(({ rules }) => rules);
      return excesses.some(({ length }) => length === 0)
        ? []
        : (excesses.at(-1) as Way[]).map((way) => this.gainOf(action, way, others));
    });
    return [...beyond, ...lost];
  }

  /** The old `deny` entries that the new token does not keep, where it offers one of `actions`. */
  lostDenies(actions: readonly string[] | undefined): Gain[] {
    const kept = deniesOf(this.next);
    const matters = (action: string): boolean =>
      !actions || actions.includes("tool") || concerns(actions, action) || concerns(IMPLIED, action);
    return deniesOf(this.old).flatMap((entry) => {
      const rules = conditionsOf(entry);
      const isKept = (action: string, own: readonly Condition[]): boolean =>
        kept.some(
          (other) =>
            concerns(other.actions, action) &&
            // A deny of all of `tool` is about the unnamed tools, and only a rule on the name reaches the others.
            (!concerns(["tool"], action) || own.length === 0 || other.where?.length === own.length) &&
            conditionsOf(other).every((rule) => own.some((old) => stillDenies(old, rule, this.comparing))),
        );
      const isSplit = (action: string): boolean =>
        rules.some((rule, at) => itemsOf(rule).every((item) => isKept(action, rules.with(at, item))));
      const lost = entry.actions.filter((action) => matters(action) && !isKept(action, rules) && !isSplit(action));
      const suspects = lost
        .flatMap((action) => this.suspects(action, rules))
        .filter(({ args }) => rules.every((rule) => ruleDenies(rule, new Arguments(args))));
      return lost.length > 0 ? { was: describeEntry("deny", { ...entry, actions: lost }), suspects } : [];
    });
  }

  private meets(rules: readonly Limit[], limits: readonly Limit[]): boolean {
    return limits.every((limit) => rules.some((rule) => keepsTo(rule, limit, this.comparing)));
  }

  /** The first `ask` entry that holds decides who answers, so each old one that could come first must be no harder. */
  private isCovered(way: Way, rules: readonly Limit[], earlier: readonly Way[], limits: readonly Way[]): boolean {
    const at = limits.findIndex((limit) => this.meets(rules, limit.rules));
    if (limits[at]?.list !== "ask") return at >= 0;
    const isSettled = (limit: Way): boolean =>
      limit.list === "allow" ||
      isAsHard(way.panel, limit.panel) ||
      earlier.some((own) => this.meets(limit.rules, own.rules));
    return way.list === "ask" && limits.slice(0, at + 1).every(isSettled);
  }

  /** The part of a way that no old one covers. Only a line's commands may each pass by an entry of their own. */
  private excess(way: Way, earlier: readonly Way[], known: readonly Limit[], limits: readonly Way[]): Way[] {
    const isCovered = (rules: readonly Limit[]): boolean => this.isCovered(way, [...rules, ...known], earlier, limits);
    if (isCovered(way.rules)) return [];
    for (const [at, rule] of way.rules.entries()) {
      const items = itemsOf(rule);
      const left = items.filter((item) => !isCovered(way.rules.with(at, item)));
      const isByCommand = rule.byCommand && way.rules.filter((other) => other.rule === "runs").length === 1;
      if (left.length === 0 && isByCommand) return [];
      if (left.length === 0 || left.length === items.length) continue;
      return left.map((item) => ({
        ...way,
        rules: way.rules.with(at, item),
        entry: { ...way.entry, where: way.entry.where?.with(at, describeRule(item)) },
      }));
    }
    return [way];
  }

  private samples(
    action: string,
    rules: readonly Limit[],
    others: readonly Condition[],
    more: JsonObject,
  ): SampleCall[] {
    const always = demandsOf(this.next, action).always.map(({ rule }) => rule);
    return samplesFor([...rules, ...always], others, { ...this.base, ...more }).map((args) => ({ action, args }));
  }

  private gainOf(action: string, { list, entry, rules }: Way, others: readonly Condition[]): Gain {
    return {
      now: describeEntry(list, { ...entry, actions: [action] }),
      suspects: this.samples(action, rules, others, {}),
    };
  }
}
