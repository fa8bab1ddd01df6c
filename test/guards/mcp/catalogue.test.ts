import { expect, test } from "vitest";
import { catalogueOf } from "../../../src/guards/mcp/client/catalogue.js";
import { deskWithKeys, expectFailure } from "../../cli/story.js";
import { node, packaged, tools } from "./support.js";

const entry = (name: string, kind: string, paths: string[], more = {}) => ({
  name,
  class: kind,
  arguments: paths,
  paths,
  ...more,
});
const TOOLS = [
  entry("read", "read", ["path"]),
  entry("read_many", "read", ["paths"]),
  entry("roots", "read", []),
  entry("patch", "write", ["path"], { nested_paths: ["edits.file"] }),
  entry("move", "write", ["source", "destination"]),
];

function withCatalogue(listed: object[] = TOOLS) {
  const desk = deskWithKeys();
  desk.write("tools.json", JSON.stringify({ type: "catalogue/1", tools: listed }));
  return desk;
}

const DELEGATE = "delegate --key root --to coder --no-record";
const valuesOf = ({ caveats }, kind: string) => caveats.filter(({ type }) => type === kind).map(({ value }) => value);

test("mcp tools shows the reference file server's classes and paths, and writes them one a line", async () => {
  const desk = deskWithKeys();
  const table = await desk.ok(tools(node(packaged("server-filesystem"), desk.folder), "-o files.json"));
  expect(table).toMatch(/^read_multiple_files +read +paths \(path\)$/m);
  expect(table).toMatch(/^create_directory +reversible +path \(path\)$/m);
  expect(table).toMatch(/^move_file +write +source \(path\), destination \(path\)$/m);
  expect(table).toMatch(/^search_files +read +path \(path\), pattern, excludePatterns$/m);
  expect(desk.read("files.json").split("\n")).toContain(
    '  {"name":"write_file","class":"write","arguments":["path","content"],"paths":["path"]},',
  );
});

test("a path is told by its name, format and type, and a tool with no annotations is a write", () => {
  const text = { type: "string" };
  const paths = {
    repo_path: text,
    outputDir: text,
    fileName: text,
    "target-directories": { type: "array", items: text },
    cwd: { anyOf: [text, { type: "null" }] },
    to: { format: "file-path" },
  };
  const others = {
    profile: text,
    xpath: text,
    resource: text,
    max_files: { type: "integer" },
    source: { enum: ["crm"] },
    edits: { type: "array", items: { properties: { file: text } } },
  };
  expect(catalogueOf([{ name: "tool", inputSchema: { properties: { ...paths, ...others } } }]).tools).toMatchObject([
    { class: "write", paths: Object.keys(paths), nested_paths: ["edits.file"] },
  ]);
});

test("--under bounds every path argument, and leaves out the tools that it cannot bound", async () => {
  const desk = withCatalogue();
  const ran = await desk.run(`${DELEGATE} --catalogue tools.json --class read,write --under /srv/docs`);
  const token = JSON.parse(ran.stdout);
  expect(valuesOf(token, "action_scope")).toEqual([["move", "read", "read_many"]]);
  expect(valuesOf(token, "scope_decay")[0].classes).toEqual({ read: "read", read_many: "read" });
  const aims = { path: "read", paths: "read_many", source: "move", destination: "move" };
  expect(valuesOf(token, "arg")).toEqual(
    Object.entries(aims).map(([name, tool]) => ({ rule: "under", name, folders: ["/srv/docs"], actions: [tool] })),
  );
  expect(ran.stderr).toContain("cannot bound them: roots, patch");
});

test("attenuate takes from a class only what the parent has, and cannot widen the folder", async () => {
  const desk = withCatalogue();
  await desk.ok(`${DELEGATE} --catalogue tools.json --tool read,move,roots --under /srv --depth 1 -o coder.token`);
  const narrow = (rest: string) =>
    desk.json(`attenuate coder.token --to sub --no-record --catalogue tools.json ${rest}`);
  expect(valuesOf((await narrow("--class read --under /srv/docs")).token, "action_scope")).toEqual([["read"]]);
  expect((await narrow("--class read --under /etc")).error.code).toBe("would_widen");
  expect((await narrow("--tool read_many")).error.code).toBe("would_widen");
});

test.each([
  ["--class read --under /srv", "--catalogue is required"],
  ["--catalogue tools.json --under /srv", "needs --class or --tool"],
  ["--catalogue tools.json --class read", "resource bounds"],
  ["--catalogue tools.json --class read --under docs", "an absolute path"],
  ["--catalogue tools.json --class read --under /srv/*", "an absolute path"],
  ["--catalogue tools.json --class reversible --under /srv", "no tool in the catalogue fits"],
  ["--catalogue tools.json --tool raed --under /srv", 'no tool "raed"'],
  ["--catalogue tools.json --class read --action move --under /srv", "cannot be used with --action"],
])("%s is refused", async (words, cause) => {
  expectFailure(await withCatalogue().run(`${DELEGATE} ${words}`), 2, cause);
});

test.each([
  [[entry("a", "raed", ["path"])], "tools.0.class"],
  [[entry("a", "read", ["path"]), entry("a", "write", ["path"])], "listed twice"],
  [[entry("a", "read", ["path"], { paths: ["pth"] })], '"pth" is not an argument'],
])("a slip in an edited catalogue is named: %j", async (listed, cause) => {
  expectFailure(
    await withCatalogue(listed).run(`${DELEGATE} --catalogue tools.json --class read --under /srv`),
    2,
    cause,
  );
});
