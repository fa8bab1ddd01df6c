/** Grant files at a guard, with the official client and the reference file server. */
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { unboundArgument } from "../../../src/guards/mcp/guard/tool-checks.js";
import { openToken } from "../../../src/index.js";
import { newDesk } from "../../support/cli.js";
import { tokenOf } from "../../support/core.js";
import { connected, guard, node, packaged, refusalIn, sign, transportTo } from "./support.js";

async function served(flags = "") {
  const desk = newDesk();
  await desk.keys("root", "coder");
  for (const name of ["docs/guide.md", "docs/.env", "other.md"]) desk.write(`srv/${name}`, name);
  const at = (path: string) => desk.path(`srv/${path}`);
  desk.write(
    "grant.yaml",
    `version: 1\nallow:\n  - {actions: read_text_file, where: "path matches ${at("docs")}/**"}\ndeny:\n  - {actions: read_text_file, where: path matches **/.env}\n`,
  );
  await desk.ok("delegate --key root --to coder --grant grant.yaml -o coder.token");
  const client = await connected(transportTo(desk, sign(guard(node(packaged("server-filesystem"), at("")), flags))));
  const call = async (name: string, path: string, rest = {}) =>
    refusalIn(await client.callTool({ name, arguments: { path: at(path), ...rest } })) ?? "ran";
  return { desk, client, at, call };
}

test("allow and deny entries hold for real paths", async () => {
  const { at, call } = await served();
  for (const [link, target] of [
    ["out", "other.md"],
    ["secret", "docs/.env"],
    ["fine", "docs/guide.md"],
  ])
    symlinkSync(at(target), at(`docs/${link}`));
  const codes = [];
  for (const name of ["guide.md", "fine", ".env", "out", "secret"])
    codes.push(await call("read_text_file", `docs/${name}`));
  expect(codes).toEqual(["ran", "ran", ...Array(3).fill("argument_not_allowed")]);
});

test("an observing guard lets through what only the token refuses, and the audit never calls that allowed", async () => {
  const { desk, client, call } = await served("--observe");
  const write = (name: string) => call("write_file", name, { content: "a b" });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("write_file");
  expect([
    await call("read_text_file", "docs/guide.md"),
    await call("read_text_file", "other.md"),
    await write("new.md"),
  ]).toEqual(["ran", "ran", "ran"]);
  desk.write("kernel.yaml", "deny:\n  - where: path matches **/banned*\n");
  await desk.ok("kernel freeze kernel.yaml --key root");
  expect(await write("banned.md")).toBe("kernel_denied");
  await desk.ok("pause coder");
  expect(await write("paused.md")).toBe("paused");
  await desk.ok("resume coder --key root", "revoke coder.token --key root");
  expect(await write("revoked.md")).toBe("link_revoked");
  expect(["new", "banned", "paused", "revoked"].map((name) => desk.exists(`srv/${name}.md`))).toEqual([
    true,
    false,
    false,
    false,
  ]);

  expect(await desk.json("audit --root root")).toMatchObject({
    exit: 0,
    finding_counts: { observed: 2 },
    logs: [{ counts: { calls: { allowed: 1, observed: 2 } } }],
  });
  const { records } = await desk.json("audit log --verdict observed");
  expect(records.map(({ code }) => code)).toEqual(["argument_not_allowed", "action_not_allowed"]);
  expect(await desk.ok(`audit show ${records[0].seq}`)).not.toContain("Authorised");
  await desk.ok("grant suggest -o learned.yaml");
  expect((await desk.json("grant test learned.yaml --verdict allowed,observed")).counts).toEqual({
    allow: 3,
    ask: 0,
    refuse: 0,
  });
});

test("a dotted name must reach the tool in the way that the call gives it", () => {
  const tool = {
    inputSchema: { properties: { order: { properties: { items: { items: { properties: { price: {} } } } } } } },
  };
  const code = (rule: string, args: object) =>
    unboundArgument(openToken(tokenOf({ where: rule })), { action: "buy", args }, tool, [])?.code;
  expect(code("order.items.price<=5", { order: { items: [{ price: 1 }] } })).toBeUndefined();
  expect(code("order.items.price<=5", { "order.items.price": 1, order: {} })).toBe("argument_unbound");
  expect(code("order.items.price<=5", { order: { "items.price": 1 } })).toBe("argument_unbound");
  expect(code("order.total<=5", { order: { total: 1 } })).toBe("argument_unbound");
});
