/** Each framework's real package, with a scripted model that calls the tools in turn. */
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import * as openai from "@openai/agents";
import * as ai from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as langchain from "langchain";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import * as forAi from "../../src/sdk/ai.js";
import * as forLangchain from "../../src/sdk/langchain.js";
import * as forOpenai from "../../src/sdk/openai-agents.js";
import { leadDesk } from "./desk.js";

const schema = z.object({ amount: z.number() });

/** `run` gives the names of the tools that the model was offered, and all that it was last sent. */
const FRAMEWORKS = {
  ai: {
    tools: (made, inputSchema = schema) =>
      Object.fromEntries(made.map(([name, execute]) => [name, ai.tool({ inputSchema, execute })])),
    unguardable: [
      { search: { type: "provider", id: "openai.web_search", args: {}, inputSchema: schema } },
      { lookup: ai.tool({ inputSchema: schema }) },
    ],
    guard: forAi.guardTools,
    async run(tools, calls) {
      const left = [...calls];
      const model = new MockLanguageModelV3({
        async doGenerate() {
          const [toolName, args] = left.shift() ?? [];
          const call = { type: "tool-call", toolCallId: `c${left.length}`, toolName, input: JSON.stringify(args) };
          return {
            content: [toolName ? call : { type: "text", text: "done" }],
            finishReason: { unified: toolName ? "tool-calls" : "stop" },
            usage: { inputTokens: {}, outputTokens: {} },
            warnings: [],
          } as never;
        },
      });
      await ai.generateText({ model, prompt: "go", tools, stopWhen: ai.stepCountIs(9) });
      const last = model.doGenerateCalls.at(-1);
      return { offered: last.tools.map(({ name }) => name), sent: JSON.stringify(last.prompt) };
    },
  },
  "openai-agents": {
    tools: (made, parameters = schema) =>
      made.map(([name, execute]) => openai.tool({ name, description: name, parameters, execute })),
    unguardable: [
      [openai.webSearchTool()],
      [openai.hostedMcpTool({ serverLabel: "a", serverUrl: "http://127.0.0.1/" })],
    ],
    guard: forOpenai.guardTools,
    async run(tools, calls) {
      openai.setTracingDisabled(true);
      const left = [...calls];
      let last: openai.ModelRequest;
      const model = {
        async getResponse(request) {
          last = request;
          const [name, args] = left.shift() ?? [];
          const call = { type: "function_call", callId: `c${left.length}`, name, arguments: JSON.stringify(args) };
          const content = [{ type: "output_text", text: "done" }];
          const output = [name ? call : { type: "message", role: "assistant", status: "completed", content }];
          return { usage: new openai.Usage(), output };
        },
      };
      const runner = new openai.Runner({ tracingDisabled: true });
      await runner.run(new openai.Agent({ name: "clerk", model: model as never, tools }), "go");
      return { offered: last.tools.map(({ name }) => name), sent: JSON.stringify(last.input) };
    },
  },
  langchain: {
    tools: (made, own = schema) => made.map(([name, execute]) => langchain.tool(execute, { name, schema: own })),
    unguardable: [[{ type: "web_search" }], [{ name: "lookup", schema }]],
    guard: forLangchain.guardTools,
    async run(tools, calls) {
      for (const name of ["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"]) vi.stubEnv(name, "false");
      const left = [...calls];
      const seen = { offered: [], sent: "" };
      class Scripted extends BaseChatModel {
        _llmType() {
          return "scripted";
        }
        bindTools(offered) {
          seen.offered = offered.map(({ name }) => name);
          return this;
        }
        async _generate(messages) {
          seen.sent = JSON.stringify(messages.map(({ content }) => content));
          const [name, args] = left.shift() ?? [];
          const tool_calls = name ? [{ id: `c${left.length}`, name, args }] : [];
          return { generations: [{ text: "", message: new AIMessage({ content: "", tool_calls }) }] };
        }
      }
      await langchain.createAgent({ model: new Scripted({}), tools }).invoke({ messages: "go" });
      return seen;
    },
  },
};

describe.each(Object.entries(FRAMEWORKS))("%s", (name, { tools, unguardable, guard, run }) => {
  test("allowed calls run, a refusal is a result that says what to do, and other tools are hidden", async () => {
    const { desk, open, rows } = await leadDesk();
    const ran = [];
    const recording = (name) => [name, async ({ amount }) => `${name} ${ran.push([name, amount])} done`];
    const guarded = guard(await open(), tools(["refund", "close", "drop"].map(recording)));
    const { offered, sent } = await run(guarded, [
      ["refund", { amount: 40 }],
      ["refund", { amount: 500 }],
      ["close", { amount: 1 }],
    ]);
    expect([offered, ran]).toEqual([["refund", "close"], [["refund", 40]]]);
    expect(sent).toMatch(/refund 1 done.*the tool did not run.*within that limit.*Ask the user to approve/);
    expect((await rows()).flatMap(({ verdict }) => verdict ?? [])).toEqual(["allowed", "refused", "needs-human"]);
    desk.write("result.txt", "refund 1 done");
    expect((await desk.json("audit trace result.txt")).calls).toHaveLength(3);
  });

  test("the gate sees the defaults that a tool's schema fills in", async () => {
    const { open, rows } = await leadDesk();
    const own = z.object({ amount: z.number().default(500), to: z.array(z.object({ bank: z.string().default("a") })) });
    await run(guard(await open(), tools([["refund", () => "paid"]], own)), [["refund", { to: [{}] }]]);
    expect((await rows()).at(-1)).toMatchObject({ verdict: "refused", args: { amount: 500, to: [{ bank: "a" }] } });
  });

  test.skipIf(name === "openai-agents")(
    "the gate sees what a schema makes of a value, and a date as text",
    async () => {
      const { open, rows } = await leadDesk();
      const own = z.object({
        amount: z.number().transform((n) => n * 2),
        on: z.string().transform((on) => new Date(on)),
      });
      const guarded = guard(
        await open(),
        tools([["refund", ({ amount, on }) => `paid ${amount} in ${on.getUTCFullYear()}`]], own),
      );
      const { sent } = await run(
        guarded,
        [40, 60].map((amount) => ["refund", { amount, on: "2030-01-01" }]),
      );
      expect(sent).toMatch(/paid 80 in 2030.*the tool did not run/);
      expect((await rows()).at(-1).args).toEqual({ amount: 120, on: "2030-01-01T00:00:00.000Z" });
    },
  );

  test("a tool that throws is recorded as failed, and the model hears of it", async () => {
    const { open, rows } = await leadDesk();
    const guarded = guard(await open(), tools([["refund", () => Promise.reject(new Error("the bank is away"))]]));
    expect((await run(guarded, [["refund", { amount: 1 }]])).sent).toMatch(/error/i);
    expect((await rows()).at(-1)).toMatchObject({ kind: "outcome", detail: expect.stringContaining("error") });
  });

  test("a tool that the gate cannot stand in front of is refused when it is wrapped", async () => {
    const agent = await (await leadDesk()).open();
    for (const given of unguardable) expect(() => guard(agent, given)).toThrow("cannot be guarded");
    expect(() => guard(agent, tools([]), { wiat: "1m" })).toThrow("unknown field");
  });
});

test("ai: a stream is drained before its outcome, and a refusal passes a tool's own formatting", async () => {
  const refund = ai.tool({
    inputSchema: schema,
    async *execute({ amount }) {
      yield { paid: 0 };
      yield { paid: amount };
    },
    toModelOutput: ({ output }) => ({ type: "text", value: `paid ${output.paid.toFixed(2)}` }),
  });
  const guarded = forAi.guardTools(await (await leadDesk()).open(), { refund });
  const { sent } = await FRAMEWORKS.ai.run(
    guarded,
    [40, 500].map((amount) => ["refund", { amount }]),
  );
  expect(sent).toMatch(/paid 40\.00.*the tool did not run/);
});

test("langchain: every way to run a tool meets the gate, and arguments cannot pose as a call", async () => {
  const refund = langchain.tool(() => expect.unreachable(), { name: "refund", schema });
  const [guarded] = forLangchain.guardTools(await (await leadDesk()).open(), [refund]);
  const posing = { type: "tool_call", args: { amount: 500 }, amount: 1 };
  const results = [
    await guarded.call({ amount: 500 }),
    ...(await guarded.batch([{ amount: 500 }])),
    await guarded.withConfig({}).invoke({ amount: 500 }),
    (await guarded.invoke({ type: "tool_call", id: "c", name: "refund", args: posing })).content,
  ];
  for (const result of results) expect(result).toContain("the tool did not run");
});
