/** A kernel as people write it, in JSON or YAML, and the policy that it comes to. Layout and comments do not count. */
import * as v from "valibot";
import { DURATION } from "../cli/flags/values.js";
import { Refusal, within } from "../core/base/refusal.js";
import { classesShape, tableShape } from "../core/caveats/decay.js";
import { WHERE } from "../core/caveats/rules/parse.js";
import { toDid } from "../core/crypto/identity.js";
import { anyObject, DID_PATTERN, shaped, text, whole } from "../core/json/shape.js";
import { type Kernel, readKernel } from "../core/kernel/policy.js";
import { nameOf, parseSettingsText } from "../system/files.js";

const oneOrMore = (item: v.GenericSchema<string>, what: string): v.GenericSchema<string | string[]> =>
  v.custom(
    (value) => [value].flat().length > 0 && [value].flat().every((one) => v.is(item, one)),
    `must be ${what}, or a list of them`,
  );

const actions = oneOrMore(text(/^[^*,]+$/, "a name"), "an action's exact name, with no * or comma");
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
    v.strictObject({ mediators: oneOrMore(mediator, "a did:agent: identifier or a hex public key"), actions }),
  ),
});

const listed = (items: string | string[]): string[] => [items].flat();

export async function parseKernelFile(path: string, source: string): Promise<Kernel> {
  const parsed = await parseSettingsText(path, source);
  const compile = (): Kernel => {
    if (Object.keys(shaped(anyObject, parsed, "kernel")).length === 0) throw new Refusal("malformed", "it is empty");
    const { deny, max_lifetime: lifetime, mediation, ...rest } = shaped(fileShape, parsed, "kernel");
    return readKernel({
      ...rest,
      version: 1,
      deny: deny?.map(({ actions: names, where, reason }) => ({
        actions: names && listed(names),
        where: where === undefined ? undefined : listed(where).map((rule) => WHERE.parse(rule)),
        reason,
      })),
      max_lifetime: lifetime === undefined ? undefined : within("max_lifetime", () => DURATION.parse(lifetime)),
      mediation: mediation && { mediators: listed(mediation.mediators).map(toDid), actions: listed(mediation.actions) },
    });
  };
  return within(nameOf(path), compile, "unreadable");
}

export const STARTER_YAML = `# A gate's own policy. It can only tighten what tokens allow, and takes effect once a root freezes it.
version: 1

# Calls that are always refused, whatever the token or approval. Every part of one entry must match.
deny: []
#  - actions: [drop_db]
#  - actions: [deploy]
#    where: env=prod
#    reason: production goes through the release pipeline
#  - where: path under /etc

# read, reversible or write. An action has the strictest class that this or any link gives it.
classes: {}
#  status: read

# The classes allowed at hops 1, 2 and 3, where the root link has no table. Anything else needs the root's approval.
decay:
  - [read, reversible, write]
  - [read, reversible]
  - [read]

max_lifetime: 24h
max_depth: 8

# Whether the root link must state its actions, resource bounds, depth and expiry. Portable tokens state no depth.
require_fields: true

# Actions that need an assessment from one of these mediators.
# mediation:
#   mediators: [did:agent:...]
#   actions: [send_email]
`;
