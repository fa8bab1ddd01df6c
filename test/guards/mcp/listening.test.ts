import { expect, test } from "vitest";
import { readFromServer } from "../../../src/guards/mcp/protocol/server-messages.js";
import { expectFailure } from "../../cli/story.js";
import { fixture, listeningBare, mcpDesk, SECRET, sign } from "./support.js";

test("a signer listens only with a secret, and serves only those who send it", async () => {
  const desk = await mcpDesk();
  const signer = "mcp sign --token coder.token --listen 0";
  expectFailure(await desk.run(`${signer} -- true`), 2, "needs --secret-file");
  desk.write("secret", "short");
  expectFailure(await desk.run(`${signer} --secret-file secret -- true`), 2, "at least 16");
  desk.write("secret", `\uFEFF${SECRET}\r\n`);
  const url = await listeningBare(desk, sign(fixture("plain.js"), "--listen 0 --secret-file secret"));
  const statusWith = async (authorization: string) => (await fetch(url, { headers: { authorization } })).status;
  for (const wrong of ["", "Bearer", `Bearer ${SECRET}x`, SECRET]) expect(await statusWith(wrong)).toBe(401);
  expect(await statusWith(`bearer ${SECRET}`)).toBe(405);
});

test("a guard refuses plain HTTP beyond loopback", async () => {
  const desk = await mcpDesk();
  expectFailure(await desk.run("mcp guard --root root --listen 192.0.2.1:0 -- true"), 2, "plain HTTP");
});

test.for([
  '{"level":"info","id":1,"msg":"calling"}',
  '{"level":"error","id":1,"error":{"message":"retrying"}}',
  '{"id":1,"method":"tools/call"}',
  '{"jsonrpc":"2.0","id":1,"msg":"calling"}',
])("the log line %s neither answers nor asks", (line) => {
  expect(readFromServer(line)).toMatchObject([{ id: null, isResponse: false }]);
});
