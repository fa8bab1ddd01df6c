import { expect, test } from "vitest";
import { decoded, staysInside } from "../../../src/core/caveats/paths-and-hosts.js";
import { hostKey } from "../../../src/core/caveats/rules/host.js";
import { callUnder } from "../../support/core.js";

test.each([
  ["%4A%4a%41%4F", "JJAO"],
  ["%0a%30", "\n0"],
  ["%41%4z%z4%", "A%4z%z4%"],
  ["%25252541", "%41"],
])("%j decodes to %j", (text, plain) => {
  expect(decoded(text)).toBe(plain);
});

test.each(["%41%4\n", "%41%\x14\x11"])("a broken escape hides no control character in %j", (text) => {
  expect(staysInside(text)).toBe(false);
});

test.each([["https://010.0.0.1/"], ["https://0x7f.1/"], ["https://2130706433/"], [["https://a.example/"]]])(
  "%j has no host that every reader agrees on",
  (url) => {
    expect(hostKey(url)).toBeUndefined();
  },
);

test.each([
  [{ rule: "prefix", prefix: "b" }, "b1", ["a", "c"]],
  [{ rule: "under", folders: ["/b"] }, "/b/1", ["/a", "/c"]],
  [{ rule: "host", hosts: ["b"] }, "https://b", ["https://a", "https://c"]],
])("%j refuses one stray element, wherever it stands in a list", (rule, good, strays) => {
  const given = (x) => callUnder({ arg: { name: "x", ...rule } }, { x });
  const list = Array(5).fill(good);
  expect(given(list)).toBe("ok");
  for (const stray of strays) {
    expect(list.map((_, at) => given(list.with(at, stray)))).toEqual(Array(5).fill("argument_not_allowed"));
  }
});
