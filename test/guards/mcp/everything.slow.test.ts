import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { finished } from "../../support/cli.js";
import {
  connected,
  eventually,
  fixture,
  guard,
  listening,
  mcpDesk,
  node,
  packaged,
  sign,
  textOf,
  transportTo,
} from "./support.js";

const STDIO = node(packaged("server-everything"), "stdio");
const OPEN = "--allow-method resources/*,prompts/*,completion/complete,tasks/list";

const CALLS = {
  echo: { message: "naïve 🚀\n\u2028" },
  "get-sum": { a: 0.1, b: 1e21 },
  "get-tiny-image": {},
  "get-annotated-message": { messageType: "error" },
  "get-structured-content": { location: "Chicago" },
  "get-resource-links": { count: 99 },
  "get-roots-list": {},
  "trigger-sampling-request": { prompt: "hello" },
  "trigger-elicitation-request": {},
  "no-such-tool": {},
};

/** Everything that a client can observe in one visit. */
async function visit(desk, target) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { sampling: {}, elicitation: {}, roots: {} } },
  );
  client.setRequestHandler(CreateMessageRequestSchema, ({ params }) => ({
    role: "assistant",
    model: "none",
    content: params.messages[0].content,
  }));
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "test" } }));
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///srv", name: "srv" }] }));
  const transport = transportTo(desk, target);
  const heard = [];
  transport.onmessage = (message) => heard.push(message);
  await connected(transport, client);
  await eventually(async () =>
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("get-roots-list"),
  );

  const seen = {
    server: [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()],
    tools: await client.listTools(),
  };
  for (const [name, args] of Object.entries(CALLS)) {
    seen[name] = await client.callTool({ name, arguments: args });
  }
  const slow = {
    name: "trigger-long-running-operation",
    arguments: { duration: 0.2, steps: 4 },
    _meta: { progressToken: "p" },
  };
  seen.slow = await client.callTool(slow);
  seen.progress = heard.filter(({ method }) => method === "notifications/progress").map(({ params }) => params);

  const stop = new AbortController();
  const cancelled = client.callTool({ ...slow, arguments: { duration: 60, steps: 600 } }, undefined, {
    signal: stop.signal,
    onprogress: () => stop.abort("enough"),
  });
  seen.cancelled = await cancelled.catch(({ message }) => message);

  const { resources } = await client.listResources();
  seen.resources = [resources, await client.listResourceTemplates(), await client.readResource(resources[0])];
  seen.missing = await client.readResource({ uri: "demo://nothing" }).catch(({ code, message }) => ({ code, message }));
  seen.prompts = [
    await client.listPrompts(),
    await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }),
  ];
  seen.completion = await client.complete({
    ref: { type: "ref/prompt", name: "completable-prompt" },
    argument: { name: "department", value: "E" },
  });
  seen.small = [
    await client.ping(),
    await client.setLoggingLevel("debug"),
    await client.subscribeResource(resources[0]),
  ];
  await client.callTool({ name: "toggle-subscriber-updates", arguments: {} });
  await eventually(() => expect(heard.map(({ method }) => method)).toContain("notifications/resources/updated"));
  await client.callTool({ name: "toggle-subscriber-updates", arguments: {} });
  return seen;
}

let direct: Awaited<ReturnType<typeof visit>>;

test.each([
  ["stdio", "stdio", "stdio"],
  ["stdio", "http", "stdio"],
  ["http", "stdio", "http"],
  ["http", "http", "http"],
])(
  "server-everything is the same through the pair: client %s sign %s guard %s server",
  async (first, second, third) => {
    const desk = await mcpDesk();
    direct ??= await visit(desk, STDIO);
    expect(direct.progress.map(({ progress }) => progress)).toEqual([1, 2, 3, 4]);
    expect(textOf(direct["trigger-sampling-request"])).toContain("hello");

    const server = third === "http" ? await listening(desk, fixture("everything-http.js")) : STDIO;
    const guarded =
      second === "http" ? await listening(desk, guard(server, `${OPEN} --listen 0`)) : guard(server, OPEN);
    const signed =
      first === "http" ? await listening(desk, sign(guarded, "--listen 0 --proof-in meta")) : sign(guarded);
    expect(await visit(desk, signed)).toEqual(direct);
    expect(new Set(await desk.verdicts())).toEqual(new Set(["allowed"]));
    expect((await desk.statuses()).filter((status) => status !== "ok")).toEqual(["error", "error", "cancelled"]);
  },
);

test("a task that a signed call starts can be followed to its result", async () => {
  const desk = await mcpDesk();
  const client = await connected(transportTo(desk, sign(guard(STDIO))));
  await client.listTools();
  const steps = [];
  const call = { name: "simulate-research-query", arguments: { topic: "tides" } };
  for await (const step of client.experimental.tasks.callToolStream(call, undefined, { task: {} })) steps.push(step);
  expect(textOf(steps.at(-1).result)).toContain("tides");
  expect(await desk.statuses()).toEqual(["task"]);
});

test("the official client shows why a task was refused, and is not offered a list of tasks", async () => {
  const desk = await mcpDesk({ action_scope: ["echo"] });
  const client = await connected(transportTo(desk, sign(guard(node(packaged("server-everything"), "stdio")))));
  expect(Object.keys(client.getServerCapabilities().tasks).sort()).toEqual(["cancel", "requests"]);
  const steps = [];
  const call = { name: "simulate-research-query", arguments: { topic: "tides" } };
  for await (const step of client.experimental.tasks.callToolStream(call, undefined, { task: {} })) steps.push(step);
  const [{ verdict }] = await desk.records("action");
  const message = expect.stringContaining("trustchain refused this call, and the tool did not run");
  expect(steps).toMatchObject([
    { type: "error", error: { message, data: { "trustchain/refusal": { code: verdict } } } },
  ]);
});

test("the conformance suite gives each scenario the same verdict through the pair as directly", async () => {
  const desk = await mcpDesk();
  const verdicts = async (url: string) => {
    const { stdout } = await finished(desk.spawn(process.execPath, [packaged("conformance"), "server", "--url", url]));
    return Object.fromEntries(
      [...stdout.matchAll(/^([✓✗]) (\S+): \d+ passed/gm)].map(([, mark, name]) => [name, mark === "✓"]),
    );
  };
  const server = await listening(desk, fixture("everything-http.js"));
  const guarded = await listening(desk, guard(server, `${OPEN} --listen 0`));
  const [alone, paired] = [await verdicts(server), await verdicts(await listening(desk, sign(guarded, "--listen 0")))];
  expect(Object.values(alone).filter(Boolean).length).toBeGreaterThan(10);
  // The listener checks Host and Origin, and the server alone does not.
  expect(paired).toEqual({ ...alone, "dns-rebinding-protection": true });
});
