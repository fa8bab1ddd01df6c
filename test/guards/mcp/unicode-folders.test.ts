/** A folder whose name is in one Unicode form on disk, and in the other in the token. */
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { connected, guard, mcpDesk, node, packaged, refusalIn, sign, textOf, tools, transportTo } from "./support.js";

const [NFC, NFD] = ["caf\u00e9", "cafe\u0301"];

test("both spellings reach the one folder, and a second folder of that name stays out", async () => {
  const desk = await mcpDesk();
  const at = (path: string) => desk.path(`srv/${path}`);
  desk.write(`srv/${NFD}/menu.md`, "the menu");
  symlinkSync(desk.write("srv/secret.txt", "the secret"), at(`${NFD}/link`));
  const server = node(packaged("server-filesystem"), desk.path("srv"));
  const mint = `delegate --key root --to coder --catalogue files.json --class read --under ${at(NFC)}`;
  await desk.ok(tools(server, "-o files.json"), `${mint} -o coder.token`);
  const client = await connected(transportTo(desk, sign(guard(server))));
  const read = (path: string) => client.callTool({ name: "read_text_file", arguments: { path: at(path) } });

  for (const folder of [NFC, NFD]) {
    expect(textOf(await read(`${folder}/menu.md`))).toBe("the menu");
    expect(refusalIn(await read(`${folder}/link`))).toBe("argument_not_allowed");
  }
  desk.write(`srv/${NFC}/menu.md`, "another menu");
  expect(textOf(await read(`${NFC}/menu.md`))).toBe("another menu");
  expect(textOf(await read(`${NFD}/menu.md`))).toContain("differs only in its Unicode form");
  expect(await desk.ok("audit --root root")).toContain("3 allowed, 3 refused");
  await desk.ok(`${mint} -o later.token`);
  expect(desk.read("later.token")).not.toContain(NFD);
});

test("--under adds no spelling that the parent lacks", async () => {
  const desk = await mcpDesk();
  desk.write(`srv/${NFD}/menu.md`, "the menu");
  const [server, folder] = [node(packaged("server-filesystem"), desk.path("srv")), desk.path(`srv/${NFC}`)];
  await desk.ok(
    tools(server, "-o files.json"),
    `delegate --key root --to coder --read read_text_file --where 'path under ${folder}' --depth 1 -o wide.token`,
    `attenuate wide.token --to coder --catalogue files.json --tool read_text_file --under ${folder} -o narrow.token`,
  );
  expect(desk.read("narrow.token")).not.toContain(NFD);
});

test.for([
  [`--where 'path under /srv/${NFC}'`, `path=/srv/${NFD}/a`, "Unicode form: write it in NFC"],
  [`--where 'path in /srv/${NFD}'`, `path=/srv/${NFC}`, "Unicode form: write it in NFD"],
  [`--resource ${NFC}/*`, `resource=${NFD}/a`, "Unicode form: write it in NFC"],
  [`--where 'path under /srv/${NFC}'`, `path=/etc/${NFD}`, undefined],
])("with no disk to look at, %s refuses %s", async ([bounds, argument, cause]) => {
  const desk = await mcpDesk();
  await desk.ok(`delegate --key root --to coder --action read ${bounds} -o own.token`);
  const { status, stderr } = await desk.run(`invoke own.token --action read --arg ${argument}`);
  expect([status, /Unicode form.*/.exec(stderr)?.[0]]).toEqual([1, cause]);
});
