import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { connected, guard, mcpDesk, node, packaged, refusalIn, sign, textOf, tools, transportTo } from "./support.js";

async function served(choice: string) {
  const desk = await mcpDesk();
  desk.write("srv/docs/guide.md", "the guide");
  desk.write("srv/docs-private/plan.md", "the plan");
  desk.write("srv/secret.txt", "the secret");
  const server = node(packaged("server-filesystem"), desk.path("srv"));
  await desk.ok(
    tools(server, "-o files.json"),
    `delegate --key root --to coder --catalogue files.json ${choice} --under ${desk.path("srv/docs")} -o coder.token`,
  );
  const client = await connected(transportTo(desk, sign(guard(server))));
  const at = (path: string) => `${desk.folder}/srv/${path}`;
  return { desk, client, at, call: (name: string, args: object) => client.callTool({ name, arguments: args }) };
}

test("the official client reads one folder, is refused the rest, and the audit shows each call", async () => {
  const { desk, client, at, call } = await served("--class read");
  symlinkSync(at("secret.txt"), at("docs/link.txt"));

  const listed = (await client.listTools()).tools.map(({ name }) => name);
  expect(listed).toContain("read_multiple_files");
  expect(listed).not.toContain("write_file");
  expect(textOf(await call("read_text_file", { path: at("docs/guide.md") }))).toBe("the guide");
  expect(textOf(await call("read_multiple_files", { paths: [at("docs/guide.md")] }))).toContain("the guide");

  const refused = [
    await call("read_text_file", { path: at("docs/../secret.txt") }),
    await call("read_text_file", { path: at("docs/link.txt") }),
    await call("read_text_file", { path: at("docs-private/plan.md") }),
    await call("read_multiple_files", { paths: [at("docs/guide.md"), at("secret.txt")] }),
    await call("write_file", { path: at("docs/new.md"), content: "x" }),
  ];
  const codes = [...Array(4).fill("argument_not_allowed"), "action_not_allowed"];
  expect(refused.map(refusalIn)).toEqual(codes);
  expect(refused.map(({ isError }) => isError)).toEqual(Array(5).fill(true));
  expect(textOf(refused[2])).toContain(`The token's limit: path under ${at("docs")}`);
  expect(textOf(refused[1])).not.toContain("secret");
  expect(desk.exists("srv/docs/new.md")).toBe(false);

  const calls = (await desk.json("audit log")).records.filter(({ kind }) => kind === "action");
  expect(calls.map(({ code, verdict }) => code ?? verdict)).toEqual(["allowed", "allowed", ...codes]);
  expect(calls[0]).toMatchObject({ action: "read_text_file", args: { path: at("docs/guide.md") } });
  expect(await desk.ok("audit --root root")).toContain("2 allowed, 5 refused");
  const traced = (await desk.json("audit trace srv/docs/guide.md")).calls;
  expect(traced.map(({ seq }) => seq)).toEqual(calls.slice(1).map(({ seq }) => seq));
});

test("a write cannot leave the folder by any kind of link, or by a move", async () => {
  const { desk, at, call } = await served("--class reversible,write");
  symlinkSync(at("made.txt"), at("docs/dangling"));
  symlinkSync("../docs-private", at("docs/out"));
  symlinkSync("../docs-private", at("docs/cafe\u0301"));
  symlinkSync("loop", at("docs/loop"));
  symlinkSync(".", at("docs/here"));
  for (const path of ["dangling", "out/new.md", "out/a/b/c.md", "caf\u00e9/plan.md", "out /plan.md", "loop"]) {
    expect(refusalIn(await call("write_file", { path: at(`docs/${path}`), content: "x" })), path).toBe(
      "argument_not_allowed",
    );
  }
  for (const [source, destination] of [
    ["docs/guide.md", "guide.md"],
    ["secret.txt", "docs/secret.txt"],
  ]) {
    expect(refusalIn(await call("move_file", { source: at(source), destination: at(destination) }))).toBe(
      "argument_not_allowed",
    );
  }
  expect(desk.read("srv/docs-private/plan.md")).toBe("the plan");

  await call("create_directory", { path: at("docs/a/b") });
  await call("move_file", { source: at("docs/here/guide.md"), destination: at("docs/a/b/guide.md") });
  expect(desk.read("srv/docs/a/b/guide.md")).toBe("the guide");
});

test("a 5 MB argument is signed, checked and written", async () => {
  const { desk, at, call } = await served("--tool write_file");
  const content = "0123456é\n".repeat(500_000);
  expect((await call("write_file", { path: at("docs/big.txt"), content })).isError).toBeFalsy();
  expect(sha256(desk.read("srv/docs/big.txt"))).toBe(sha256(content));
});
