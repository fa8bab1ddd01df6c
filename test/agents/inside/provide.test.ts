import { mkdirSync, symlinkSync } from "node:fs";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { jwt, newHome, provided, sandboxOf } from "./home.js";

const SERVERS = {
  plain: { command: "npx", args: ["-y", "@modelcontextprotocol/server-filesystem"], env: { A: "SECRET", B: "$B" } },
  remote: { url: "https://mcp.example.com/mcp", headers: { Authorization: "Bearer SECRET" }, oauth: { s: "SECRET" } },
  flag: { command: "server", args: ["--api-key", "SECRET"] },
  database: { command: "server", args: ["postgres://me:hunter@db/app"] },
  query: { url: "https://mcp.example.com/mcp?k=hunter" },
  path: { url: "https://mcp.example.com/a1b2c3d4e5f6a7b8c9d0e1f2/mcp" },
};
const KEPT = {
  plain: { ...SERVERS.plain, env: { B: "$B" } },
  remote: { url: SERVERS.remote.url, headers: {} },
};

describe("settings", () => {
  test("Claude Code keeps its own, without secrets or other projects", async () => {
    const desk = newHome({
      ".claude/settings.json": `\ufeff{ // mine\r\n "model": "opus", "disableAllHooks": true, "sandbox": {"enabled": true},
        "otelHeadersHelper": "echo SECRET", "env": {"GH_TOKEN": "SECRET", "ANTHROPIC_API_KEY": "SECRET", "ANTHROPIC_MODEL": "m", "CLAUDE_CODE_SIMPLE": 1},}`,
      ".claude.json": {
        theme: "light",
        primaryApiKey: "SECRET",
        mcpServers: SERVERS,
        projects: { "DESK/project": { allowedTools: ["Read"] }, "DESK/other": { history: ["SECRET"] } },
      },
      ".claude/skills/a/SKILL.md": "",
      ".claude/projects/other/1.jsonl": "",
    });
    const before = { ".claude.json": '{"numStartups": 3, "env": {"CLAUDE_CODE_SIMPLE": "1"}}' };
    const { files, visible, env, shown } = await provided(desk, "claude-code", before);
    expect(visible).not.toMatch(/SECRET|SIMPLE|\/other/);
    expect(env.ANTHROPIC_MODEL).toBe("m");
    const settings = JSON.parse(files[".claude/settings.json"]);
    expect(settings).toMatchObject({ model: "opus", disableAllHooks: false, sandbox: { enabled: false } });
    const state = JSON.parse(files[".claude.json"]);
    expect(state).toMatchObject({ theme: "light", numStartups: 3, hasCompletedOnboarding: true });
    expect(state.mcpServers).toEqual(KEPT);
    expect(state.projects[desk.path("project")]).toMatchObject({
      allowedTools: ["Read"],
      hasTrustDialogAccepted: true,
    });
    expect(shown).toEqual([{ real: desk.path("user/.claude/skills"), path: ".claude/skills" }]);
  });

  test("Codex keeps its own and its profiles, from wherever CODEX_HOME is", async () => {
    const config = `\ufeffmodel = "m" # mine\r\nmodel_provider = "mine"\nfeatures.hooks = false
      shell_environment_policy.set.A = "SECRET"\nprojects."/other".trust_level = "trusted"
      mcp_servers.a = { command = "a", env = { A = "SECRET" } }
      model_providers.mine = { base_url = "https://llm.example.com/v1/", experimental_bearer_token = "SECRET", supports_websockets = true }`;
    const desk = newHome(
      { "moved/config.toml": config, "moved/fast.config.toml": config },
      { CODEX_HOME: "DESK/user/moved" },
    );
    const { files, visible, login } = await provided(desk, "codex");
    expect(visible).not.toMatch(/SECRET|\/other/);
    const kept = { model: "m", features: { hooks: true }, mcp_servers: { a: { command: "a" } } };
    expect(parse(files[".codex/fast.config.toml"])).toMatchObject(kept);
    expect(parse(files[".codex/config.toml"])).toMatchObject({
      ...kept,
      model_providers: { trustchain: { base_url: "https://llm.example.com/v1", supports_websockets: false } },
    });
    expect([login.hosts, await login.secret()]).toEqual([["llm.example.com"], "SECRET"]);
  });

  test("Gemini CLI keeps its own, and has the project's guard in any folder", async () => {
    const entry = (command) => ({ hooks: [{ type: "command", command }] });
    const desk = newHome({
      ".gemini/settings.json": {
        ui: { theme: "x" },
        hooksConfig: { enabled: false },
        mcpServers: SERVERS,
        hooks: { BeforeTool: [entry("mine")] },
      },
      ".gemini/.env": "GEMINI_API_KEY='SECRET'\r\nexport GEMINI_MODEL=m\r\nOTHER=SECRET",
      "../project/.gemini/settings.json": { hooks: { BeforeTool: [entry("./lint"), entry("trustchain hook gemini")] } },
    });
    const { files, visible, env, login } = await provided(desk, "gemini");
    expect(visible).not.toContain("SECRET");
    expect([env.GEMINI_MODEL, await login.secret()]).toEqual(["m", "SECRET"]);
    const settings = JSON.parse(files[".gemini/settings.json"]);
    expect(settings).toMatchObject({ ui: { theme: "x" }, hooksConfig: { enabled: true } });
    expect(settings.mcpServers).toEqual(KEPT);
    expect(settings.hooks.BeforeTool).toEqual([entry("mine"), entry("trustchain hook gemini")]);
  });

  test("a linked skill is shown where its link leads, and a link to anything else shows nothing", async () => {
    const desk = newHome({ ".agents/skills/a/SKILL.md": "", ".aws/credentials": "" });
    mkdirSync(desk.path("user/.claude/skills"), { recursive: true });
    for (const [name, target] of Object.entries({
      a: "../../.agents/skills/a",
      home: "../..",
      "b.md": "../../.aws/credentials",
      gone: "../../x/y",
    }))
      symlinkSync(target, desk.path(`user/.claude/skills/${name}`));
    const { shown } = await provided(desk, "claude-code");
    expect(shown.map(({ path }) => path)).toEqual([".claude/skills", ".agents/skills/a"]);
  });

  test.each([
    ["claude-code", ".claude/settings.json", '{\n"env": SECRET}', /settings.json: not valid JSON \(line 2\)$/],
    ["codex", ".codex/config.toml", "\nkey = SECRET", /config.toml: not valid TOML \(line 2\)$/],
    ["gemini", ".gemini/.env", "GOOGLE_GEMINI_BASE_URL=https://me:SECRET@a.example", /with no password and no query$/],
  ])("%s: a broken file is refused, and not quoted", async (name, file, text, message) => {
    await expect(provided(newHome({ [file]: text }), name)).rejects.toThrow(message);
  });
});

describe("logins", () => {
  const claude = {
    ".claude/.credentials.json": { claudeAiOauth: { accessToken: "SECRET-plan", refreshToken: "SECRET" } },
  };
  const tokens = { access_token: "SECRET-plan", refresh_token: "SECRET", id_token: jwt({}) };
  const codex = { ".codex/auth.json": { tokens, last_refresh: new Date().toISOString() } };
  const chosen = (selectedType) => ({ ".gemini/settings.json": { security: { auth: { selectedType } } } });
  const declined = { ".claude.json": { customApiKeyResponses: { rejected: ["SECRET-key"] } } };

  test.each([
    ["claude-code", claude, { ANTHROPIC_API_KEY: "SECRET-key" }, "SECRET-key", "api.anthropic.com"],
    [
      "claude-code",
      { ...claude, ...declined },
      { ANTHROPIC_API_KEY: "SECRET-key" },
      "SECRET-plan",
      "api.anthropic.com",
    ],
    [
      "claude-code",
      { "x/.claude.json": { primaryApiKey: "SECRET-key" } },
      { CLAUDE_CONFIG_DIR: "DESK/user/x" },
      "SECRET-key",
      "api.anthropic.com",
    ],
    [
      "claude-code",
      {},
      { ANTHROPIC_AUTH_TOKEN: "SECRET-key", ANTHROPIC_BASE_URL: "https://a.example:8443/x/" },
      "SECRET-key",
      "a.example:8443",
    ],
    ["codex", { ".codex/auth.json": { OPENAI_API_KEY: "SECRET-key" } }, {}, "SECRET-key", "api.openai.com"],
    ["codex", codex, { OPENAI_API_KEY: "SECRET-key" }, "SECRET-plan", "chatgpt.com"],
    ["codex", codex, { CODEX_API_KEY: "SECRET-key" }, "SECRET-key", "api.openai.com"],
    ["gemini", {}, { GEMINI_API_KEY: "SECRET-key" }, "SECRET-key", "generativelanguage.googleapis.com"],
    [
      "gemini",
      { ...chosen("oauth-personal"), ".gemini/oauth_creds.json": tokens },
      { GEMINI_API_KEY: "SECRET-key" },
      "SECRET-plan",
      "cloudcode-pa.googleapis.com",
    ],
  ])("%s: login %# stays outside, and goes only to its own model", async (name, files, variables, secret, host) => {
    const { visible, login, credentials } = await provided(newHome(files, variables), name);
    expect(visible).not.toContain("SECRET");
    expect(visible).toContain(login.placeholder);
    expect([await login.secret(), login.hosts[0]]).toEqual([secret, host]);
    expect(login.covers(new URL(`https://${host}/v1/files`))).toBe(false);
    const exclusive = credentials.filter((one) => one.exclusive).flatMap(({ hosts }) => hosts);
    const urls = sandboxOf(name)
      .modelUrls()
      .filter((url) => !url.endsWith("/announcement_tip.toml"));
    for (const url of urls) expect(exclusive).toContain(new URL(url).host);
  });

  test.each([
    ["claude-code", {}, {}, "has no login"],
    ["claude-code", claude, { CLAUDE_CODE_USE_BEDROCK: "1" }, "CLAUDE_CODE_USE_BEDROCK"],
    ["claude-code", { ".claude/settings.json": { apiKeyHelper: "x" } }, {}, "apiKeyHelper"],
    ["codex", {}, {}, "not logged in"],
    ["codex", { ".codex/config.toml": 'cli_auth_credentials_store = "keyring"' }, {}, "keychain"],
    ["codex", { ".codex/config.toml": 'model_provider = "amazon-bedrock"' }, {}, "amazon-bedrock"],
    ["gemini", { "../project/.env": "GEMINI_API_KEY=planted" }, {}, "has no login"],
    ["gemini", chosen("vertex-ai"), {}, "vertex-ai"],
  ])("%s: missing login %# says why once it is needed", async (name, files, variables, cause) => {
    const { login } = await provided(newHome(files, variables), name);
    expect(login.exclusive).toBe(true);
    await expect(login.secret()).rejects.toThrow(cause);
  });
});

test("a flag is added only if the user has not made that choice", () => {
  const { command } = sandboxOf("codex");
  const all = "codex --sandbox danger-full-access --dangerously-bypass-hook-trust --enable hooks exec -- -s";
  expect(command(["codex", "exec", "--", "-s"]).join(" ")).toBe(all);
  expect(command(all.split(" ")).join(" ")).toBe(all);
  expect(command(["codex", "exec", "-sread-only"])).not.toContain("--sandbox");
  expect(sandboxOf("claude-code").command(["claude", "--settings", "a.json"])).toEqual([
    "claude",
    "--settings",
    "a.json",
  ]);
});
