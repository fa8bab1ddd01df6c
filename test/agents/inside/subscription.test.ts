/** Each agent's refresh, against a token server on loopback. */
import { once } from "node:events";
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { subscription as claudeCode } from "../../../src/agents/claude-code/inside/login.js";
import { subscription as codex } from "../../../src/agents/codex/inside/login.js";
import { subscription as gemini } from "../../../src/agents/gemini/inside/login.js";
import { subscriptionSecret } from "../../../src/agents/inside/subscription.js";
import { jwt, newHome } from "./home.js";

const HOUR = 3_600_000;
const tokenUntil = (time) => jwt({ exp: Math.floor(time / 1000) });

const KINDS = [
  [
    "Claude Code",
    claudeCode,
    ".claude/.credentials.json",
    (at) => ({ claudeAiOauth: { accessToken: tokenUntil(at), refreshToken: "first", expiresAt: at } }),
  ],
  ["Codex", codex, ".codex/auth.json", (at) => ({ tokens: { access_token: tokenUntil(at), refresh_token: "first" } })],
  [
    "Gemini CLI",
    gemini,
    ".gemini/oauth_creds.json",
    (at) => ({ access_token: tokenUntil(at), refresh_token: "first", expiry_date: at }),
  ],
] as const;

describe.each(KINDS)("%s", (_, subscription, file, loginUntil) => {
  const fresh = tokenUntil(Date.now() + HOUR);
  const grants = (response) =>
    response.end(JSON.stringify({ access_token: fresh, refresh_token: "second", expires_in: 3600 }));

  async function setUp(expires: number, answer = grants) {
    const installed = {
      "bin/gemini": "",
      "bin/chunk.js": 'var OAUTH_CLIENT_ID = "id";\nvar OAUTH_CLIENT_SECRET = "dummy";',
    };
    newHome({ [file]: { ...loginUntil(expires), other: "kept" }, ...installed }, { PATH: "DESK/user/bin" });
    const asked = [];
    const server = createServer(async (request, response) => {
      const body = await text(request);
      asked.push(
        request.headers["content-type"].includes("json")
          ? JSON.parse(body)
          : Object.fromEntries(new URLSearchParams(body)),
      );
      answer(response);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const login = { ...subscription(), tokenUrl: `http://127.0.0.1:${server.address().port}/token` };
    return { login, asked, saved: () => JSON.parse(readFileSync(login.file, "utf8")) };
  }

  test("two runs renew a due login once, and keep its file's link, mode and other contents", async () => {
    const { login, asked, saved } = await setUp(Date.now() - 1000);
    renameSync(login.file, `${login.file}.real`);
    symlinkSync(`${login.file}.real`, login.file);
    chmodSync(login.file, 0o400);
    const runs = [subscriptionSecret(login), subscriptionSecret(login)];
    expect(await Promise.all([...runs, ...runs].map((secret) => secret()))).toEqual(Array(4).fill(fresh));
    expect(asked).toMatchObject([
      { grant_type: "refresh_token", refresh_token: "first", client_id: expect.any(String) },
    ]);
    expect([login.tokensIn(saved()).refresh, saved().other]).toEqual(["second", "kept"]);
    expect([lstatSync(login.file).isSymbolicLink(), statSync(login.file).mode & 0o777]).toEqual([true, 0o400]);
    expect(readdirSync(dirname(login.file))).toHaveLength(2);
  });

  test("a login that is not due is read again each time, and not renewed", async () => {
    const later = Date.now() + HOUR;
    const { login, asked } = await setUp(later);
    const secret = subscriptionSecret(login);
    expect(await secret()).toBe(tokenUntil(later));
    writeFileSync(login.file, JSON.stringify(loginUntil(later + HOUR)));
    expect([await secret(), asked]).toEqual([tokenUntil(later + HOUR), []]);
  });

  test.each([
    ["answered with status 400", (response) => response.writeHead(400).end('{"error":"invalid_grant"}')],
    ["answered with status 307", (response) => response.writeHead(307, { location: "/elsewhere" }).end()],
    ["sent no token", (response) => response.end("<html>")],
    ["gave no answer", (response) => response.destroy()],
  ])("the login is left as it was if the server %s", async (cause, answer) => {
    const { login, asked, saved } = await setUp(Date.now() - 1000, answer);
    const before = saved();
    await expect(subscriptionSecret(login)()).rejects.toThrow(cause);
    expect([saved(), asked.length]).toEqual([before, 1]);
  });

  test("a token with time left is used while the server fails", async () => {
    const soon = Date.now() + 120_000;
    const { login, asked } = await setUp(soon, (response) => response.writeHead(503).end());
    const secret = subscriptionSecret(login);
    expect([await secret(), await secret(), asked.length]).toEqual([tokenUntil(soon), tokenUntil(soon), 1]);
  });

  test("a login that the user changes during a refresh is not overwritten", async () => {
    const later = Date.now() + 2 * HOUR;
    const { login } = await setUp(Date.now() - 1000, (response) => {
      writeFileSync(login.file, JSON.stringify(loginUntil(later)).replace("first", "another"));
      grants(response);
    });
    expect(await subscriptionSecret(login)()).toBe(tokenUntil(later));
  });
});
