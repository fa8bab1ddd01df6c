/** `grant diff`, and `attenuate`, which compares by the same rules. */
import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { newDesk } from "../support/cli.js";

const reading = { actions: ["read"], class: "reversible", where: ["path under /app"] };
const shell = { actions: ["shell"], where: ["command runs git status, npm test"] };
const ASK = { actions: ["deploy"], approvers: ["ops", "sec"], threshold: 2 };
const OLD = {
  version: 1,
  ttl: "8h",
  depth: 1,
  max_uses: 9,
  audience: "ci",
  allow: [reading, shell],
  ask: [{ actions: ["fetch"] }, ASK],
  deny: [{ actions: ["read", "write"], where: "path matches **/.env" }],
};

async function diff(change: object, desk = newDesk()) {
  desk.write("old.yaml", JSON.stringify(OLD));
  desk.write("new.yaml", JSON.stringify({ ...OLD, ...change }));
  return desk.json("grant diff old.yaml new.yaml");
}

test("the change that passed its tests: a year, curl, and a deny less", async () => {
  const desk = newDesk();
  const allow = [reading, { ...shell, where: ["command runs git status, curl *"] }];
  expect(await diff({ ttl: "365d", allow, deny: undefined }, desk)).toMatchObject({
    exit: 1,
    gained: [
      { text: "allow shell where command runs curl *", example: { action: "shell", args: { command: "curl x" } } },
      { text: "no longer: deny read, write where path matches **/.env", example: { args: { path: "/app/.env" } } },
      { text: "ttl 365d, was ttl 8h" },
    ],
    lost: [{ text: "no longer: allow shell where command runs npm test" }],
  });
  expect((await desk.run("grant diff old.yaml new.yaml")).stdout).toMatch(
    /^Gained:\n {2}\+ allow shell.*\n +such as shell/,
  );
  expect(desk.exists("home")).toBe(false);
});

test.each<[object, string[]]>([
  [{}, []],
  [{ ttl: "1h", intent: "other", budget: 1, ask: undefined, depth: 0, max_uses: 1 }, []],
  [{ allow: [{ ...reading, where: ["path matches /app/src/**/*.ts", "sandboxed=true"] }] }, []],
  [{ allow: ["git status", "npm test"].map((line) => ({ ...shell, where: `command runs ${line}` })) }, []],
  [{ deny: ["read", "write"].map((actions) => ({ actions, where: "path matches **/*.pem, **/.env" })) }, []],
  [{ ask: [{ ...ASK, approvers: ["ops", "sec", "cto"], threshold: 3 }], require_approval: "read", approvers: "x" }, []],
  [{ allow: [reading, { actions: ["fetch"] }], ask: undefined }, ["allow fetch"]],
  [{ allow: [{ ...reading, where: "optional path under /app" }] }, ["allow read where optional path under /app"]],
  [{ allow: [{ ...reading, class: "read" }] }, ["class read for read, was class reversible for read"]],
  [{ ask: [{ ...ASK, threshold: 1 }] }, ["ask deploy, answered by 1 of ops, sec"]],
  [{ ask: [{ ...ASK, approvers: "ops,sec,bot" }] }, ["ask deploy, answered by 2 of ops, sec, bot"]],
  [{ ask: [{ actions: ["fetch"], approvers: "bot" }] }, ["ask fetch, answered by 1 of bot"]],
  [{ decay_approvers: "bot" }, ["decay_approvers 1 of bot"]],
  [
    { deny: [{ ...OLD.deny[0], where: "path matches **/.env except /app/**" }] },
    [expect.stringMatching(/^no longer: deny/)],
  ],
  [{ depth: 2, audience: ["ci", "prod"] }, ["depth 2, was depth 1", "audience ci, prod, was audience ci"]],
  [{ not_before: "2999-01-01T00:00:00Z" }, [expect.stringContaining("expires 2999-01-01T08")]],
  [{ max_uses: undefined, no_decay: true }, ["no longer: 9 use(s) in all", expect.stringMatching(/^no_decay, was/)]],
  [{ machine: ["registries"] }, ["machine registries"]],
])("%j gains %j", async (change, gains) => {
  const { gained, exit } = await diff(change);
  expect([gained.map(({ text }) => text), exit]).toEqual([gains, Math.sign(gains.length)]);
});

test("a folder inside another is less, unless it is a link that leads out", async () => {
  const desk = newDesk();
  mkdirSync(desk.path("app/src"), { recursive: true });
  symlinkSync(desk.folder, desk.path("app/link"));
  const grant = (folder) => `version: 1\nallow: [{actions: read, where: path under ${folder}}]\n`;
  const exitFor = async (folder) => {
    desk.write("app/.trustchain/agent.yaml", grant(folder));
    return (await desk.run("grant diff - app/.trustchain/agent.yaml", { input: grant(".") })).status;
  };
  expect([await exitFor("./src"), await exitFor("./link")]).toEqual([0, 1]);
});

test.each(["./src/**, ./secret/*.md", "./**/src/**", "**/src/**", "./src/**, ./src/link/*.md"])(
  "a link inside %s is more than those globs",
  async (globs) => {
    const desk = newDesk();
    desk.write("secret/key", "");
    mkdirSync(desk.path("src"));
    symlinkSync("../secret", desk.path("src/link"));
    const grant = (where) => JSON.stringify({ version: 1, allow: [{ actions: "read", where }] });
    desk.write("old.json", grant(`path matches ${globs.replaceAll("./", `${desk.folder}/`)}`));
    desk.write("new.json", grant(`path under ${desk.path("src/link")}`));
    expect((await desk.run("grant diff old.json new.json")).status).toBe(1);
  },
);

test("an approver's file is read beside the grant that names it", async () => {
  const desk = newDesk();
  const input = "version: 1\nask: [{ actions: deploy, approvers: ./ops.pub }]\n";
  for (const folder of ["a", "b"]) {
    desk.write(`${folder}/grant.yaml`, input);
    await desk.ok(`keygen ops -o ${folder}`);
  }
  const statuses = [];
  for (const old of ["b/grant.yaml", "a/grant.yaml", "-"])
    statuses.push((await desk.run(`grant diff ${old} b/grant.yaml`, { input })).status);
  expect(statuses).toEqual([0, 1, 1]);
});

test("it takes tokens, in either form, and refuses what is neither a token nor a grant", async () => {
  const desk = newDesk();
  await desk.keys("root", "other", "coder", "sub", "ops", "sec");
  await diff({}, desk);
  await desk.ok(
    "delegate --key root --to coder --grant old.yaml -o coder.token",
    "attenuate coder.token --to sub --action read --compact -o sub.token",
    "delegate --key other --to coder --grant old.yaml --ttl 1h -o other.token",
  );
  const gains = async (words) => (await desk.json(`grant diff ${words}`)).gained.map(({ text }) => text);
  expect(await gains("coder.token sub.token")).toEqual([]);
  expect(await gains("sub.token coder.token")).toContain("ask fetch");
  expect([await gains("old.yaml coder.token"), await gains("coder.token old.yaml")]).toEqual([[], []]);
  expect(await gains("coder.token other.token")).toEqual([expect.stringMatching(/^root did/)]);
  desk.write("bad.token", desk.read("coder.token").replace('"ci"', '"cd"'));
  for (const file of ["bad.token", "missing", "home/keys/root.pub"])
    expect((await desk.run(`grant diff old.yaml ${file}`)).status).toBe(2);
});

test.each([
  ["path matches src/*.ts", "path matches src/**", 1],
  ["path matches **/*.md", "path matches **/*", 1],
  ["path matches /app/*.ts", "path matches **/*.ts", 1],
  ["path matches /app/src/**", "path under /app", 1],
  ["amount<=100", "optional amount<=50", 1],
  ["env!=prod", "optional env!=prod", 1],
  ["path matches src/**", "path matches src/*.ts", 0],
  ["path under /app", "path matches **/*.md", 0],
  ["path matches **/*.md", "path under /app", 0],
  ["path matches /app/** except **/.env", "path matches /app/src/**", 0],
  ["optional amount<=100", "amount>=5", 0],
])("attenuate: under %s, a link with %s exits %i, though it leaves the deny out", async (held, asked, status) => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  const grant = (where, more = {}) => JSON.stringify({ version: 1, allow: [{ actions: "read", where }], ...more });
  desk.write("parent.json", grant(held, { deny: OLD.deny }));
  desk.write("child.json", grant(asked));
  await desk.ok("delegate --key root --to coder --grant parent.json -o coder.token");
  expect((await desk.run("attenuate coder.token --to coder --grant child.json")).status).toBe(status);
});
