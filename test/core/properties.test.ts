import fc from "fast-check";
import { expect, it } from "vitest";
import { attempt, Refusal } from "../../src/core/base/refusal.js";
import { formatTime } from "../../src/core/base/time.js";
import { jsonEqual } from "../../src/core/json/write.js";
import { authenticate } from "../../src/core/verify/authenticate.js";
import { decide } from "../../src/core/verify/decide.js";
import {
  edited,
  holderAt,
  link,
  NOW,
  outcome,
  pathsIn,
  proofOf,
  root,
  seeded,
  tokenOf,
  valueAt,
  verify,
} from "../support/core.js";

// The worlds are small, so that a caveat and a call often meet.
const [ACTIONS, CLASSES] = [
  ["status", "restart", "deploy"],
  ["read", "reversible", "write"],
];
const PATHS = ["/a", "/a/b", "/a/../c", "/c"];
const pick = (items: readonly unknown[]) => fc.constantFrom(...items);
const some = (items: unknown[]) => fc.subarray(items, { minLength: 1 });
const small = fc.nat(3);
const time = fc.integer({ min: -1, max: 1 }).map((by) => formatTime(NOW + by));
const pattern = pick([...PATHS, "*", "/a*", "/a/*"]);
const aim = fc.option(some(ACTIONS), { nil: undefined, freq: 2 });
const rule = (rule: string, fields: object) => fc.record({ rule: pick([rule]), actions: aim, ...fields });

const written = pick([
  ...["resource!=/a", "resource not in /a,/c", "optional note=x", "resource matches /a/**", "resource matches **/c"],
  ...["order.price<=1", "optional order.price>=1", "command runs ls *", "command runs ls **, rm *", "cost<=2"],
]);
const entryList = fc.array(fc.record({ actions: some(ACTIONS), where: fc.array(written, { maxLength: 1 }) }), {
  maxLength: 2,
});

const VALUES = {
  where: written,
  entries: fc.record({
    allow: entryList.map((list) => [...list, { actions: ["status", "deploy"] }]),
    ask: entryList,
    deny: entryList,
  }),
  action_scope: some(ACTIONS),
  expires_at: time,
  not_before: time,
  max_cost: small,
  max_uses: small,
  budget: small,
  max_depth: small,
  resource: pattern,
  resource_in: fc.array(pattern, { maxLength: 3 }),
  any_resource: pick([true]),
  audience: some(["ci", "prod"]),
  context: fc.record({ key: pick(["resource"]), value: pick(PATHS) }),
  custom: fc.record({ key: pick(["cost"]), value: small }),
  scope_decay: fc.record({
    classes: fc.dictionary(pick(ACTIONS), pick(CLASSES)),
    hops: fc.array(some(CLASSES), { maxLength: 4 }),
  }),
  arg: fc.oneof(
    rule("one_of", { name: pick(["resource"]), values: some(PATHS) }),
    rule("under", { name: pick(["resource"]), folders: some(["/a", "/c"]) }),
    rule("range", { name: pick(["cost"]), max: small }),
    rule("only", { names: some(["cost", "resource"]) }),
  ),
};

const caveatOf = (types: string[]) =>
  fc.oneof(...types.map((type) => fc.record({ type: pick([type]), value: VALUES[type] })));
const call = fc.record({
  action: pick(ACTIONS),
  args: fc.record(
    {
      resource: pick(PATHS),
      cost: small,
      note: pick(["x", "y"]),
      order: fc.array(fc.record({ price: small }), { maxLength: 2 }),
      command: pick(["ls a", "ls -l", "ls; rm a", "ls $a"]),
    },
    { requiredKeys: ["resource", "cost", "command"] },
  ),
  audience: pick(["ci", undefined]),
});

function allows(token, call, uses: number) {
  const proof = attempt(() => authenticate(proofOf(token, call), [root.did]));
  if (proof instanceof Refusal) return false;
  const usage = new Map([[proof.chain.links[0].id, { uses, spent: String(uses) }]]);
  const policy = { roots: [root.did], audience: call.audience };
  return decide(proof, {}, policy, { spending: { nonceSpent: false, usage } }, NOW).ok;
}

it.each([
  ["any caveats", Object.keys(VALUES)],
  ["grant files' rules", ["where", "entries"]],
  ["decay and depth", ["scope_decay", "max_depth"]],
])("with %s, no child allows a call that its parent refuses", (_, types) => {
  const step = fc.record({ to: small, limits: fc.array(caveatOf(types), { maxLength: 2 }) });
  const seen = { bothAllow: 0, narrowed: 0, bothRefuse: 0 };
  const property = fc.property(fc.array(step, { minLength: 2, maxLength: 4 }), call, small, (steps, call, uses) => {
    let [holder, token, parentAllows] = [root, undefined, true];
    for (const { to, limits } of steps) {
      token = link(holder, holderAt(to), limits, token);
      holder = holderAt(to);
      const childAllows = allows(token, call, uses);
      if (childAllows && !parentAllows) return false;
      if (token.parent_proof) seen[childAllows ? "bothAllow" : parentAllows ? "narrowed" : "bothRefuse"]++;
      parentAllows = childAllows;
    }
    return true;
  });
  fc.assert(property, seeded(600));
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
});

const limits = { action_scope: ["deploy"], max_cost: 5, resource: "/a*", expires_at: formatTime(NOW) };
const proof = proofOf(tokenOf(limits, { max_depth: 0 }), { args: { resource: "/a", cost: 1, x: [null] } });
const paths = pathsIn(proof);

it("accepts no proof with any one value changed or removed", () => {
  expect(outcome(proof)).toBe("ok");
  for (const path of paths.slice(1)) {
    const old = valueAt(proof, path);
    const near = typeof old === "string" ? old.slice(0, -1) + (old.endsWith("0") ? "1" : "0") : Number(old) ^ 1;
    for (const value of [near, undefined]) expect(outcome(edited(proof, path, value)), `${path}`).not.toBe("ok");
  }
});

it("accepts no change to signed content or outer fields, alone or made to both twins", () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    pick(paths).map((path) => valueAt(proof, path)),
  );
  const property = fc.property(pick(paths.slice(1)), value, fc.boolean(), (path, value, twice) => {
    fc.pre(!jsonEqual(valueAt(proof, path), value));
    const at = path.indexOf("payload");
    const twin = paths.find((other) => `${other}` === `${path.toSpliced(at - 1, 2)}`);
    const once = edited(proof, path, value);
    return !verify(twice && at > 0 && twin ? edited(once, twin, value) : once).ok;
  });
  fc.assert(property, seeded(1000));
});

it("gives the same result after any reordering of keys and any layout", () => {
  const property = fc.property(fc.infiniteStream(fc.integer()), fc.nat(4), (order, indent) => {
    const shuffle = (_: string, value: unknown) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(() => order.next().value)) : value;
    expect(verify(JSON.stringify(proof, shuffle, indent))).toEqual(verify(proof));
  });
  fc.assert(property, seeded(50));
});
