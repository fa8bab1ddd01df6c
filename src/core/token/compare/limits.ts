/** The limits that are not rules on arguments: time, depth, audience, spending, scope decay and who approves. */

import { formatDuration, formatTime } from "../../base/time.js";
import { describePanel, isAsHard, type Panel } from "../../caveats/approval.js";
import { appliesTo } from "../../caveats/arg.js";
import { checkDecay, type DecayTable, describeTable, strictest } from "../../caveats/decay.js";
import { ACTION_CLASSES, hasExtra } from "../../caveats/definition.js";
import { type Caveat, definitionOf, describeCaveat, valuesOfType } from "../../caveats/index.js";
import { compare } from "../../json/decimal.js";
import type { JsonObject } from "../../json/value.js";
import { jsonEqual } from "../../json/write.js";
import { type Chain, caveatsOf } from "../chain.js";
import { decayPanelOf, panelUnder } from "../quorums.js";
import { classesOf, rightsOf } from "../rights.js";
import type { Gain } from "./gain.js";

const only = (isGained: boolean, gain: Gain): Gain[] => (isGained ? [gain] : []);

/** Two grants are signed at one moment, and then their lives are told as lengths. */
export function reachGains(old: Chain, next: Chain, now: number): Gain[] {
  const [before, after] = [rightsOf(old), rightsOf(next)];
  const { issuedAt } = next.leaf;
  const life = (end: number | undefined): string =>
    end === undefined
      ? "no expiry"
      : issuedAt === old.leaf.issuedAt && end > issuedAt && !before.notBefore && !after.notBefore
        ? `ttl ${formatDuration(end - issuedAt)}`
        : `expires ${formatTime(end)}`;
  const start = (time: number | undefined): string | undefined => (time ? `not_before ${formatTime(time)}` : undefined);
  const depth = (hops: number | undefined): string => (hops === undefined ? "any depth" : `depth ${hops}`);
  const audience = (names: readonly string[] | undefined): string | undefined =>
    names && `audience ${names.join(", ")}`;
  return [
    only(next.root !== old.root, { now: `root ${next.root}`, was: `root ${old.root}` }),
    only((after.expiresAt ?? Infinity) > (before.expiresAt ?? Infinity), {
      now: life(after.expiresAt),
      was: life(before.expiresAt),
    }),
    only(Math.max(now, after.notBefore ?? now) < (before.notBefore ?? now), {
      now: start(after.notBefore),
      was: start(before.notBefore),
    }),
    only((after.depth ?? Infinity) > (before.depth ?? Infinity), { now: depth(after.depth), was: depth(before.depth) }),
    only(next.leaf.hop < old.leaf.hop, { now: `hop ${next.leaf.hop}`, was: `hop ${old.leaf.hop}` }),
    only(!!before.audiences && (!after.audiences || hasExtra(after.audiences, before.audiences)), {
      now: audience(after.audiences),
      was: audience(before.audiences),
    }),
  ].flat();
}

const isResource = ({ type }: Caveat): boolean => type === "resource" || type === "resource_in";

/** Whether `caveat` could stand in for `old`, and then whether it does. Undefined if it is about something else. */
function keeps(caveat: Caveat, old: Caveat, actions: readonly string[]): boolean | undefined {
  if (isResource(old)) return isResource(caveat) ? !definitionOf(caveat).widens(caveat.value, old) : undefined;
  if (old.type === "max_cost" && caveat.type === "budget") return compare(caveat.value, old.value) <= 0 || undefined;
  if (old.type === "max_cost" || old.type === "max_uses" || old.type === "budget")
    return caveat.type === old.type ? compare(caveat.value, old.value) <= 0 : undefined;
  if (old.type === "context" || old.type === "custom") {
    const isAlike = (caveat.type === "context" || caveat.type === "custom") && caveat.value.key === old.value.key;
    return isAlike ? jsonEqual(caveat.value.value, old.value.value) : undefined;
  }
  if (old.type !== "arg" || old.value.rule !== "only" || caveat.type !== "arg" || caveat.value.rule !== "only")
    return undefined;
  return actions.every((action) => appliesTo(caveat.value, action)) && !hasExtra(caveat.value.names, old.value.names);
}

const BOUNDS: readonly string[] = ["resource", "resource_in", "max_cost", "max_uses", "budget", "context", "custom"];

/** Arguments that may show the loss of a bound. */
function probesOf(old: Caveat, caveat: Caveat | undefined): JsonObject[] {
  if (isResource(old))
    return [caveat?.value ?? "x"].flat().map((pattern) => ({ resource: String(pattern).replace(/\*$/, "x") }));
  if (old.type === "max_cost" || old.type === "budget")
    return [{ cost: Number(caveat?.value ?? Number(old.value) + 1) }];
  const names = caveat?.type === "arg" && caveat.value.rule === "only" ? caveat.value.names : ["x"];
  return [{}, ...names.map((name) => ({ [name]: "x" }))];
}

/** `actions` are those that the new token offers. */
export function boundGains(old: Chain, next: Chain, actions: readonly string[]): (Gain & { probes: JsonObject[] })[] {
  const caveats = caveatsOf(next.links);
  return caveatsOf(old.links).flatMap((held) => {
    const isOnly = held.type === "arg" && held.value.rule === "only";
    if (!isOnly && !BOUNDS.includes(held.type)) return [];
    const groups = isOnly
      ? actions.filter((action) => appliesTo(held.value, action)).map((action) => [action])
      : [actions];
    const lost = groups.find((group) => !caveats.some((caveat) => keeps(caveat, held, group)));
    if (!lost) return [];
    const alike = caveats.findLast((caveat) => keeps(caveat, held, lost) === false);
    return { was: describeCaveat(held), now: alike && describeCaveat(alike), probes: probesOf(held, alike) };
  });
}

function quorumsOn(chain: Chain, action: string): Panel[] {
  return chain.links.flatMap((link) =>
    valuesOfType(link.caveats, "approval")
      .filter(({ actions }) => actions.includes(action))
      .map((quorum) => panelUnder(chain, link, quorum) as Panel),
  );
}

export function quorumGains(old: Chain, next: Chain, action: string): Gain[] {
  const panels = quorumsOn(next, action);
  const words = (panel: Panel | undefined): string | undefined => panel && `${action} needs ${describePanel(panel)}`;
  return quorumsOn(old, action)
    .filter((held) => !panels.some((panel) => isAsHard(panel, held)))
    .map((held) => ({ was: words(held), now: words(panels.at(-1)) }));
}

const tablesOf = ({ links }: Chain): DecayTable[] =>
  valuesOfType(caveatsOf(links), "scope_decay").map(({ hops }) => hops);

/** A kernel has a table of its own, so a milder class counts even where the token's table makes nothing of it. */
export function decayGains(old: Chain, next: Chain, action: string): Gain[] {
  const classIn = (chain: Chain): (typeof ACTION_CLASSES)[number] => strictest(classesOf(chain, action));
  const isStopped = (chain: Chain, further: number): boolean =>
    tablesOf(chain).some((table) =>
      checkDecay(table, { action, classes: classesOf(chain, action), hops: chain.leaf.hop + further }),
    );
  if (ACTION_CLASSES.indexOf(classIn(next)) < ACTION_CLASSES.indexOf(classIn(old)))
    return [{ now: `class ${classIn(next)} for ${action}`, was: `class ${classIn(old)} for ${action}` }];
  const longest = Math.max(0, ...[old, next].flatMap(tablesOf).map(({ length }) => length));
  const steps = Array.from({ length: Math.min(rightsOf(next).depth ?? Infinity, longest + 1) + 1 }, (_, at) => at);
  const words = (chain: Chain): string =>
    tablesOf(chain)
      .map((table) => `decay ${describeTable(table)}`)
      .at(-1) ?? "no_decay";
  const from = ({ leaf }: Chain): string => (old.leaf.hop === next.leaf.hop ? "" : ` from hop ${leaf.hop}`);
  return only(
    steps.some((further) => isStopped(old, further) && !isStopped(next, further)),
    { now: words(next) + from(next), was: words(old) + from(old) },
  );
}

export function decayPanelGains(old: Chain, next: Chain): Gain[] {
  const [before, after] = [old, next].map(decayPanelOf);
  const words = (panel: Panel | undefined): string | undefined => panel && `decay_approvers ${describePanel(panel)}`;
  return only(!!after && !isAsHard(after, before), { now: words(after), was: words(before) });
}
