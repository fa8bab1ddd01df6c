// Makes the README's picture of a question. It pushes from a real run on a pseudo-terminal, and photographs what is shown.
// Usage: node scripts/picture-question.js [PICTURE.png]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [picture = "docs/question.png"] = process.argv.slice(2);
const home = mkdtempSync(join(tmpdir(), "home-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
const project = join(home, "shop");
mkdirSync(project);
const env = {
  PATH: "/usr/bin:/bin",
  HOME: home,
  TERM: "xterm-256color",
  NODE: process.execPath,
  COMMAND: fileURLToPath(new URL("../bin/trustchain.js", import.meta.url)),
};

// The push is never let through, so the server need only say that its repository is empty.
const packet = (line) => (line.length + 4).toString(16).padStart(4, "0") + line;
const server = createServer((_, response) => {
  response.setHeader("content-type", "application/x-git-receive-pack-advertisement");
  const refs = packet(`${"0".repeat(40)} capabilities^{}\0report-status\n`);
  response.end(`${packet("# service=git-receive-pack\n")}0000${refs}0000`);
});
await once(server.listen(0, "127.0.0.1"), "listening");

const setUp = `set -e; git init -q -b fix-login
  git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m 'Fix the login'
  git remote add origin http://127.0.0.1:${server.address().port}/team/shop.git
  "$NODE" "$COMMAND" init claude-code`;
execFileSync("sh", ["-c", setUp], { cwd: project, env, stdio: "pipe" });

const line = 'stty cols 80 rows 24; "$NODE" "$COMMAND" run -- git push origin fix-login';
const terminal = spawn("script", ["-qefc", line, "/dev/null"], { cwd: project, env });
let shown = "";
terminal.stdout.on("data", (chunk) => {
  shown += chunk;
});
while (!shown.includes("[Esc]")) {
  if (terminal.exitCode !== null) throw new Error(`no question came:\n${shown}`);
  await sleep(100);
}
// The scratch home and the server's port differ each time, so the picture has plain names in their place.
const screen = shown
  .split("\x1b[2J")
  .at(-1)
  .replace(home, "~")
  .replace(/http:\/\/127\.0\.0\.1:\d+/, "https://git.example");
await sleep(1000);
terminal.stdin.write("n");
await once(terminal, "exit");
server.close();

const text = screen.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const html = text.replaceAll("\x1b[1m", "<b>").replaceAll("\x1b[0m", "</b>");
const style = "margin:0;padding:20px 24px;width:80ch;background:#16181d;color:#dde1e6;font:15px/1.45 monospace";
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-lcd-text"] });
const page = await browser.newPage({ offline: true });
await page.setContent(`<pre style="${style}">${html}</pre>`);
await page.locator("pre").screenshot({ path: picture });
await browser.close();
