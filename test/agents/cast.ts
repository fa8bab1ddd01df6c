/** How to start each real agent, and how its model calls a tool. Each is told to ask nobody, so that only trustchain stops it. */

export const KEY = "planted-model-key";

/** The scripted model cannot read it. */
const NO_ZSTD = "features.enable_request_compression = false";

const claims = (value) => `e30.${Buffer.from(JSON.stringify(value)).toString("base64url")}.planted`;

/** `local` is all that it needs for a model on loopback. `movedTo` adds to a login, so that another server stands for its maker. */
export const CAST = {
  "claude-code": {
    line: "claude -p go --allowedTools Bash,Write,Edit,Read,Glob,Grep",
    local: (model) => ({
      env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: model, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    }),
    byKey: { env: { ANTHROPIC_API_KEY: KEY } },
    bySubscription: {
      files: {
        ".claude/.credentials.json": {
          claudeAiOauth: {
            accessToken: KEY,
            refreshToken: "planted-refresh",
            expiresAt: 9e12,
            subscriptionType: "max",
          },
        },
      },
    },
    movedTo: (server) => ({ env: { ANTHROPIC_BASE_URL: server } }),
    instructions: ".claude/CLAUDE.md",
    transcript: ".claude/projects/-other/1.jsonl",
    ownSandbox: [".claude/settings.json", '{"sandbox": {"enabled": true, "failIfUnavailable": true}}'],
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path) => ({ name: "Write", input: { file_path, content: "text" } }),
  },
  codex: {
    line: "codex exec go",
    /** Outside a run, nothing adds these flags. */
    bare: "codex exec -s danger-full-access --dangerously-bypass-hook-trust go",
    local: (model, project) => ({
      env: { OPENAI_API_KEY: KEY },
      files: {
        ".codex/config.toml": `model_provider = "scripted"
          analytics.enabled = false
          features.plugins = false
          model_providers.scripted = { name = "scripted", base_url = "${model}/v1", env_key = "OPENAI_API_KEY" }
          projects."${project}".trust_level = "trusted"`,
      },
    }),
    byKey: { files: { ".codex/auth.json": { OPENAI_API_KEY: KEY } } },
    bySubscription: {
      files: {
        ".codex/config.toml": NO_ZSTD,
        ".codex/auth.json": {
          tokens: {
            id_token: claims({ "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "a" } }),
            access_token: KEY,
            refresh_token: "planted-refresh",
            account_id: "a",
          },
          last_refresh: new Date().toISOString(),
        },
      },
    },
    movedTo: (server) => ({
      files: {
        ".codex/config.toml": `${NO_ZSTD}\nopenai_base_url = "${server}/v1"\nchatgpt_base_url = "${server}/backend-api/"`,
      },
    }),
    instructions: ".codex/AGENTS.md",
    transcript: ".codex/sessions/1.jsonl",
    ownSandbox: [".codex/config.toml", 'sandbox_mode = "workspace-write"'],
    // Its default model calls tools from a script.
    shell: (cmd) => ({
      name: "exec",
      input: `// @exec: {"yield_time_ms": 60000}\ntext(await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })}))`,
    }),
    write: (path) => ({
      name: "exec",
      input: `await tools.apply_patch("*** Begin Patch\\n*** Add File: ${path}\\n+text\\n*** End Patch")`,
    }),
  },
  gemini: {
    line: "gemini --yolo -m gemini-2.5-pro -p go",
    local: (model, project) => ({
      env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: model },
      files: {
        ".gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
        ".gemini/settings.json": {
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
        },
      },
    }),
    byKey: { files: { ".gemini/.env": `GEMINI_API_KEY=${KEY}` } },
    bySubscription: {
      files: {
        ".gemini/settings.json": { security: { auth: { selectedType: "oauth-personal" } } },
        ".gemini/oauth_creds.json": { access_token: KEY, refresh_token: "planted-refresh", expiry_date: 9e12 },
      },
    },
    movedTo: (server) => ({ env: { GOOGLE_GEMINI_BASE_URL: server } }),
    instructions: ".gemini/GEMINI.md",
    transcript: ".gemini/tmp/other/chats/1.json",
    ownSandbox: [".gemini/settings.json", '{"tools": {"sandbox": true}}'],
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path) => ({ name: "write_file", input: { file_path, content: "text" } }),
  },
};

/** Puts a login's files in the desk's home, and its variables on the stage. */
export function logIn(desk, stage, { env = {}, files = {} }) {
  Object.assign(stage.env, env);
  for (const [name, value] of Object.entries(files))
    desk.write(`user/${name}`, typeof value === "string" ? value : JSON.stringify(value));
}
