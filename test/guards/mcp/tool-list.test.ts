/** Reading a server's list of tools: its pages, and the schemas in it. */
import { expect, test } from "vitest";
import { catalogueOf } from "../../../src/guards/mcp/client/catalogue.js";
import { MethodPolicy } from "../../../src/guards/mcp/guard/methods.js";
import { ambiguousArguments } from "../../../src/guards/mcp/guard/tool-checks.js";
import { Declined, listTools } from "../../../src/guards/mcp/protocol/tool-list.js";
import { guard, hosted, mcpDesk, rawClient, refusalIn, sign, tools } from "./support.js";

const text = { type: "string" };
const taking = (properties) => ({ type: "object", properties });
const file = taking({ path: text });
const entryOf = (inputSchema) => catalogueOf([{ name: "tool", inputSchema }]).tools[0];

test.for([
  ["is followed", { first: ["a", ""], "": ["b"] }, ["a", "b"]],
  ["ends the list if it repeats", { first: ["a", ""], "": ["a", ""] }, ["a"]],
  ["ends the list if it starts again", { first: ["a", "2"], 2: ["b", ""], "": ["a", "2"] }, ["a", "b"]],
  ["ends the list if it is refused", { first: ["a", ""] }, ["a"]],
])("an empty cursor %s", async ([, pages, names]) => {
  const listing = await listTools(async (_, { cursor = "first" }) => {
    if (!pages[cursor]) throw new Declined("server_unavailable", "no such cursor");
    return { tools: [{ name: pages[cursor][0] }], nextCursor: pages[cursor][1] };
  });
  expect([...listing.tools.keys()]).toEqual(names);
});

test.for([
  { $ref: "#/$defs/In", $defs: { In: file } },
  { $ref: "#/definitions/a~1b%20c", definitions: { "a/b c": file } },
  { $ref: "#in", $defs: { In: { $anchor: "in", ...file } } },
  { allOf: [{ $ref: "#" }, { $ref: "#/$defs/all/0" }], $defs: { all: [file] } },
  { anyOf: [taking({ path: { type: "null" } }), { oneOf: [file] }] },
  { if: {}, else: file, $ref: "other.json#/x" },
  { ...taking({ path: { $ref: "#/$defs/text" } }), $defs: { text } },
])("the path is found in %j", (schema) => {
  expect(entryOf(schema)).toEqual({ name: "tool", class: "write", arguments: ["path"], paths: ["path"] });
});

test("references lead to nested paths and to choices, and a circle or an explosion of them ends", () => {
  const $defs = { file, choice: { enum: ["crm"] } };
  const properties = { source: { $ref: "#/$defs/choice" }, edits: { items: { $ref: "#/$defs/file" } } };
  expect(entryOf({ properties, $defs })).toMatchObject({ paths: [], nested_paths: ["edits.path"] });
  expect(entryOf(taking({ path: text, child: { $ref: "#" } })).nested_paths).toEqual(["child.path"]);
  const levels = Array.from({ length: 40 }, (_, n) => ({ $ref: `#/levels/${n + 1}` })).map((a) => taking({ a, b: a }));
  expect(entryOf({ $ref: "#/levels/0", levels }).nested_paths).toEqual(["a.*", "b.*"]);
});

test("two spellings of a name are distinct only if the schema always lists both", () => {
  const both = [taking({ file_path: text }), taking({ filePath: text })];
  const codeFor = (inputSchema) =>
    ambiguousArguments({ args: { file_path: "a", filePath: "b" } }, { inputSchema })?.code;
  expect([codeFor({ allOf: both }), codeFor({ anyOf: both })]).toEqual([undefined, "argument_unsafe"]);
});

test("a token made from a catalogue bounds an argument that is behind a reference", async () => {
  const listed = [{ name: "read", inputSchema: { $ref: "#/$defs/In", $defs: { In: { anyOf: [file] } } } }];
  const { url } = await hosted(async (request, response) => {
    const { id } = JSON.parse((await request.toArray()).join("") || "{}");
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { tools: listed, nextCursor: "" } }));
  });
  const desk = await mcpDesk();
  await desk.ok(tools(url, "-o tools.json"));
  await desk.ok("delegate --key root --to coder --catalogue tools.json --tool read --under /srv -o coder.token");
  const { call } = rawClient(desk, sign(guard(url)));
  expect(refusalIn(await call("read", { path: "/etc/a" }))).toBe("argument_not_allowed");
  await call("read", { path: "/srv/a" });
  expect(await desk.statuses()).toEqual(["ok"]);
});

test.for([
  [["resources/read"], { tasks: { cancel: {} }, resources: {} }],
  [["tasks/list", "resources/*"], { tasks: { list: {}, cancel: {} }, resources: { subscribe: true } }],
])("with %j open, only what is open is advertised", ([open, advertised]) => {
  const offered = { tasks: { list: {}, cancel: {} }, resources: { subscribe: true } };
  expect(new MethodPolicy(open).advertised(offered)).toEqual(advertised);
});
