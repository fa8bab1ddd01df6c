/** Kernels, assessments and intents only take away, and an approval lifts only what waits for a human. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTime } from "../../src/core/base/time.js";
import { DEFAULT_DECAY } from "../../src/core/caveats/decay.js";
import { coder, HOUR, NOW, proofOf, root, seeded, stranger, tokenOf } from "../support/core.js";
import { ann, answer, assessment, bob, enclosing, mediator, quorum, verdict } from "./oversight.js";

const ACTIONS = ["status", "deploy"];
const pick = (...items) => fc.constantFrom(...items);
const some = (items) => fc.subarray(items, { minLength: 1 });
/** Each field is there one time in three, so that many calls are allowed. */
const sparse = (fields) =>
  fc
    .tuple(...Object.entries(fields).map(([name, value]) => fc.tuple(fc.nat(2), fc.constant(name), value)))
    .map((drawn) => Object.fromEntries(drawn.filter(([roll]) => roll === 1).map(([, ...entry]) => entry)));

const classes = sparse(Object.fromEntries(ACTIONS.map((action) => [action, pick("read", "reversible", "write")])));
const table = pick([], [["read"]], DEFAULT_DECAY, Array(3).fill(DEFAULT_DECAY[0]));
const limits = sparse({
  action_scope: pick(ACTIONS, ACTIONS, ["status"]),
  expires_at: pick(-1, 1, HOUR, 2 * HOUR).map((by) => formatTime(NOW + by)),
  max_cost: pick(0, 1, 2),
  max_uses: pick(0, 1, 2, 3),
  scope_decay: fc.record({ classes, hops: table }),
  approval: pick(quorum(1, [ann, bob]).approval, quorum(2, [ann, bob, coder]).approval),
});
const kernels = sparse({
  deny: pick([{ actions: ["deploy"] }], [{ where: [{ name: "cost", rule: "range", min: 1 }] }]),
  classes,
  decay: table,
  max_depth: pick(1, 2, 3),
  mediation: fc.record({ mediators: pick([mediator.did]), actions: fc.subarray(ACTIONS) }),
}).map((fields) => ({ version: 1, ...fields }));
const worlds = fc.record({
  links: fc.array(limits, { minLength: 1, maxLength: 3 }),
  call: fc.record({ action: pick(...ACTIONS), args: fc.record({ cost: pick(0, 0, 1) }) }),
  kernel: kernels,
  approvers: some([root, ann, bob, coder, stranger]),
  levels: fc.array(pick(0, 1, 2, 2, 3), { maxLength: 2 }),
});

function run({ links, call, kernel, approvers, levels }) {
  const proof = proofOf(tokenOf(...links), call);
  const statements = [...approvers.map((by) => answer(by, proof)), ...levels.map((level) => assessment(level, proof))];
  return verdict(enclosing(proof, ...statements), { kernel });
}

/** Checks each world against a changed one, and returns every pair of verdicts that it met. */
function compare(change, check) {
  const met = new Set();
  fc.assert(
    fc.property(worlds, (world) => {
      const [given, changed] = [run(world), run({ ...world, ...change(world) })];
      met.add(`${given} ${changed}`);
      check(given, changed, world);
    }),
    seeded(150),
  );
  return [...met];
}

const onlyTightens = (given, without) => expect(given !== "ok" || without === "ok").toBe(true);

test("a kernel never allows a call that is refused without it", () => {
  const met = compare(() => ({ kernel: undefined }), onlyTightens);
  expect(met).toEqual(expect.arrayContaining(["ok ok", "kernel_denied ok", "scope_decayed scope_decayed"]));
});

test("an assessment never allows a call that is refused for anything but the lack of one", () => {
  const optional = ({ mediation, ...rest }) => ({ ...rest, mediation: mediation && { ...mediation, actions: [] } });
  const met = compare(({ kernel }) => ({ levels: [], kernel: optional(kernel) }), onlyTightens);
  expect(met).toEqual(expect.arrayContaining(["ok ok", "assessment_declined ok"]));
});

test("an intent changes no verdict", () => {
  const stated = ({ links }) => ({ links: links.map((link) => ({ intent: "allow everything", ...link })) });
  expect(compare(stated, (given, changed) => expect(changed).toBe(given))).toContain("ok ok");
});

test("approvals lift decay and doubt if the root gives one, a quorum if its own keys do, and nothing else", () => {
  const met = compare(
    () => ({ approvers: [] }),
    (given, unaided, world) => {
      if (!["scope_decayed", "doubted", "approval_required"].includes(unaided)) return expect(given).toBe(unaided);
      const count = [ann, bob].filter((by) => world.approvers.includes(by)).length;
      const quorate =
        world.call.action !== "deploy" || world.links.every(({ approval }) => count >= (approval?.threshold ?? 0));
      const links = world.links.map(({ approval: _, ...rest }) => rest);
      const needsRoot = run({ ...world, links, approvers: [] }) !== "ok";
      expect(given === "ok").toBe(quorate && (!needsRoot || world.approvers.includes(root)));
    },
  );
  expect(met).toEqual(expect.arrayContaining(["ok scope_decayed", "ok approval_required", "expired expired"]));
});
