// Fills the bundles' caches by doing the usual work in a scratch home. A cache of every function would load far slower.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const REHEARSE = fileURLToPath(new URL("rehearse.js", import.meta.url));

const GRANT = `version: 1
allow:
  - { actions: [shell], where: "command runs npm test, git diff *" }
  - { actions: [read], class: read, where: path under /app }
deny:
  - { actions: [read], where: path matches **/.env* }
`;

export function warm() {
  const cwd = mkdtempSync(join(tmpdir(), "trustchain-build-"));
  // None of the builder's own settings, keys or Node flags may take part.
  const env = { TRUSTCHAIN_HOME: join(cwd, "home") };
  const run = (line, input = "") =>
    execFileSync(process.execPath, [REHEARSE, ...line.split(" ")], { cwd, env, input, stdio: "pipe" });
  const tool = { tool_name: "Bash", tool_input: { command: "git diff src && npm test" }, tool_use_id: "call" };
  try {
    writeFileSync(join(cwd, "grant.yaml"), GRANT);
    run("keygen root --no-passphrase");
    run("keygen coder --no-passphrase");
    writeFileSync(join(cwd, "home/config.yaml"), "root: root\n");
    run("delegate --key root --to coder --grant grant.yaml -o coder.token");
    run("invoke coder.token --action read --arg path=/app/a -o proof.json");
    run("verify proof.json --root root");
    for (const hook_event_name of ["PreToolUse", "PostToolUse"]) {
      const event = { hook_event_name, session_id: "build", cwd, ...tool };
      run("hook claude-code --token coder.token --root root", JSON.stringify(event));
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
