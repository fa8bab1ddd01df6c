import { describe, expect, test } from "vitest";
import { parseCondition } from "../../../src/core/caveats/rules/parse.js";
import { authenticate, decide, verifyProof } from "../../../src/index.js";
import { codeOf, NOW, proofOf, root, tokenOf } from "../../support/core.js";

const token = tokenOf([]);

function verdict(entry, args, { action = "deploy", rules = undefined, under = token } = {}) {
  const deny = [typeof entry === "string" ? { where: [parseCondition(entry)] } : entry];
  const proof = authenticate(proofOf(under, { action, args }), [root.did]);
  return codeOf(decide(proof, {}, { roots: [root.did], rules }, entry ? { kernel: { version: 1, deny } } : {}, NOW));
}

describe("a deny rule finds its argument", () => {
  test.each([
    ["body.amount>100", { body: { amount: 500 } }],
    ["body.amount>100", { body: [{ amount: 1 }, { other: 1 }, [{ amount: 500 }]] }],
    ["body.amount>100", { body: { amount: [1, 500] }, "body.amount": 1 }],
    ["body.amount>100", { Body: { AMOUNT: 500 } }],
    ["body.amount>100", { body: '{"amount":500}' }],
    ["a.b.c=1", { a: { "b.c": 1 } }],
    ["a.b.c=1", { "a.b": { c: 1 } }],
    ["items.1.price>9", { items: [{ price: 1 }, { price: 10 }] }],
    ["target_env=prod", { targetEnv: "prod" }],
    ["targetEnv=prod", { "Target-Env": "PROD" }],
    ["spec.target_env=prod", { spec: { targetEnv: "prod" } }],
  ])("%s refuses %j, which the first rules allowed", (rule, args) => {
    expect(verdict(rule, args)).toBe("kernel_denied");
    expect(verdict(rule, args, { rules: 1 })).toBe("ok");
  });

  test("under a literal name, in both versions", () => {
    for (const rules of [1, 2])
      expect(verdict("body.amount>100", { "body.amount": 500 }, { rules })).toBe("kernel_denied");
  });

  test.each([
    {},
    { body: null },
    { body: [] },
    { body: { amount: 100 } },
    { amount: 500 },
    { other: { body: { amount: 500 } } },
  ])("and passes %j", (args) => expect(verdict("body.amount>100", args)).toBe("ok"));

  test("and its action, however that is spelled", () => {
    expect(verdict({ actions: ["drop_db"] }, {}, { action: "dropDb" })).toBe("kernel_denied");
    expect(verdict({ actions: ["drop_db"] }, {}, { action: "dropDb", rules: 1 })).toBe("ok");
  });
});

describe("a rule's host is read as a URL's is", () => {
  test.each([
    ["bad.example.", "https://bad.example/"],
    ["bad.example.", "https://BAD.example.:8443/"],

    ["*.bad.example.", "https://a.bad.example/"],
    ["Bücher.example", "https://xn--bcher-kva.example/"],
    ["bad。example", "https://bad.example/"],
    ["0x7f.1", "http://127.0.0.1/"],
    ["2130706433", "http://127.0.0.1/"],
    ["010.0.0.1", "http://8.0.0.1/"],
  ])("%s is the host of %s", (host, url) => {
    const rule = `url host ${host}`;
    const under = tokenOf({ arg: parseCondition(rule) });
    expect([verdict(rule, { url }), verdict(undefined, { url }, { under })]).toEqual(["kernel_denied", "ok"]);
    const other = { url: "https://good.example/" };
    expect([verdict(rule, other), verdict(undefined, other, { under })]).toEqual(["ok", "argument_not_allowed"]);
  });

  test.each([
    "a..b",
    "bad.example..",
    "1.2.3.4.5",
    "*.1",
    "xn--a",
    `${"a".repeat(64)}.example`,
    "[::1]:80",
    "a.example:80",
    "https://a.example",
  ])("%s is refused when it is written", (host) => expect(() => parseCondition(`url host "${host}"`)).toThrow(/host/));

  test("a closing dot in a URL is denied, and is refused with its cause by a rule that has none", () => {
    const [args, under] = [{ url: "https://bad.example./" }, tokenOf({ arg: parseCondition("url host bad.example") })];
    for (const rule of ["url host bad.example", "url host *.example"])
      expect(verdict(rule, args)).toBe("kernel_denied");
    expect(verifyProof(proofOf(under, { args }), { roots: [root.did], now: NOW }).error.message).toContain(
      "ends in a dot",
    );
  });

  test("a frozen kernel's spelling is kept, so that its hash holds", () => {
    expect(parseCondition("url host Bad.Example.").hosts).toEqual(["bad.example."]);
  });
});
