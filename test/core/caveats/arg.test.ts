import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { Arguments } from "../../../src/core/caveats/arguments.js";
import { allStartWith } from "../../../src/core/caveats/paths-and-hosts.js";
import { callUnder, seeded } from "../../support/core.js";

const REFUSED = "argument_not_allowed";

const RULES = [
  [{ rule: "equals", value: "staging" }, ["staging"], ["Staging", "staging ", "", 1]],
  [{ rule: "equals", value: 1 }, [1], ["1", true, 1.5]],
  [{ rule: "equals", value: null }, [null], ["null", 0, false]],
  [{ rule: "one_of", values: ["eu", 2, false] }, ["eu", 2, false], ["e", "eu,us", "2", 0, null]],
  [{ rule: "one_of", values: [] }, [], ["eu", null]],
  [{ rule: "range", min: 1, max: 100 }, [1, 50.5, 100], [0.999, 100.001, -1, "50", null, true]],
  [{ rule: "range", above: 0, below: 10 }, [1e-9, 9.999], [0, 10, -1, 11]],
  [{ rule: "range", min: 0 }, [0, 1e300], [-1e-300]],
  [{ rule: "range", max: 0 }, [0, -1e300], [1e-300]],
  [{ rule: "range" }, [0, -5], ["0"]],
  [{ rule: "prefix", prefix: "tmp-" }, ["tmp-", "tmp-x"], ["tmp", "x-tmp-", "TMP-x", "z", 1]],
  [{ rule: "prefix", prefix: "1" }, ["12"], [12]],
  [
    { rule: "under", folders: ["/srv/docs", "/tmp/"] },
    ["/srv/docs", "/srv/docs/", "/srv/docs/a/b", "/srv//docs/./a", "/srv/docs/..a", "/tmp"],
    [
      ...["/srv/docs-old", "/srv", "/", "/srv/docs/../x", "/srv/docs/..", "/srv/docs/%2e%2e/x", "/srv/docs/..\\x"],
      ...["srv/docs", "./srv/docs", "~/docs", "/x/srv/docs", "/srv/.docs", "/srv/docs/a\0", "/SRV/docs", "", 1],
    ],
  ],
  [{ rule: "under", folders: ["/"] }, ["/", "/etc"], ["etc", "", "/.."]],
  [{ rule: "under", folders: [] }, [], ["/"]],
  [
    { rule: "host", hosts: ["*.example.com", "api.test", "8.0.0.1"] },
    [
      ...["https://a.example.com", "http://a.b.example.com:8080/x", "WSS://A.Example.COM?q", "ws://api.test#f"],
      ...["https://api.test/@x", "https://xn--bcher-kva.example.com", "http://8.0.0.1/"],
    ],
    [
      ...["https://example.com", "https://badexample.com", "https://a.example.com.evil.test", "https://a.api.test"],
      ...["https://api.testing", "https://xapi.test", "https://evil.test/a.example.com", "https://.example.com"],
      ...["https://api.test@evil.test", "https://u@api.test", "https://api.test:1@evil.test", "https://api%2etest"],
      ...["https://evil.test#.example.com", "https://evil.test?.example.com", "https://evil.test;.example.com"],
      ...[
        "https://evil.test'.example.com",
        "https://api.test\\@evil.test",
        "https://api.test/\\x",
        "https://api.test.",
      ],
      ...[
        "https://api.test/ x",
        "https://api.test/\n",
        " https://api.test",
        "https://ａpi.test",
        "https://api.test:99999",
      ],
      ...[
        "http://010.0.0.1",
        "http://134217729",
        "ftp://api.test",
        "xhttps://api.test",
        "https:api.test",
        "//api.test",
      ],
      ...["api.test", "", 1],
    ],
  ],
];

describe.each(RULES)("%j", (rule, allowed, refused) => {
  const call = (x: unknown) => callUnder({ arg: { name: "x", ...rule } }, { x });

  it("allows what it names, alone or in a list", () => {
    for (const value of allowed) expect(call(value), String(value)).toBe("ok");
    expect(call([...allowed, ...allowed])).toBe(allowed.length > 0 ? "ok" : REFUSED);
  });

  it("refuses the rest, wherever in a list it stands", () => {
    for (const value of refused) {
      const codes = [value, [value, ...allowed], [...allowed, value], [allowed[0] ?? value, value]].map(call);
      expect(codes, JSON.stringify(value)).toEqual(Array(4).fill(REFUSED));
    }
  });

  it("refuses a missing argument, an empty or nested list, and an object", () => {
    for (const value of [undefined, [], [allowed], {}]) expect(call(value)).toBe(REFUSED);
  });
});

it("holds a rule that is aimed at some actions to those alone", () => {
  const arg = { rule: "equals", name: "env", value: "staging", actions: ["deploy", "restart"] };
  const codes = ["deploy", "restart", "status"].map((action) => callUnder({ arg }, { env: "prod" }, action));
  expect(codes).toEqual([REFUSED, REFUSED, "ok"]);
});

it("closes the list of argument names", () => {
  const arg = { rule: "only", names: ["a", "b"] };
  for (const args of [{}, { a: 1 }, { a: 1, b: { c: 1 } }]) expect(callUnder({ arg }, args)).toBe("ok");
  for (const args of [{ a: 1, c: null }, { "": 1 }, JSON.parse('{"__proto__":1}'), [], null, "a"]) {
    expect(callUnder({ arg }, args)).toBe(REFUSED);
  }
  expect(callUnder({ arg: { ...arg, actions: ["status"] } }, { c: 1 })).toBe("ok");
});

it("does not confuse two arguments, or two rules on one", () => {
  const limits = [
    { rule: "prefix", name: "a", prefix: "/srv/docs" },
    { rule: "under", name: "a", folders: ["/srv/docs"] },
    { rule: "under", name: "b", folders: ["/srv/docs"] },
  ].map((value) => ({ type: "arg", value }));
  expect(callUnder(limits, { a: "/srv/docs", b: "/srv/docs" })).toBe("ok");
  expect(callUnder(limits, { a: "/srv/docs-old", b: "/srv/docs" })).toBe(REFUSED);
  expect(callUnder(limits, { a: "/srv/docs", b: "/etc" })).toBe(REFUSED);
});

it("scans an argument once, however often it is asked for", () => {
  const [args, scan] = [new Arguments({ a: 1 }), vi.fn(() => undefined)];
  for (const name of ["a", "a", "absent"]) args.scan(name, scan);
  expect(scan).toHaveBeenCalledTimes(1);
});

it("searches sorted prefixes to the same result as trying each", () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "/"), maxLength: 3 }), { maxLength: 5 });
  const property = fc.property(words, words, (values, prefixes) => {
    const expected = values.every((value) => prefixes.some((prefix) => value.startsWith(prefix)));
    return allStartWith(values.toSorted(), prefixes) === expected;
  });
  fc.assert(property, seeded(3000));
});
