/** A limit that could never apply is refused when it is written, and read as before once it is signed. */
import { expect, test } from "vitest";
import { kernelHash } from "../../src/core/kernel/policy.js";
import {
  delegate,
  generateSeed,
  grantCaveats,
  invoke,
  parseGrantFile,
  parseKernelFile,
  parseRule,
  signerFromSeed,
  suggestGrant,
  testGrant,
  verifyProof,
} from "../../src/index.js";
import { signFreeze } from "../../src/oversight/freeze.js";

const now = Date.now();
const key = signerFromSeed(generateSeed());
const entry = (where: string | string[]) => [{ actions: ["go"], where: [where].flat() }];
const fileOf = (lists: object) => parseGrantFile(JSON.stringify({ version: 1, ...lists }));
const denying = (where: string | string[]) => ({ allow: [{ actions: ["go"] }], deny: entry(where) });
const kernelOf = (where: string | string[]) => parseKernelFile("k.json", JSON.stringify({ deny: entry(where) }));
const freeze = async (where: string | string[]) =>
  signFreeze(key, await kernelOf(where), { ledger: "l", recorder: key.publicKey, serial: 1 });

test.each<[string | string[], string]>([
  ["path under /app/*/secrets", "only matches has wildcards"],
  ["path under /app/{name}", "only matches has wildcards"],
  ["path under /dev/sd[ab]", "only matches has wildcards"],
  ["path under /home/$USER/.ssh", "variables"],
  ["path under /etc /root", "commas"],
  ["path under /etc:/root", "commas"],
  ["path matches $HOME/.ssh/**", "variables"],
  ['path matches "$HOME/.ssh/**"', "variables"],
  ['path matches "~deploy/.ssh/**"', "variables"],
  ["path matches %USERPROFILE%/.ssh/**", "variables"],
  ["path matches ^/etc/.*", "regular expression"],
  ["path matches .*secret.*", "regular expression"],
  ["path matches *.pem *.key", "commas"],
  ["path matches **/*.pem except **", "no value meets"],
  ["path prefix ~/.ssh", "~ is not expanded"],
  ["file=*.pem", "only matches has wildcards"],
  ["env in *-prod, stage", "only matches has wildcards"],
  ["env=prod,stage", "NAME in A,B"],
  ["env=prod|stage", "NAME in A,B"],
  ["env in prod stage", "commas"],
  ["env=$(cat env)", "variables"],
  ["env={{ env }}", "variables"],
  ["env=~prod", "~ is not expanded"],
  ["env=“prod”", "curly quotes"],
  ["env=prod\u200b", "cannot be seen"],
  ["env=prod # live", "comment"],
  ["items[*].price>5", "items.price"],
  ["command runs CI=1 npm test", "may not set a variable"],
  ["command runs rm file?", "single quotes"],
  ["command runs git push —force", "long dash"],
  [["env=prod", "env=stage"], "NAME in A,B"],
  [["target_env=prod", "targetEnv in a,b"], "NAME in A,B"],
  [["env=prod", "env!=prod"], "no value meets"],
  [["n<0", "n>100"], "entry of its own"],
  [["n<5", "n>=5"], "no value meets"],
  [["path under /etc", "path under /root"], "no value meets"],
  [["path matches **/*.pem", "path matches **/*.key"], "no value meets"],
  [["url host a.example", "url host b.example"], "no value meets"],
  [["id prefix a", "id prefix b"], "no value meets"],
])("a deny of %j is refused in a file, the library and a kernel", async (where, cause) => {
  const signings = [
    () => fileOf(denying(where)),
    async () => grantCaveats({ entries: denying(where) }, { now }),
    () => freeze(where),
  ];
  for (const sign of signings) {
    const error = await sign().catch((refusal) => refusal);
    expect(`${error.message}; ${error.hint}`).toContain(cause);
  }
});

test.each<[string | string[]]>([
  ['path under "/app/[id]", /my files'],
  ['glob="*.pem"'],
  ["path matching **/.*, **/.*.swp, **/$id.tsx, **/lib/python3.*/** except **/.gitignore"],
  ["url prefix https://a.example/x?y=1"],
  ["op in $where, $gt"],
  ["command runs git commit -m 'a — b?', make CC=gcc *"],
  [["n>=5", "n<=5"]],
  [["env in prod,stage", "env=PROD"]],
  [["path under /app", "path matches **/*.pem", "path under /app/keys"]],
  [["url host *.a.example", "url host b.a.example"]],
  [["command runs curl *", "command runs sh"]],
])("a deny of %j is signed", async (where) => {
  expect(grantCaveats((await fileOf(denying(where))).grant, { now })).toContainEqual({
    type: String(where).includes(" runs ") ? "shell_entries" : "entries",
    value: denying(where),
  });
  expect((await freeze(where)).payload.policy).toBe(kernelHash(await kernelOf(where)));
});

test("a path from the project is checked as it was written", async () => {
  await expect(fileOf(denying("path under ./*/secrets"))).rejects.toThrow(/line 1: .* would match only itself/);
  await expect(fileOf(denying("path under ~/$DIR/x"))).rejects.toThrow(/would not match/);
});

test("flags are checked too", () => {
  for (const rule of ["path under /app/*/src", "env!=*-prod", "env=$ENV", "command runs CI=1 npm test"])
    expect(() => parseRule(rule)).toThrow(/only itself|no line can run/);
  expect(parseRule("sql=SELECT * FROM t")).toMatchObject({ value: "SELECT * FROM t" });
  expect(() => grantCaveats({ actions: ["go"], rules: ["a=1", "a=2"].map(parseRule) }, { now })).toThrow(/no value/);
  expect(() =>
    grantCaveats({ actions: ["a", "b"], rules: ["a: n=1", "b: n=2"].map(parseRule) }, { now }),
  ).not.toThrow();
});

test("what is already signed keeps its meaning", async () => {
  const caveats = [{ type: "entries", value: denying("path under /app/*/secrets") }] as const;
  const token = delegate(key, { to: key.did, caveats, now });
  const passes = (path: string) =>
    verifyProof(invoke(key, token, { action: "go", args: { path }, now }), { roots: [key.did], now }).ok;
  expect(["/app/a/secrets", "/app/*/secrets"].map(passes)).toEqual([true, false]);
  expect((await kernelOf("env=a,b")).deny?.[0]?.where).toEqual([{ rule: "equals", name: "env", value: "a,b" }]);
});

test("a raw caveat cannot make one glob of an exception", () => {
  const sign = (value: string) => () => delegate(key, { to: key.did, caveats: [{ type: "where", value }], now });
  expect(sign("path matches a except b")).toThrow(/word except/);
  expect(sign("path matching a except b")).not.toThrow();
  expect(sign('note="x matches a except b"')).not.toThrow();
});

test.each<[string[][], string[], boolean]>([
  [[[]], ["env=prod"], true],
  [[["n<=500"]], ["n>50", "n<=100"], true],
  [[["n<=500"]], ["n>50"], false],
  [[["n<500"]], ["n<=500"], false],
  [[["env=a"], ["env=b"]], ["env in a,b"], true],
  [[["env!=dev"]], ["env=prod"], true],
  [[["env!=prod"]], ["env=prod"], false],
  [[["env=a"]], ["optional env=a"], false],
  [[["path under /app"]], ["path matches /app/**/*.sql"], true],
  [[["path under /app"]], ["path matches **/*.sql"], false],
  [[["path matches /app/*"]], ["path under /app/db"], false],
  [[["path matches /app/** except /app/db/**"]], ["path under /app/db"], false],
  [[["path under /app", "n=1"]], ["path under /app/db"], false],
  [[["url host *.a.example"]], ["url host b.a.example"], true],
  [[["command runs git *"]], ["command runs git push *"], true],
  [[["command runs git *"]], ["command runs git push -f"], false],
  [[["command runs cd *, ls"]], ["command runs cd *, rm *"], false],
])("allowing %j and asking about %j is refused: %s", async (allowing, asking, isRefused) => {
  const entries = { allow: allowing.flatMap(entry), ask: entry(asking) };
  const sign = () => grantCaveats({ entries }, { now });
  if (isRefused) expect(sign).toThrow(/would never ask/);
  else expect(sign).not.toThrow();
});

test("a test needs calls, and a grant that can be signed", async () => {
  const allow = [{ actions: ["go"] }];
  const [open, ended] = [await fileOf({ allow }), await fileOf({ allow, expires: "2020-01-01" })];
  expect(() => testGrant(open, [])).toThrow(/no calls/);
  expect(() => testGrant(ended, [{ action: "go", args: {} }])).toThrow(/before it could be used/);
});

test("a suggestion holds commands with newlines, and lists each command once", async () => {
  const odd = [
    `git commit -m "it's\nfine"`,
    "cat <<E\nx\nE",
    "CI=1 npm test",
    "'a=b' c",
    "ls\npwd",
    "a $X matches b except c",
  ];
  const many = Array.from({ length: 200 }, (_, at) => `run ${"x".repeat(200)}${at}`);
  const calls = [...odd, ...many, ...many, ...many].map((command) => ({ action: "shell", args: { command } }));
  const text = suggestGrant(calls);
  expect(text.match(/run x/g)).toHaveLength(200);
  const { results } = testGrant(await parseGrantFile(text), calls.slice(0, 10));
  expect(results.map(({ verdict }) => verdict)).toEqual(Array(10).fill("allow"));
});
