import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { expectFailure } from "../../cli/story.js";
import {
  connected,
  eventually,
  fixture,
  mcpDesk,
  node,
  refusalIn,
  sign,
  stdioOptions,
  textOf,
} from "../../guards/mcp/support.js";
import { BIN, wordsOf } from "../../support/cli.js";
import { root, sub } from "../../support/core.js";
import { startGate } from "../../support/served.js";

const LOCATE = { name: "locate", arguments: { region: "north" } };

/** The gate serves the desk's ledger, and counts `sub` as a recorder. The guard has a home with nothing in it. */
async function served(limits = {}) {
  const desk = await mcpDesk(limits);
  const keys = [
    { name: "chief", key: root.publicKey, roles: ["root"] },
    { name: "guard", key: sub.publicKey, roles: ["recorder"] },
  ];
  desk.write("trust.json", JSON.stringify({ version: 1, keys }));
  const gate = await startGate(desk, "--trust trust.json", { home: "home" });
  const guard = (flags = "") => [
    ...["env", `TRUSTCHAIN_HOME=${desk.path("empty")}`],
    ...node(BIN, ...wordsOf(`mcp guard ${gate.flags} ${flags} --`), ...fixture("modern.js")),
  ];
  const clientOf = (command: string[]) => {
    const options = {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: { pin: "2026-07-28" } },
    };
    const client = new Client({ name: "test", version: "1" }, options);
    client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { sure: true } }));
    return connected(new StdioClientTransport(stdioOptions(desk, command)), client);
  };
  return { desk, gate, guard, clientOf };
}

test("a guard records calls, outcomes and continuations at a served gate, and outlives its restart", async () => {
  const { desk, gate, guard, clientOf } = await served({ action_scope: ["locate", "deploy"], max_uses: 2 });
  const client = await clientOf(sign(guard()));
  expect(textOf(await client.callTool({ name: "deploy", arguments: { env: "staging" } }))).toBe("deployed to staging");
  await eventually(async () => expect(await desk.statuses()).toEqual(["input_required", "input_required", "ok"]));
  await gate.stop();
  expect(refusalIn(await client.callTool(LOCATE))).toBe("server_unavailable");
  await gate.restart();
  expect(textOf(await client.callTool(LOCATE))).toBe("in north");
  expect(refusalIn(await client.callTool(LOCATE))).toBe("uses_exhausted");
  expect((await desk.records("action")).map(({ charges }) => charges.length)).toEqual([1, 0, 0, 1, 0]);
  expect(await desk.json(`audit --key root --root root ${gate.flags}`)).toMatchObject({ exit: 0 });
});

test("a call with no proof goes through only in optional mode, on the word of a key with the recorder's role", async () => {
  const { desk, gate, guard, clientOf } = await served();
  const optional = (key: string) => guard(`--mode optional --key home/keys/${key}.key`);
  const trusted = await clientOf(optional("sub"));
  expect(textOf(await trusted.callTool(LOCATE))).toBe("in north");
  expect(refusalIn(await (await clientOf(optional("coder"))).callTool(LOCATE))).toBe("not_authorised");
  expect(refusalIn(await (await clientOf(guard())).callTool(LOCATE))).toBe("no_proof");
  await desk.ok(`pause --key root ${gate.flags}`);
  expect(refusalIn(await trusted.callTool(LOCATE))).toBe("paused");
  expect([await desk.verdicts(), await desk.statuses()]).toEqual([["unauthenticated", "no_proof", "paused"], ["ok"]]);
  expectFailure(await desk.run(`mcp guard ${gate.flags} --mode optional -- cat`), 2, "on a trusted key's word");
});
