/** docs/reference/serving.md: its client, which has none of our code, and its figures. */
import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { PROTOCOL } from "../../src/gate/remote/protocol.js";
import { SERVER_LIMITS } from "../../src/server/limits.js";
import { Metrics } from "../../src/server/metrics.js";
import { listen } from "../../src/system/listen.js";
import { newDesk } from "../support/cli.js";
import { blocks, read } from "../support/docs.js";
import { needs } from "../support/programs.js";
import { startGate } from "../support/served.js";

const PAGE = "docs/reference/serving.md";

async function serve(listener: RequestListener) {
  const server = createServer(listener);
  onTestFinished(() => void server.close());
  return `http://${await listen(server, { host: "127.0.0.1", port: 0 })}`;
}

async function setUp(...flags: string[]) {
  const desk = newDesk();
  await desk.keys("root", "coder");
  await desk.ok(
    "delegate --key root --to coder --action deploy --resource staging/* -o t",
    "invoke t --action deploy --arg resource=staging/é -o proof.json",
  );
  const gate = await startGate(desk, ["--root", "home/keys/root.pub", ...flags]);
  desk.write("gate.pem", await desk.ok(`key show ${gate.key} --format pem`));
  desk.write("ask.sh", blocks(PAGE, "bash")[0], 0o755);
  const ask = (url: string, { key = "gate.pem", resource = "staging/é" } = {}) =>
    desk.sh(`./ask.sh ${url} ${key} proof.json deploy '{"resource":"${resource}"}'`);
  return { desk, gate, ask };
}

describe.runIf(needs("curl", "jq", "openssl", "basenc"))("the script of curl and OpenSSL", () => {
  test("gets a verdict, and is refused another call and a replay", async () => {
    const { gate, ask } = await setUp();
    const runs = [await ask(gate.url, { resource: "staging/db" }), await ask(gate.url), await ask(gate.url)];
    expect(runs.map(({ status, stdout }) => [status, JSON.parse(stdout).error?.code])).toEqual([
      [1, "args_mismatch"],
      [0, undefined],
      [1, "replayed"],
    ]);
  });

  test("believes no answer that is old, altered, unsigned, missing or signed by another key", async () => {
    const { desk, gate, ask } = await setUp();
    let first: { headers: Record<string, string>; body: string };
    const relay = async (request) => {
      const answer = await fetch(`${gate.url}/v1/calls`, { method: "POST", body: await text(request) });
      return {
        headers: { "trustchain-signature": answer.headers.get("trustchain-signature") },
        body: await answer.text(),
      };
    };
    const repeats = await serve(async (request, response) => {
      first ??= await relay(request);
      response.writeHead(200, first.headers).end(first.body);
    });
    const alters = await serve(async (request, response) => {
      const { headers, body } = await relay(request);
      response.writeHead(200, headers).end(body.replace('"ok":false', '"ok":true'));
    });
    const unsigned = await serve((_request, response) => response.end(first.body));
    desk.write("other.pem", await desk.ok("key show coder --format pem"));

    expect((await ask(repeats)).status).toBe(0);
    const doubted = { status: 2, stdout: "" };
    for (const url of [repeats, alters, unsigned]) expect(await ask(url)).toMatchObject(doubted);
    expect(await ask(gate.url, { key: "other.pem" })).toMatchObject(doubted);
    await gate.stop();
    expect(await ask(gate.url)).toMatchObject(doubted);
  });

  test("the on-request example posts to a chat's webhook", async () => {
    const posts: string[] = [];
    const webhook = await serve(async (request, response) => {
      posts.push(await text(request));
      response.end();
    });
    const command = blocks(PAGE, "console")
      .join("\n")
      .match(/--on-request \\\n +'(.*)'/)[1];
    const { desk, gate } = await setUp("--on-request", `CHAT_WEBHOOK=${webhook}; ${command}`);
    await desk.ok(
      "delegate --key root --to coder --action go --any-resource --require-approval go --approvers root -o t2",
    );
    const { record } = await desk.json(`exec --token t2 --action go ${gate.flags} -- true`);
    await gate.stop();
    expect(posts.map((post) => JSON.parse(post))).toEqual([{ text: `Record ${record} waits for approval` }]);
  });
});

test("the page has every metric, and the server's own figures", () => {
  const { connections, sending, smallBytes, bytesAnAddress, bytesInAll, requests, downloads, ledger } = SERVER_LIMITS;
  const [KiB, MiB] = [2 ** 10, 2 ** 20];
  const metrics = [...new Metrics().text().matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => `| \`${name}\` |`);
  const rows = [
    `body | ${PROTOCOL.requestBytes / MiB} MiB |`,
    `send a request | ${sending / 1000} seconds |`,
    `connections | ${connections.toLocaleString("en")} |`,
    `over ${smallBytes / KiB} KiB, in progress | ${bytesAnAddress / MiB} MiB for an address, and ${bytesInAll / MiB} MiB`,
    ...[requests, downloads].map(({ burst, fills }) => `| ${burst}, refilled in ${fills / 1000} seconds`),
    `| ${ledger.burst / KiB} KiB in all`,
    `Statements in a request | ${SERVER_LIMITS.statements.toLocaleString("en")} |`,
    `time | ${PROTOCOL.requestAge / 1000} seconds`,
    `session | ${PROTOCOL.sessionLife / 3_600_000} hour |`,
    `answer | ${PROTOCOL.timeout / 1000} seconds, and ${PROTOCOL.answerBytes / MiB} MiB |`,
  ];
  const page = read(PAGE).replaceAll(/ +/g, " ");
  expect([...metrics, ...rows].filter((row) => !page.includes(row))).toEqual([]);
});
