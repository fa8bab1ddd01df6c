/** A kernel as people write it, in JSON or YAML, and the policy that it comes to. Layout and comments do not count. */

import * as v from "valibot";
import { quote, Refusal, within } from "../core/base/refusal.js";
import { parseDuration } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import { classesShape, tableShape } from "../core/caveats/decay.js";
import { concerns } from "../core/caveats/rules/deny.js";
import type { Condition } from "../core/caveats/rules/index.js";
import { parseCondition, signedSpelling } from "../core/caveats/rules/parse.js";
import { checkEntryRule, checkTogether, EXACT_ACTION } from "../core/caveats/written/entries.js";
import { checkAction } from "../core/caveats/written/traps.js";
import { toDid } from "../core/crypto/identity.js";
import { anyObject, DID_PATTERN, shaped, text, whole } from "../core/json/shape.js";
import { type Kernel, readKernel, thresholdShape } from "../core/kernel/policy.js";
import { nameOf } from "../system/files.js";
import { checkedSettings, parseSettingsText } from "../system/settings-text.js";

const oneOrMore = (item: v.GenericSchema<string>, what: string): v.GenericSchema<string | string[]> =>
  v.custom(
    (value) => [value].flat().length > 0 && [value].flat().every((one) => v.is(item, one)),
    `must be ${what}, or a list of them`,
  );

const actions = oneOrMore(text(EXACT_ACTION, "a name"), "an action's exact name, with no * or comma");
const mediator = v.union([text(DID_PATTERN, "a DID"), text(/^[0-9a-f]{64}$/i, "a key")]);

const fileShape = v.strictObject({
  version: v.optional(v.literal(1)),
  deny: v.optional(
    v.array(
      v.strictObject({
        actions: v.optional(actions),
        where: v.optional(oneOrMore(v.string(), "a rule")),
        reason: v.optional(v.string()),
      }),
    ),
  ),
  classes: v.optional(classesShape),
  decay: v.optional(tableShape),
  max_lifetime: v.optional(v.string("must be a duration such as 8h")),
  max_depth: v.optional(whole),
  require_fields: v.optional(v.boolean()),
  mediation: v.optional(
    v.strictObject({
      mediators: oneOrMore(mediator, "a did:agent: identifier or a hex public key"),
      actions,
      threshold: v.optional(thresholdShape),
    }),
  ),
});

const listed = (items: string | string[]): string[] => [items].flat();

function denyRuleIn(text: string): Condition {
  const rule = parseCondition(signedSpelling(text));
  if (rule.rule !== "vouched") return rule;
  throw usage("a kernel cannot use vouched by, since an agent could leave the belief out", "put the rule in the token");
}

function lifetimeIn(given: string): number {
  const lifetime = parseDuration(given.trim());
  if (lifetime !== undefined) return lifetime;
  throw usage(`max_lifetime: expected a duration such as 30m, 1.5h or 2d (100 years at most), not ${quote(given)}`);
}

/** The file that a kernel was read from, and the text of each entry's rules. Only the text shows what was in quotes. */
const written = new WeakMap<Kernel, { readonly name: string; readonly texts: readonly string[][] }>();

/** Throws for a kernel with a limit that would never apply. A gate does not ask, so a frozen kernel stays in force. */
export function checkKernelMeant(kernel: Kernel): void {
  const { name = "the kernel", texts = [] } = written.get(kernel) ?? {};
  within(name, () => [...Object.keys(kernel.classes ?? {}), ...(kernel.mediation?.actions ?? [])].forEach(checkAction));
  for (const [index, { actions = [], where = [] }] of (kernel.deny ?? []).entries()) {
    within(`${name}, deny entry ${index + 1}`, () => {
      actions.forEach(checkAction);
      for (const [at, rule] of where.entries()) {
        const text = texts[index]?.[at] ?? "";
        checkEntryRule(rule, text, true);
        if (actions.length > 0 && rule.actions && !actions.some((action) => concerns(rule.actions, action)))
          throw usage(`${quote(text)} is aimed at none of its entry's actions`);
        rule.actions?.forEach(checkAction);
      }
      checkTogether(where, true);
    });
  }
}

export async function parseKernelFile(path: string, source: string): Promise<Kernel> {
  const parsed = await parseSettingsText(path, source);
  const compile = (): Kernel => {
    if (Object.keys(shaped(anyObject, parsed, "kernel")).length === 0) throw new Refusal("malformed", "it is empty");
    const { deny, max_lifetime: lifetime, mediation, ...rest } = shaped(fileShape, parsed, "kernel");
    const kernel = readKernel({
      ...rest,
      version: 1,
      deny: deny?.map(({ actions: names, where, reason }) => ({
        actions: names && listed(names),
        where: where === undefined ? undefined : listed(where).map(denyRuleIn),
        reason,
      })),
      max_lifetime: lifetime === undefined ? undefined : lifetimeIn(lifetime),
      mediation: mediation && {
        mediators: listed(mediation.mediators).map(toDid),
        actions: listed(mediation.actions),
        // Writing the default out does not change the policy, so it does not change the hash.
        threshold: mediation.threshold === 1 ? undefined : mediation.threshold,
      },
    });
    written.set(kernel, { name: nameOf(path), texts: deny?.map(({ where = [] }) => listed(where)) ?? [] });
    return kernel;
  };
  return checkedSettings(source, () => within(nameOf(path), compile, "unreadable"));
}
