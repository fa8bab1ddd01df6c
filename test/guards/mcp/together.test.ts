/** Calls that are in flight together share commits, and fare just as they would one at a time. */
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { Gate } from "../../../src/gate/gate.js";
import { Guard } from "../../../src/guards/mcp/guard/guard.js";
import type { UpstreamEvents } from "../../../src/guards/mcp/protocol/channel.js";
import { MOST_TOGETHER } from "../../../src/guards/mcp/protocol/queue.js";
import { Relay } from "../../../src/guards/mcp/protocol/relay.js";
import { proofOf, root, seeded, tokenOf } from "../../support/core.js";
import { gateOn, newLedger, recordsOf } from "../../support/custody.js";
import { refusalIn } from "./support.js";

const TOOLS = [{ name: "deploy", inputSchema: { properties: { resource: {} } } }];
const [open, thrice, bounded] = [{}, { max_uses: 3 }, { resource: "a/*" }].map((limits) => tokenOf(limits));

const call = (args: object, _proof?: object) => ({
  method: "tools/call",
  params: { name: "deploy", arguments: { ...args, _proof } },
});
const signed = (token, args = {}) => call(args, proofOf(token, { args }));

/** The same gate, making no promise of order, as a served gate makes none. It fails if it is asked two things at once. */
function oneAtATime(gate: Gate) {
  const alone = (name: string) => {
    let busy = false;
    return async (...args) => {
      expect(busy).toBe(false);
      busy = true;
      return gate[name](...args).finally(() => (busy = false));
    };
  };
  return Object.fromEntries(["admit", "admitUnauthenticated", "recordOutcome"].map((name) => [name, alone(name)]));
}

/** A guard on a new ledger, in front of a server that lists its tools at once and answers the rest when told to. */
async function guarded({ wrap = (gate) => gate, trust = undefined, taking = () => undefined } = {}) {
  const ledger = await newLedger();
  const [heard, told, warn] = [[], [], vi.fn()];
  let server: UpstreamEvents;
  const send = async (message) => {
    const { id, method } = message;
    if (method === "tools/list") void server.receive({ jsonrpc: "2.0", id, result: { tools: TOOLS } });
    heard.push(message);
    await taking(message);
  };
  const connect = (events) => {
    server = events;
    return { send, end() {}, close: async () => undefined };
  };
  const options = { gate: wrap(gateOn(ledger, { trust })), mode: "optional", local: false, warn } as const;
  const filter = ({ tools }) => new Guard(options, tools);
  const relay = new Relay({ connect, filter, warn }, { emit: (message) => void told.push(message), lost: warn });
  const bodies = async (kind: string) =>
    (await recordsOf(ledger)).map(({ payload }) => payload).filter((payload) => payload.kind === kind);
  const accept = (message) => relay.accept({ jsonrpc: "2.0", ...message }, { bytes: 1 });
  /** Resolves when all of them have been passed on or refused. */
  const ask = async (messages) => {
    for (const message of [...messages, { method: "notifications/initialized" }]) accept(message);
    while (heard.at(-1)?.method !== "notifications/initialized") await nextTurn();
  };
  const say = (messages) => Promise.all(messages.map((message) => server.receive({ jsonrpc: "2.0", ...message })));
  const answers = () => heard.filter(({ id }) => id).map(({ id }) => ({ id, result: { content: [], id } }));
  return { relay, ledger, heard, told, warn, bodies, accept, ask, say, answers };
}

const numbered = (messages) =>
  messages.map((message, id) => (message.method.startsWith("notifications/") ? message : { ...message, id }));
const many = (length: number) => numbered(Array.from({ length }, () => signed(open)));

test("any mix of messages gets the verdicts, the order and the answers that it gets one at a time", async () => {
  const replayed = signed(open);
  const forged = call({}, { ...proofOf(open), invoker_public_key: root.publicKey });
  const message = fc.oneof(
    fc.constantFrom(open, thrice, thrice).map((token) => signed(token)),
    fc.constantFrom("a/b", "b/c").map((resource) => signed(bounded, { resource })),
    fc.constantFrom(replayed, forged, call({}), call({ a: 1, A: 2 }), { method: "tools/call", params: {} }),
    fc.constantFrom({ method: "ping" }, { method: "notifications/progress" }),
    fc.nat(20).map((requestId) => ({ method: "notifications/cancelled", params: { requestId } })),
  );
  const delays = fc.option(fc.array(fc.nat(3), { minLength: 1 }), { nil: undefined, freq: 2 });
  const property = fc.asyncProperty(fc.array(message, { maxLength: 30, size: "max" }), delays, async (mix, turns) => {
    let asked = 0;
    const slowly = async () => {
      for (let turn = turns[asked++ % turns.length]; turn > 0; turn--) await nextTurn();
      return { roots: [root.did] };
    };
    const fate = async (wrap?) => {
      const { heard, told, warn, bodies, ask, say, answers } = await guarded({ wrap, trust: turns && slowly });
      await ask(numbered(mix));
      const notice = { method: "notifications/message" };
      await say(
        answers()
          .flatMap((answer, at) => (at % 4 ? [answer] : [notice, answer, answer]))
          .reverse(),
      );
      return {
        heard,
        told: told.map(({ id, method, result }) => [id, method, result && (refusalIn(result) ?? result)]),
        actions: (await bodies("action")).map(({ seq, nonce, verdict }) => [seq, nonce, verdict]),
        outcomes: (await bodies("outcome")).map(({ of, status, output }) => [of, status, output]),
        warnings: warn.mock.calls,
      };
    };
    expect(await fate()).toEqual(await fate(oneAtATime));
  });
  await fc.assert(property, seeded(40));
});

test("32 calls share one commit before any is passed on, and their outcomes one before any is answered", async () => {
  const { ledger, heard, told, bodies, ask, say, answers } = await guarded();
  const [write, atCommit] = [ledger.write.bind(ledger), []];
  ledger.write = (work) => write(work).finally(() => atCommit.push([heard.length, told.length]));
  await ask(many(32));
  await say(answers());
  expect(atCommit).toEqual([
    [0, 0],
    [33, 0],
  ]);
  expect([told.length, (await bodies("outcome")).length]).toEqual([32, 32]);
});

test("a call that is cancelled, or whose connection closes, while it is being admitted still gets its outcome", async () => {
  const { relay, heard, bodies, accept } = await guarded();
  const [, second] = many(3).map(accept);
  await new Promise((resolve) => process.nextTick(resolve));
  relay.cancel(second);
  await relay.close();
  expect(heard).toEqual([]);
  expect((await bodies("outcome")).map(({ status }) => status)).toEqual(["interrupted", "cancelled", "interrupted"]);
});

test("nothing more is admitted while the server does not read", async () => {
  const { heard, bodies, accept } = await guarded({ taking: () => new Promise(() => undefined) });
  many(MOST_TOGETHER + 10).forEach(accept);
  await vi.waitFor(() => expect(heard).toHaveLength(1));
  accept({ ...signed(open), id: "late" });
  for (let turn = 0; turn < 20; turn++) await nextTurn();
  expect(await bodies("action")).toHaveLength(MOST_TOGETHER);
});
