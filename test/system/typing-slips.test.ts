/** A refusal names the cause that a person can mend. */
import { expect, test } from "vitest";
import {
  delegate,
  generateSeed,
  grantCaveats,
  invoke,
  parseGrantFile,
  parseJson,
  parseKernelFile,
  parseTrustFile,
  signerFromSeed,
  verifyProof,
} from "../../src/index.js";

test.each([
  ["version: 1\ndeny:\n\u00a0\u00a0- actions: [a]\n", "line 3 has a no-break space"],
  ["version: 1\ndeny:\u00a0[]\n", "line 2 has a no-break space"],
  ["version: 1\ndeny:\n\t- actions: [a]\n", "line 3 has a tab"],
  ["```yaml\nversion: 1\n```\n", "line 1 has a Markdown code fence"],
  ["# “so”\nversion: “1”\n", "line 2 has curly quotes"],
])("in YAML: %j", async (text, cause) => {
  await expect(parseGrantFile(text)).rejects.toThrow(cause);
  await expect(parseKernelFile("k.yaml", text)).rejects.toThrow(cause);
  await expect(parseTrustFile(text)).rejects.toThrow(cause);
});

test.each([
  ['{\r\n "a": [1,\r\n 2],\r\n\r\n}', "a comma follows the last item (at line 3, column 4)"],
  ["[1,]\n", "a comma follows the last item (at character 3)"],
  ['{\n\u00a0"a": 1}', "no-break or other unusual space stands where only a plain one may (at line 2, column 1)"],
  ["{“a”: 1}", "curly quotes"],
  ["{\n// a\n}", "comments (at line 2, column 1)"],
])("in JSON: %j", (text, cause) => expect(() => parseJson(text)).toThrow(cause));

test.each([
  ["expired", "2030-01-01T12:00", "2030-01-01T12:00"],
  ["not_yet_valid", "2030-01-01T08:00", "2030-01-01T08:00"],
  ["too_old", "2030-01-01T09:00", "2030-01-01T09:30"],
  ["dated_ahead", "2030-01-01T09:30", "2030-01-01T09:00"],
])("%s gives the verifier's clock", (code, signedAt, verifiedAt) => {
  const key = signerFromSeed(generateSeed());
  const now = Date.parse("2030-01-01T09:00Z");
  const caveats = grantCaveats({ actions: ["a"], anyResource: true, notBefore: now }, { now });
  const token = delegate(key, { to: key.did, caveats, now });
  const proof = invoke(key, token, { action: "a", now: Date.parse(`${signedAt}Z`) });
  expect(verifyProof(proof, { roots: [key.did], now: Date.parse(`${verifiedAt}Z`) })).toMatchObject({
    error: { code, message: expect.stringContaining(`the verifier's clock says ${verifiedAt}`) },
  });
});
