/** The flags that `delegate` and `attenuate` share: one for each caveat. */

import {
  type ArgRule,
  type Caveat,
  type DecayTable,
  type Grant,
  parseDecay,
  parseOnlyArgs,
  parsePinned,
  parseRule,
  type Rule,
  usage,
} from "../../core/index.js";
import { type GrantFile, readGrantFile } from "../../grants/index.js";
import { type KeyReference, usable } from "../../keys/index.js";
import { excludes } from "../framework/command.js";
import { type Given, many, one, toggle, type Value } from "../framework/flag.js";
import { warn } from "../io/output.js";
import { findIdentity } from "./keys.js";
import { AMOUNT, COUNT, DURATION, FILE, KEY, listOf, TIME, text } from "./values.js";

export const NAMES: Value<string[]> = listOf(text("name"));

export const WHERE: Value<Rule> = { name: "rule", parse: parseRule };
export const ONLY_ARGS: Value<ArgRule> = { name: "name,...", parse: parseOnlyArgs };

const DECAY: Value<DecayTable> = { name: "table", parse: parseDecay };

const pinned = (type: "context" | "custom", name: string): Value<Caveat> => ({
  name,
  parse: (given) => parsePinned(type, given),
});

export const PROJECT_FLAG = {
  project: one(
    { ...FILE, name: "folder" },
    "the folder that . stands for in the grant file (default: the one above its .trustchain, or else the current one)",
  ),
};

/** Only `init` knows the agent and its machine, so any other command says what it leaves out. */
export async function grantFileAt(path: string, { project }: Given<typeof PROJECT_FLAG>): Promise<GrantFile> {
  const file = await readGrantFile(path, { project });
  if (file.machine.length > 0)
    warn(`the grant's machine field is left out: only trustchain init adds a machine's ${file.machine.join(", ")}`);
  return { ...file, machine: [] };
}

export const GRANT_FLAGS = {
  action: many<string>(NAMES, "allow these actions; each counts as a write unless a parent says otherwise"),
  read: many<string>(NAMES, "allow these actions, which only read"),
  reversible: many<string>(NAMES, "allow these actions, which can be undone"),
  resource: many(text("pattern"), 'the "resource" argument must be this or, if it ends in *, start with it'),
  where: many(
    WHERE,
    "a rule: env=staging, 'amount<=100', 'region in eu,us', 'path under /srv/docs', 'url host *.example.com', 'name prefix tmp-', 'env!=prod', 'path matches **/*.md', 'command runs git diff *', 'to vouched by bank >= 0.8', 'optional order.total<=50'; for one action, 'deploy: env=staging'",
  ),
  onlyArgs: many(ONLY_ARGS, "refuse any argument but these; for one action, 'deploy: env,resource'"),
  anyResource: toggle("set no resource bounds, on purpose"),
  ttl: one(DURATION, "how long it lasts, such as 30m, 1.5h or 2d (default: 1h, or until the parent expires)"),
  expires: one(TIME, "when it ends, in place of --ttl"),
  notBefore: one(TIME, "when it starts"),
  depth: one(COUNT, "how many more times it may be passed on (default: 0)"),
  audience: many<string>(NAMES, "the verifiers that may accept it"),
  maxCost: one(AMOUNT, 'the most that one call\'s "cost" argument may be'),
  maxUses: one(COUNT, "calls allowed in all, its descendants' included; needs a gate"),
  budget: one(AMOUNT, "cost allowed in all, its descendants' included; needs a gate"),
  context: many(pinned("context", "name=text"), "an argument must be this text"),
  custom: many(pinned("custom", "name=json"), "an argument must be this JSON value"),
  requireApproval: many<string>(NAMES, "each call of these actions needs a quorum of --approvers"),
  approvers: many<KeyReference>(listOf(KEY), "who may approve; none counts who holds this token or one below it"),
  threshold: one(COUNT, "how many of them must approve (default: 1)"),
  intent: one(text("words"), "the purpose, signed into the link for people to read; nothing enforces it"),
  decay: one(DECAY, "the classes allowed at each hop (default: read+reversible+write,read+reversible,read)"),
  noDecay: toggle("leave scope decay out"),
  portable: toggle("use only the caveats that the specification's other implementations know"),
};

export async function quorumOf({
  requireApproval: actions,
  approvers,
  threshold,
}: Given<typeof GRANT_FLAGS>): Promise<Grant["quorum"]> {
  if (!actions && !approvers && threshold === undefined) return undefined;
  if (!actions || !approvers) throw usage("a quorum needs both --require-approval ACTION and --approvers KEY,KEY");
  return {
    actions,
    threshold,
    approvers: await Promise.all(approvers.map(async (key) => usable(await findIdentity(key)).did)),
  };
}

export function grantOf(flags: Given<typeof GRANT_FLAGS>, now: number): Grant {
  excludes(flags, "ttl", "expires");
  excludes(flags, "decay", "noDecay");
  const { read, reversible, anyResource, depth, notBefore, maxCost, maxUses, budget, portable } = flags;
  return {
    ...{ read, reversible, anyResource, depth, notBefore, maxCost, maxUses, budget, portable },
    intent: flags.intent,
    actions: flags.action,
    resources: flags.resource,
    rules: [...(flags.where ?? []), ...(flags.onlyArgs ?? [])],
    expiresAt: flags.ttl === undefined ? flags.expires : Math.max(now, notBefore ?? now) + flags.ttl,
    audiences: flags.audience,
    decay: flags.noDecay ? false : flags.decay,
    caveats: [...(flags.context ?? []), ...(flags.custom ?? [])],
  };
}
