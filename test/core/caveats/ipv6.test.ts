import { expect, test } from "vitest";
import { parseRule } from "../../../src/index.js";
import { denies, holds } from "../../support/rules.js";

test.each(["[2001:db8::1]", "2001:DB8:0:0:0:0:0:1", '"[2001:0db8::0001]"'])("a rule may write %s", (host) => {
  expect(parseRule(`url host ${host}`)).toEqual({ rule: "host", name: "url", hosts: ["[2001:db8::1]"] });
});

test.each(["[::1]:80", "[fe80::1%eth0]", "2001:db8::/32", "[::1", "[:::]", "*.[::1]"])("%s is no host", (host) => {
  expect(() => parseRule(`url host ${host}`)).toThrow();
});

test.each([
  ["[::1]", "http://[::1]:8080/a", true, true],
  ["[::1]", "https://[0:0:0:0:0:0:0:1]", true, true],
  ["[::1]", "http://[::2]/", false, false],
  ["[::1]", "http://example.com/", false, false],
  ["[::1]", "http://[::1]@example.com/", false, true],
  ["[::1]", "http://[::1%25lo]/", false, true],
  ["[::1], example.com", "http://example.com./", false, true],
  ["[::1], 10.0.0.1", "http://[::ffff:10.0.0.1]/", false, true],
  ["[::1], 10.0.0.1", "http://[64:ff9b::a00:1]/", false, true],
  ["[::1], 10.0.0.1", "http://[::ffff:10.0.0.2]/", false, false],
  ["[::ffff:10.0.0.1]", "http://10.0.0.1/", false, true],
  // A rule that names no IPv6 address means what it meant when none could.
  ["10.0.0.1", "http://[::ffff:10.0.0.1]/", false, true],
  ["example.com", "http://[2001:db8::1]/", false, true],
])("host %s, for %s: allows %s, denies %s", (hosts, url, isAllowed, isDenied) => {
  expect(holds(`url host ${hosts}`, { url })).toBe(isAllowed);
  expect(denies(`url host ${hosts}`, { url })).toBe(isDenied);
});
