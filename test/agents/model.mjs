// A model that follows a script, in the wire formats of the three agents' makers.

const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

function anthropic(call, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [content_block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "done" },
      ];
  return events([
    { type: "message_start", message: { id: `msg_${id}`, role: "assistant", model: "scripted", content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function openai(call, id) {
  const named = { call_id: `call_${id}`, name: call?.name, namespace: call?.namespace };
  let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
  if (typeof call?.input === "string") item = { type: "custom_tool_call", ...named, input: call.input };
  else if (call) item = { type: "function_call", ...named, arguments: JSON.stringify(call.input) };
  return events([
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `resp_${id}` } },
  ]);
}

const candidate = (call) => ({
  candidates: [
    {
      content: {
        role: "model",
        parts: [call ? { functionCall: { name: call.name, args: call.input } } : { text: "done" }],
      },
      finishReason: "STOP",
    },
  ],
});

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;

const FORMATS = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, openai],
  [/v1internal:streamGenerateContent/, (call) => data({ response: candidate(call) })],
  [/:streamGenerateContent/, (call) => data(candidate(call))],
];

/** What Gemini CLI and Codex must hear as they start with a subscription. */
const accountsAt = (origin) => [
  [/:loadCodeAssist$/, { currentTier: { id: "standard-tier" }, cloudaicompanionProject: "scripted" }],
  [/:(listExperiments|retrieveUserQuota)$/, {}],
  [
    /\/accounts\/check$/,
    {
      accounts: [{ id: "a", workspace_backend_origin: origin, account_routing_override: "NO_CONSTRAINT" }],
    },
  ],
];

/** A request handler that answers each turn with the next of `calls`, and then says "done". `heard` is told of each request. */
export function scriptedModel(calls, heard) {
  let turn = 0;
  return async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const format = FORMATS.find(([path]) => path.test(request.url))?.[1];
    // An agent also asks for titles and summaries. Those requests offer no tools, and do not use up the script.
    const isTurn = Boolean(format) && /"tools":\[\{/.test(body);
    heard(request, body, isTurn);
    const account = accountsAt(`https://${request.headers.host}`).find(([path]) => path.test(request.url))?.[1];
    if (account) return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(account));
    if (!format || request.method !== "POST") return response.writeHead(404).end();
    const call = isTurn ? calls[turn++] : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(format(call, turn));
  };
}
