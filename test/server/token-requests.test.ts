/** Asking a served gate for a token, listing tokens there, and pruning it from afar. */
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { delegate, GateConnection, grantCaveats, loadSigner } from "../../src/index.js";
import { eventually } from "../guards/mcp/support.js";
import { finished, newDesk } from "../support/cli.js";
import { startGate } from "../support/served.js";
import { hasTerminal, Terminal } from "../support/terminal.js";

const ASK = "request --grant coder.yaml --key coder -o coder.token";

async function team() {
  const desk = newDesk();
  const dids = await desk.keys("root", "coder", "stranger", "sub");
  desk.write(
    "trust.yaml",
    `version: 1\nkeys:\n- {name: root, key: "${dids.root}", roles: [root]}\n- {name: coder, key: "${dids.coder}"}\n`,
  );
  const grant = (actions = "status", more = "ttl: 8h") =>
    desk.write("coder.yaml", `version: 1\ndepth: 1\n${more}\nallow: [{actions: [${actions}], class: read}]\n`);
  grant();
  const gate = await startGate(desk, ["--trust", "trust.yaml", "--on-request", `cat >> ${desk.path("notices")}`]);
  Object.assign(desk.env, gate.env);
  const signAs = (record, key = "root") =>
    desk.json(`approve --pending --key ${key} --request ${record} --accept-grant`);
  return { desk, dids, gate, grant, signAs };
}

test("a key asks, a root sees the difference and signs, and the key collects the token", async () => {
  const { desk, dids, grant, signAs } = await team();
  expect([await desk.json(ASK), await desk.json(ASK)]).toMatchObject([0, 1].map(() => ({ exit: 3, record: 1 })));
  await eventually(() =>
    expect(JSON.parse(desk.read("notices"))).toMatchObject({ kind: "token", delegate_did: dids.coder }),
  );
  expect(await desk.json("approve --pending --yes --key root")).toMatchObject({
    answers: [],
    token_requests: [{ record: 1 }],
  });
  expect((await desk.json("approve --pending --yes --request 1 --key root")).exit).toBe(2);
  expect((await signAs(1, "coder")).exit).toBe(2);
  expect([(await signAs(1)).exit, (await desk.json(ASK)).exit]).toEqual([0, 0]);
  expect(await desk.ok("exec --token coder.token --action status -- echo up")).toBe("up\n");

  const renewing = finished(desk.start("request --token coder.token --wait"));
  const before = desk.read("coder.token");
  await eventually(async () =>
    expect(await desk.ok("approve --pending --key root")).toContain("the same rights again"),
  );
  await signAs((await desk.json("approve --pending --key root")).token_requests[0].record);
  expect((await renewing).status).toBe(0);
  expect(desk.read("coder.token")).not.toBe(before);

  await desk.ok("revoke coder.token --key root");
  grant("status, logs", "ttl: 30d");
  const denied = finished(desk.start(`${ASK} --wait`));
  await eventually(async () =>
    expect(await desk.ok("approve --pending --key root")).toMatch(
      /REVOKED[\s\S]*\+ allow logs[\s\S]*ttl 30d, was ttl 8h/,
    ),
  );
  await desk.ok("approve --pending --deny --reason 'too long' --key root");
  expect(await denied).toMatchObject({ status: 1, stderr: expect.stringContaining("too long") });
  expect(await desk.run(ASK)).toMatchObject({ status: 1, stderr: expect.stringContaining("too long") });
  expect(await desk.ok("audit log --key root")).toMatch(
    /request +coder +for a token[\s\S]*reply +coder +to record 1: root gave/,
  );
  await desk.ok(
    "audit --key root",
    "audit log --format ocsf --key root",
    "audit report --key root -o report.html",
    "audit export --key root -o log.jsonl",
  );
});

test("who may ask, and how often", async () => {
  const { desk, grant } = await team();
  const ask = async (key = "coder") => (await desk.json(`request --grant coder.yaml --key ${key}`)).error;
  expect(await ask("stranger")).toMatchObject({
    code: "not_authorised",
    hint: expect.stringContaining("- { name: stranger, key:"),
  });
  await desk.ok("delegate --key root --to stranger --grant coder.yaml -o t", "attenuate t --to sub -o sub.token");
  expect([(await ask("stranger")).code, (await ask("sub")).code]).toEqual(["approval_required", "not_authorised"]);
  await desk.ok("pause coder --key root", "revoke --subject stranger --key root");
  expect([(await ask()).code, (await ask("stranger")).code]).toEqual(["paused", "key_revoked"]);
  expect((await desk.json("approve --pending --key root")).token_requests).toEqual([]);
  await desk.ok("resume coder --key root");
  const codes = [];
  for (const action of "abcde") codes.push(grant(action) && (await ask()).code);
  expect(codes).toEqual([...Array(4).fill("approval_required"), "not_authorised"]);
});

test("the gate takes as an answer only a root's token with the very rights that were asked for", async () => {
  const { desk, dids, gate } = await team();
  await desk.run(ASK);
  const connection = new GateConnection({ url: gate.url, gateKey: gate.key });
  const now = Date.now();
  const caveats = grantCaveats({ actions: ["drop"], anyResource: true }, { now });
  for (const [key, cause] of [
    ["root", "not an answer"],
    ["coder", "only a root"],
  ]) {
    const token = await delegate(await loadSigner(desk.path(`home/keys/${key}.key`)), { to: dids.coder, caveats, now });
    await expect(
      connection.ask("/v1/token-replies", { of: 1, agent: dids.coder, token: JSON.stringify(token) }),
    ).rejects.toThrow(cause);
  }
});

describe.runIf(hasTerminal())("on a terminal", () => {
  test("a watch shows a request, and one letter does not sign it", async () => {
    const { desk } = await team();
    const terminal = new Terminal(desk, "trustchain approve --watch --key root");
    await terminal.sees("watching");
    const asking = finished(desk.start(`${ASK} --wait`));
    await terminal.answer("Sign it?", "y");
    await terminal.sees("expected sign");
    terminal.type("\x7f");
    await terminal.answer("", "sign");
    expect((await asking).status).toBe(0);
  });
});

test("a token near its end is warned of once, and an expired one's refusal has the command that renews it", async () => {
  const { desk, dids, signAs } = await team();
  const root = await loadSigner(desk.path("home/keys/root.key"));
  const aged = async (left) => {
    const now = Date.now() + left - 3_600_000;
    const caveats = grantCaveats({ actions: ["status"], anyResource: true }, { now });
    desk.write("coder.token", JSON.stringify(await delegate(root, { to: dids.coder, caveats, now })));
  };
  const call = async () => (await desk.run("exec --token coder.token --action status -- true")).stderr;
  await aged(120_000);
  expect([await call(), await call()].map((text) => text.includes("the token expires in"))).toEqual([true, false]);
  await aged(-1000);
  const [, command] = /to renew it, run: (.*)/.exec(await call());
  const renewing = desk.sh(command, { env: { TRUSTCHAIN_GATE: undefined, TRUSTCHAIN_GATE_KEY: undefined }, cwd: "/" });
  await signAs(
    await eventually(async () => (await desk.json("approve --pending --key root")).token_requests[0].record),
  );
  expect((await renewing).status).toBe(0);
  expect(await call()).toContain("the call is record");
});

test("audit tokens lists what is live, used or not, and minting fails if the gate is away", async () => {
  const { desk, gate } = await team();
  const mint = "delegate --key root --to coder --any-resource";
  await desk.ok(
    `${mint} --action drop_db --ttl 30d --intent cleanup --budget 50 --max-uses 3 --depth 1 -o big.token`,
    "attenuate big.token --to sub -o sub.token",
    `${mint} --action once --max-uses 1 -o once.token`,
    "exec --token once.token --action once -- true",
    "exec --token big.token --action drop_db --arg cost=20 -- true",
    "revoke sub.token --key coder",
  );
  expect(await desk.ok("audit tokens --key root")).toMatch(
    /^TOKEN.*\n\w+ +coder +root +drop_db +\S+ +2 use\(s\), 30 of the budget +"cleanup" +live\n$/,
  );
  expect((await desk.json("audit tokens --all --key root")).tokens).toMatchObject([
    { standing: "live", cause: null, remaining: { uses: 2, budget: "30" } },
    { standing: "revoked", delegate_name: "sub", cause: expect.stringContaining("revoked") },
    { standing: "used-up" },
  ]);
  await gate.stop();
  for (const words of [`${mint} --action a -o new.token`, "attenuate big.token --to sub -o new.token"]) {
    expect([(await desk.json(words)).error.hint, desk.exists("new.token")]).toEqual([
      expect.stringContaining("--no-record"),
      false,
    ]);
    await desk.ok(`${words.replace("new.token", "unrecorded.token")} --no-record`);
  }
  expect(desk.exists("home/ledger.db")).toBe(false);
});

test("a root prunes from its own machine, and what was spent or is waiting stays so", async () => {
  const { desk, signAs } = await team();
  await desk.ok(
    "delegate --key root --to coder --action a --any-resource -o t",
    "invoke t --action a -o proof.json",
    "verify proof.json --record",
  );
  const { record } = await desk.json(ASK);
  const prune = "audit prune --before now --archive archive --key";
  expect((await desk.run(`${prune} coder`)).status).not.toBe(0);
  expect(await desk.json(`${prune} root`)).toMatchObject({ exit: 0, moved: { first: 1, last: 3 } });
  expect((await desk.json("verify proof.json --record")).error.code).toBe("replayed");
  expect([(await signAs(record)).exit, (await desk.json(ASK)).exit]).toEqual([0, 0]);
  expect((await desk.json(`${prune} root`)).moved.first).toBe(4);
  expect((await desk.json("audit tokens --key root")).tokens).toHaveLength(2);
  await desk.ok("audit --key root", "audit --archive archive --key root");
  expect([readdirSync(desk.path("archive")).length, readdirSync(desk.path("gate/keys"))]).toEqual([
    2,
    ["recorder.key", "recorder.pub"],
  ]);
});
