/** Whenever the comparison finds no gain, the verifier agrees on every call that is tried. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { attempt, Refusal } from "../../../src/core/base/refusal.js";
import { gainsOver } from "../../../src/core/token/compare/index.js";
import { classesOf } from "../../../src/core/token/rights.js";
import { checkCaveats } from "../../../src/core/verify/check-caveats.js";
import { openToken } from "../../../src/index.js";
import { HOUR, holderAt, link, NOW, seeded, signer, tokenOf } from "../../support/core.js";

const [OPS, SEC, BOT] = ["ops", "sec", "bot"].map((name) => signer(name).did);
const pick = <T>(...items: T[]) => fc.constantFrom(...items);
const some = <T>(...items: T[]) => fc.subarray(items, { minLength: 1 });

/** For each argument: rules on it, and values that tell them apart. */
const FAMILIES = {
  path: {
    rules: [
      ..."/a|/a/b|/a, /c|/".split("|").map((folders) => `path under ${folders}`),
      ..."/a/**|/a/*|/a/*/**|**/*.md|/a/**/*.md|**|*|/a/b*|/a/**b|/a/*, /c/*"
        .split("|")
        .map((globs) => `path matches ${globs}`),
      "path matching /a/** except **/*.md",
      "path prefix /a",
      "path prefix /a/../",
      "path=/a/b",
      "path!=/a/b",
    ],
    values: ["/a", "/a/b", "/a/b/c", "/a/b/x.md", "/a/x.md", "/ab", "/c/d", "x.md", "/A/b", "/a/c/b", ["/a/b", "/c/d"]],
  },
  n: {
    rules: ["n<=5", "n<5", "n<=9", "n>=1", "n=5", "n in 1,5", "n=1", "n!=5", "n not in 5,9"],
    values: [0, 1, 5, 9, 10, "5", [1, 5], null],
  },
  command: {
    rules: "git *|git **|git status|git status, ls|ls|git * x|**"
      .split("|")
      .map((patterns) => `command runs ${patterns}`),
    values: ["git status", "git -x", "git a x", "ls", "git status && ls", "git $X", "ls <<'E'\nx\nE", "rm x"],
  },
  url: {
    rules: ["a.example", "*.example", "*.a.example, a.example", "[::1]"].map((hosts) => `url host ${hosts}`),
    values: ["https://a.example/", "https://b.a.example/", "https://b.example/", "http://[::1]/", "http://[::2]/"],
  },
};

const panel = some(OPS, SEC, BOT).chain((approvers) =>
  fc.record({ approvers: fc.constant(approvers), threshold: fc.integer({ min: 1, max: approvers.length }) }),
);

function caveatOn(texts: string[]) {
  const rule = fc.tuple(pick("", "", "", "optional "), pick(...texts)).map((parts) => parts.join(""));
  const entry = fc.record({ actions: some("a", "b"), where: fc.array(rule, { maxLength: 2 }) });
  const ask = fc.tuple(entry, fc.option(panel, { freq: 2 })).map(([plain, by]) => ({ ...plain, ...by }));
  const entries = fc.record({
    allow: fc.array(entry, { maxLength: 2 }),
    ask: fc.array(ask, { maxLength: 2 }),
    deny: fc.array(
      entry.filter(({ where }) => where.length > 0),
      { maxLength: 1 },
    ),
  });
  const typed = (types: string[], value) => fc.record({ type: pick(...types), value });
  const classes = fc.record({ a: pick("read", "write"), b: pick("read", "reversible") });
  const others = fc.oneof(
    typed(["where", "shell_where"], rule),
    typed(
      ["arg"],
      pick(
        { rule: "range", name: "n", max: 5 },
        { rule: "equals", name: "n", value: 5, actions: ["a"] },
        { rule: "only", names: ["n"] },
        { rule: "only", names: ["n", "path"] },
      ),
    ),
    typed(["custom"], fc.record({ key: pick("n"), value: pick(1, 5) })),
    typed(["action_scope"], some("a", "b")),
    typed(["audience"], some("x", "y")),
    typed(["resource_in"], some("r/*", "r/a", "s")),
    typed(["max_cost", "budget", "max_uses", "max_depth"], pick(0, 1, 2)),
    typed(
      ["expires_at", "not_before"],
      pick(1, 3).map((hours) => new Date(NOW + hours * HOUR).toISOString()),
    ),
    typed(
      ["approval"],
      fc.tuple(some("a", "b"), panel).map(([actions, by]) => ({ actions, ...by })),
    ),
    typed(["decay_approvers"], panel),
    typed(["scope_decay"], fc.record({ classes, hops: pick([], [["read"]], [["read", "write"], ["read"]]) })),
  );
  return { entries: typed(["entries", "shell_entries"], entries), others, rule, ask, entry };
}

/** A token, and one that differs from it in one place, since unrelated tokens nearly always show a gain. */
function pairsOn(texts: string[]) {
  const { entries, others, rule, ask, entry } = caveatOn(texts);
  const edit = fc.record({ kind: fc.nat(7), at: fc.nat(3), rule, ask, entry, other: others, entries });
  return fc
    .tuple(entries, fc.array(others, { maxLength: 2 }), edit, fc.boolean())
    .map(([main, rest, change, isSwapped]) => {
      const { allow, ask: asks, deny } = main.value;
      const put = (list, item) => list.toSpliced(change.at % (list.length + 1), change.at % 2, item);
      const reworded = (list) =>
        list.map((one, at) => (at === 0 ? { ...one, where: put(one.where, change.rule) } : one));
      const lists = (value) => [{ ...main, value: { ...main.value, ...value } }, ...rest];
      const edited = [
        lists({ allow: reworded(allow) }),
        lists({ ask: reworded(asks) }),
        lists({ deny: reworded(deny) }),
        lists({ ask: put(asks, change.ask) }),
        lists({ allow: put(allow, change.entry), ask: asks.toReversed() }),
        [main, ...put(rest, change.other)],
        [{ ...main, type: change.entries.type }, ...rest.slice(1), change.other],
        [change.entries, ...rest],
      ][change.kind];
      return isSwapped ? [edited, [main, ...rest]] : [[main, ...rest], edited];
    });
}

const circumstances = fc.record({
  byRoot: fc.boolean(),
  approvers: fc.subarray([OPS, SEC, BOT]),
  hours: pick(0, 2, 4),
  audience: pick("x", "y", undefined),
  uses: pick(0, 0, 1),
  more: pick({}, {}, { cost: 1 }, { cost: 2, resource: "r/a" }, { resource: "r/b" }, { n: 5 }, { N: 9 }),
  further: pick(0, 0, 1),
});

test.each(Object.entries(FAMILIES))('"nothing more" is never wrong, for rules on %s', (name, { rules, values }) => {
  const counts = { same: 0, allowed: 0 };
  const property = fc.property(
    pairsOn(rules),
    fc.array(circumstances, { minLength: 8, maxLength: 8 }),
    (pair, tried) => {
      const tokens = attempt(() => pair.map((caveats) => tokenOf(caveats)));
      fc.pre(!(tokens instanceof Refusal));
      const chains = tokens.map((token) =>
        [token, link(holderAt(1), holderAt(2), [], token)].map((one) => openToken(one)),
      );
      expect(gainsOver(chains[0][0], chains[0][0], NOW)).toEqual([]);
      if (gainsOver(chains[0][0], chains[1][0], NOW).length > 0) return;
      counts.same++;
      for (const { byRoot, approvers, hours, audience, uses, more, further } of tried)
        for (const action of ["a", "b"])
          for (const value of [undefined, ...values]) {
            const args = JSON.parse(JSON.stringify({ ...more, [name]: value }));
            const allows = (chain) =>
              !checkCaveats(chain, {
                ...{ action, args, audience, now: NOW + hours * HOUR, classes: classesOf(chain, action) },
                usage: new Map([[chain.links[0].id, { uses, spent: String(uses) }]]),
                consent: { byRoot, approvers: new Set(approvers), deniers: new Set() },
              });
            if (!allows(chains[1][further])) continue;
            counts.allowed++;
            expect(allows(chains[0][further]), JSON.stringify({ action, args, byRoot, approvers })).toBe(true);
          }
    },
  );
  fc.assert(property, process.env.FUZZ_RUNS ? { numRuns: Number(process.env.FUZZ_RUNS) } : seeded(300));
  expect(counts.same).toBeGreaterThan(100);
  expect(counts.allowed).toBeGreaterThan(2000);
});
