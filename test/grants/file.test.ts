import { describe, expect, test } from "vitest";
import { newDesk } from "../support/cli.js";

const GRANT = `version: 1
intent: fix the failing tests
ttl: 8h
depth: 2
allow:
  - actions: [shell]
    where: command runs npm test, git status, git diff *
  - actions: [read]
    class: read
    where: path under /app
  - actions: [refund]
    where: [order.amount<=50, optional note prefix ticket-]
ask:
  - actions: [refund]
    where: order.amount<=500
deny:
  - actions: [read, write]
    where: path matches **/.env*
`;

async function minted(grant = GRANT, flags = "") {
  const desk = newDesk();
  await desk.keys("root", "coder", "sub");
  desk.write("grant.yaml", grant);
  const result = await desk.json(`delegate --key root --to coder --grant grant.yaml -o coder.token ${flags}`);
  const call = async (action: string, args: object, token = "coder.token") => {
    await desk.run([
      "invoke",
      token,
      "--action",
      action,
      "--args",
      JSON.stringify(args),
      "--force",
      "-o",
      "proof.json",
    ]);
    return (await desk.json("verify proof.json --root root --record")).error?.code ?? "allowed";
  };
  return { desk, result, call };
}

test("deny comes first, then allow, then ask, and the audit agrees", async () => {
  const { desk, call } = await minted();
  expect(await call("read", { path: "/app/a" })).toBe("allowed");
  expect(await call("read", { path: "/app/.env" })).toBe("argument_not_allowed");
  expect(await call("shell", { command: "npm test && git diff a" })).toBe("allowed");
  expect(await call("refund", { order: { amount: 50 } })).toBe("allowed");
  expect(await call("refund", { order: { amount: 501 } })).toBe("argument_not_allowed");
  expect(await call("write", {})).toBe("action_not_allowed");
  const large = { order: { amount: 51 } };
  expect(await call("refund", large)).toBe("approval_required");
  await desk.ok("approve --pending --key root --yes");
  expect([await call("refund", large), await call("refund", large)]).toEqual(["allowed", "approval_required"]);
  expect(await desk.json("audit --root root")).toMatchObject({ exit: 0 });
});

test("inspect prints each rule as it was written", async () => {
  const shown = await (await minted()).desk.ok("inspect coder.token");
  for (const rule of [
    "command runs npm test, git status, git diff *",
    "order.amount<=50 and optional note prefix ticket-",
    "deny read, write where path matches **/.env*",
    "read (read)",
  ])
    expect(shown).toContain(rule);
});

test("a child's entries narrow its parent's, and one that asks for more is not signed", async () => {
  const { desk, call } = await minted();
  const child = (entry: string) => {
    desk.write("child.yaml", `version: 1\nallow:\n  - ${entry}\n`);
    return desk.json("attenuate coder.token --to sub --grant child.yaml -o sub.token");
  };
  for (const entry of [
    "{actions: fetch}",
    "{actions: read, where: path under /etc}",
    "{actions: shell, where: command runs git diff **}",
    "{actions: refund, where: order.amount<=501}",
    "{actions: shell, class: read}",
  ])
    expect(await child(entry), entry).toMatchObject({ exit: 1, error: { code: "would_widen" } });
  for (const entry of [
    "{actions: refund, where: order.amount<=100}",
    "{actions: shell, where: command runs git diff src *}",
    "{actions: read}",
  ])
    expect(await child(entry), entry).toMatchObject({ exit: 0 });
  const read = (path: string) => call("read", { path }, "sub.token");
  expect([await read("/app/a"), await read("/app/.env"), await read("/etc/a")]).toEqual([
    "allowed",
    "argument_not_allowed",
    "argument_not_allowed",
  ]);
});

test("each field makes the caveat that its flag does", async () => {
  const fields = `expires: 2099-01-01T00:00:00Z\nnot-before: 2020-01-01\ndepth: 1\naudience: [ci, prod]\nmax_cost: 0.5\nmax_uses: 3\nbudget: 10\nresource: a/*\nwhere: "go: env!=prod"\nonly_args: [env, cost]\ncontext: {team: "007"}\ncustom: n=[1]\nrequire_approval: go\napprovers: [root, sub]\nthreshold: 2\ndecay: [[read, write], []]\nintent: why`;
  const flags = `--expires 2099-01-01T00:00:00Z --not-before 2020-01-01 --depth 1 --audience ci,prod --max-cost 0.5 --max-uses 3 --budget 10 --resource a/* --where 'go: env!=prod' --only-args env,cost --context team=007 --custom n=[1] --require-approval go --approvers root,sub --threshold 2 --decay read+write,none --intent why`;
  const { desk, result } = await minted(`version: 1\nallow: [{actions: go}]\n${fields}\n`);
  const typed = await desk.json(`delegate --key root --to coder --action go ${flags}`);
  expect(result.token.caveats.filter(({ type }) => type !== "entries")).toEqual(typed.token.caveats);
});

test("JSON, and YAML as Windows saves it, give the same token", async () => {
  const value = { version: 1, allow: [{ actions: ["go"], where: "a!=1" }] };
  const utf16 = Buffer.from("\ufeffversion: 1\r\nallow:\r\n- actions: go\r\n  where: a!=1\r\n", "utf16le");
  for (const file of [JSON.stringify(value, null, "\t"), utf16])
    expect((await minted(file)).result.token.caveats).toContainEqual({
      type: "entries",
      value: { allow: [{ actions: ["go"], where: ["a!=1"] }] },
    });
});

test("a flag may tighten the file, and never loosen or replace it", async () => {
  expect((await minted(GRANT, "--depth 1 --max-uses 2")).result.rights).toMatchObject({
    depth: 1,
    limits: expect.arrayContaining(["2 use(s) in all"]),
  });
  for (const flags of ["--ttl 9h", "--intent other", "--action deploy", "--portable"])
    expect((await minted(GRANT, flags)).result, flags).toMatchObject({ exit: 2 });
});

test("it warns of ** and of a grant that allows nothing", async () => {
  expect((await minted("version: 1\nallow: [{actions: sh, where: c runs git **}]")).result.warnings).toEqual([
    expect.stringContaining("any option"),
  ]);
  expect((await minted("version: 1\ndeny: [{actions: sh}]")).result.warnings).toEqual([
    expect.stringContaining("refuses every call"),
  ]);
});

describe("a fault is refused with its line", () => {
  const entry = "version: 1\nallow:\n  - actions: go\n";
  test.each([
    [`${entry}max_use: 1`, 'line 4: unknown field "max_use"'],
    [`${entry}    when: a=1`, 'line 4: unknown field "when"'],
    [`${entry}    where:\n      - a=1\n      - a<=x`, "line 6: expected a number"],
    [`${entry}    where: [a in b,c]`, 'line 4: cannot read the rule "c"'],
    [`${entry}    where:`, "line 4: where is empty"],
    [`${entry}    where: []`, "line 4: where is an empty list"],
    [`${entry}    where: "go: a=1"`, "line 4: a rule in an entry cannot name actions"],
    [`${entry}deny:\n  - actions: a\n    class: read`, "line 6: a deny entry has no class"],
    [`${entry}require_approval: a\napprovers: [b, b]\nthreshold: 2`, "line 6: the threshold must be from 1"],
    [`${entry}require_approval: a\napprovers: b\nthreshold: 0`, "line 6: the threshold must be from 1"],
    [`${entry}resource: a/*\nany_resource: true`, "line 5: any_resource cannot be given with resource"],
    [`${entry}    class: harmless`, "line 4: expected one of read"],
    [`${entry}ttl: 8`, "line 4: ttl must be a duration"],
    [`${entry}allow: []`, "line 4: not valid YAML"],
    [`${entry}max_uses: 1\nmax-uses: 9`, "line 5: max_uses is given twice"],
    [`${entry}deny:\n  - actions: "*"`, "line 5: actions must be an action's exact name"],
    [`${entry}deny:\n  - where: a=1`, "line 5: an entry must name its actions"],
    ['{"version": 1,\n"allow": [{"actions": ["go"]}],\n"dept": 1}', 'line 3: unknown field "dept"'],
    ["version: 2\nallow: [{actions: go}]", "line 1: version must be 1"],
    ["allow: [{actions: go}]", "must have version: 1"],
    ["version: 1", "at least one"],
    ["", "empty"],
  ])("%j", async (text, message) => {
    const desk = newDesk();
    desk.write("grant.yaml", text);
    expect(await desk.json("grant test grant.yaml --calls -", { input: "" })).toMatchObject({
      exit: 2,
      error: { message: expect.stringContaining(message) },
    });
  });
});

test("a kernel takes the new rules too", async () => {
  const { desk, call } = await minted("version: 1\nallow: [{actions: sh}]");
  desk.write(
    "kernel.yaml",
    "deny:\n  - where: c runs rm *\n  - where: p matches **/.env*\n  - where: env not in dev\n",
  );
  await desk.ok("kernel freeze kernel.yaml --key root");
  for (const args of [{ c: "ls; /bin/rm -f x" }, { p: "/a/.env" }, { env: "prod" }])
    expect(await call("sh", args)).toBe("kernel_denied");
  expect(await call("sh", { c: "ls", p: "/a", env: "dev" })).toBe("allowed");
});
