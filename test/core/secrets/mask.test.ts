import fc from "fast-check";
import { expect, test } from "vitest";
import { signerFromSeed } from "../../../src/core/crypto/identity.js";
import { markImitations, masksOf } from "../../../src/core/secrets/keyed.js";
import { maskedForShow, maskSecrets } from "../../../src/core/secrets/mask.js";
import { commandsIn } from "../../../src/core/shell/literal.js";

const GITHUB = `ghp_${"Dummy1".repeat(6)}`;
const JWT = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJkdW1teSJ9.DummyDummyDummy12345";
const BASE64 = "Dummy1Dummy1D/mmy1Dummy1+ummy1Dummy1Dumm";
const masked = (args) => maskSecrets(args, { secret: () => "X" });

test.each([
  ["curl -H 'Authorization: Bearer §' https://a.example", "hunter"],
  ['curl -H "authorization: token §" a', "abc.def.ghi"],
  ["curl -H'Proxy-Authorization: Basic §'", "dXNlcjpwYXNz/w=="],
  ["curl --header='X-Api-Key: §'", "k3y"],
  ["curl -H Authorization:Bearer\\ § a", "hunter"],
  ["http a Authorization:§", "hunter22"],
  [`sh -c 'curl -H '\\''Authorization: Bearer §'\\'' -H '"'"'X-Api-Key: §'"'"`, "hunter"],
  [`sh -c 'curl -u '\\''me:§'\\'''`, "hunter"],
  ["git -c 'http.extraHeader=Authorization: Bearer §' fetch", "hunter"],
  ['sh -c "curl -H \\"Authorization: Bearer §\\" a"', "hunter"],
  [`python -c 'get(u, headers={"Authorization": "Bearer §"})'`, "hunter"],
  ["cat > a.http <<E\nAuthorization: Bearer §\nE", "hunter"],
  ['curl -H "Authorization: Bearer §$(rm x)"', "hunter22"],
  ["curl -H 'Authorization: AWS4-HMAC-SHA256 Credential=id/s3, Signature=§'", "ab12".repeat(16)],
  ["git clone https://me:§@a.example/r", "hunter"],
  ["psql postgres://me:§@db:5432/app; redis-cli -u redis://:§@cache", "p%40ss"],
  ["curl https://me:§!§@§@a.example", "pass"],
  ["curl -u me:§ a", "hunter"],
  ["curl 'https://a.example/?x=1&access_token=§&y=2'", "hunter"],
  ["git clone https://§@github.com/a/b", GITHUB],
  ["GH_TOKEN=§ gh pr list", GITHUB],
  ["echo § | gh auth login; gh auth login <<< '§'", GITHUB],
  ["printf 'a\\n§'; curl a/?q=x%20§", GITHUB],
  ["npm config set //r.example/:_authToken=§", `npm_${"Dummy1".repeat(6)}`],
  ["tool --key §", `sk-ant-api03-${"Dummy1".repeat(16)}AA`],
  ["tool --key=§", JWT],
  ["tool §", "xoxb-1234567890-1234567890-DummyDummy"],
  ["AWS_SECRET_ACCESS_KEY=§ aws s3 ls", BASE64],
  ["echo '-----BEGIN PRIVATE KEY-----\n§\n§\n-----END PRIVATE KEY-----'", BASE64],
])("masks %s", (line, secret) => {
  expect(masked({ command: line.replaceAll("§", secret) })).toEqual({ command: line.replaceAll("§", "X") });
});

test.each([
  'curl -H "Authorization: Bearer $(cat key)" -H "Authorization: Bearer `rm x`" -H "Authorization: Bearer $TOKEN"',
  "curl https://me:$(reboot)@a.example https://me:`reboot`@a.example https://me:$PASS@a.example",
  "curl http://a.example:80;reboot;@b https://evil.example:443#@a.example",
  "x=Authorization: reboot; env -u Authorization: sha256sum; Authorization=Bearer reboot",
  'x="Authorization": "reboot"; x=Authorization:Bearer reboot',
  "rm Authorization: Bearer notes2024; sh -c 'rm Authorization: Bearer notes2024'",
  "curl 'Authorization: Bearer evil.example.com' 'Authorization: Bearer /etc/passwd'",
  `${GITHUB} a; ${GITHUB} | '${GITHUB}' && A=1 ${GITHUB}; sudo ${GITHUB} $(${GITHUB})`,
  `cat ./${GITHUB} ${GITHUB}/a ${GITHUB}.txt > ${GITHUB}; curl https://${GITHUB}.example/ $${GITHUB}`,
  "-----BEGIN PRIVATE KEY-----\nrm x\nusr/bin/X11/X11/X11/X11/X11/X11/X11/X11/reboot\n-----END PRIVATE KEY-----",
  "docker run -u 1000:1000 a; grep -r 'Authorization: Bearer' .; git show 0123456789abcdef0123456789abcdef01234567",
])("hides nothing of %s", (command) => {
  expect(masked({ command })).toEqual({ command });
});

test("masks at any depth, in keys, and in headers that are given as data", () => {
  const args = (secret, token) => ({
    a: [{ b: { token, [token]: 1 } }],
    headers: { Authorization: `Bearer ${secret}`, "x-api-key": secret },
    pairs: [["Authorization", secret], { name: "Authorization", value: `Basic ${secret}` }],
    command: ["gh", token],
  });
  expect(masked(args("hunter2", GITHUB))).toEqual(args("X", "X"));
});

test("masked lines keep their commands and words, and differ whenever the real ones do", async () => {
  const secret = await masksOf(signerFromSeed(Buffer.alloc(32, 1)));
  const mask = (line) => maskSecrets(line, { secret, between: markImitations }, "command");
  const pieces = [..." '\";|\n@:=\\$", "rm", "Authorization: ", "Bearer ", "https://me:", "pass1234", GITHUB];
  const line = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }).map((parts) => parts.join(""));
  const shape = (text) => commandsIn(text)?.map((words) => words.length);
  fc.assert(
    fc.property(line, (real) => {
      expect(shape(mask(real))).toEqual(shape(real));
      if (mask(real) !== real) expect(mask(mask(real))).not.toBe(mask(real));
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(secret("a")).not.toBe(secret("b"));
  expect(secret("a")).not.toBe((await masksOf(signerFromSeed(Buffer.alloc(32, 2))))("a"));
  expect(secret("a")).toBe((await masksOf(signerFromSeed(Buffer.alloc(32, 1))))("a"));
});

test("a message that cuts a secret short is masked too, and a mask on record stays", () => {
  const kept = `curl -H 'Authorization: Bearer masked_${"0".repeat(32)}'`;
  expect(maskedForShow({ a: GITHUB, kept }, `may not be "x ${GITHUB.slice(0, 25)}…"`)).toEqual({
    args: { a: "ghp_masked_secret", kept },
    message: 'may not be "x ghp_masked_secret…"',
  });
  expect(maskedForShow(null, `"${GITHUB.slice(0, 35)}…"`).message).toBe('"ghp_masked_secret…"');
});
