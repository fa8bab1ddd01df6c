import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newDesk, PROJECT } from "../../support/cli.js";
import { connected, refusalIn, textOf, transportTo } from "./support.js";

test("the commands and the client configuration in docs/guides/mcp.md work as written", async () => {
  const desk = newDesk();
  desk.env.PATH = `${desk.env.PATH}:${join(PROJECT, "node_modules/.bin")}`;
  const page = readFileSync(join(PROJECT, "docs/guides/mcp.md"), "utf8")
    .replaceAll("/srv", desk.path("srv"))
    .replaceAll("/path/to", desk.folder);
  const [script, configuration] = ["sh", "json"].map((kind) => page.split(`\`\`\`${kind}\n`)[1].split("```")[0]);
  // The guard must read the ledger that revoke writes to.
  desk.env.TRUSTCHAIN_LEDGER = desk.path("other.db");
  await desk.ok("audit init");
  const path = desk.write("srv/docs/guide.md", "the guide");
  expect((await desk.sh(`set -e\n${script}`)).status).toBe(0);

  const { command, args } = JSON.parse(configuration).mcpServers.docs;
  const client = await connected(transportTo(desk, [command, ...args]));
  const read = () => client.callTool({ name: "read_text_file", arguments: { path } });
  expect(textOf(await read())).toBe("the guide");
  await desk.ok("revoke agent.token --key root");
  expect(refusalIn(await read())).toBe("link_revoked");
});
