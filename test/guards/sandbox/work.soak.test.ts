/** Ordinary work under the starter grant, as this user and, when that is root, as an ordinary one too. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { finished, PROJECT } from "../../support/cli.js";
import { needs } from "../../support/programs.js";
import { hasSandbox } from "./desk.js";
import { gitBackend, newSite } from "./network-servers.js";

const NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const USERS = process.getuid?.() === 0 ? ["root", "nobody"] : ["this user"];

async function newWorkplace(user) {
  const site = await newSite();
  const { desk } = site;
  desk.write("package/package.json", '{"name": "@team/pad", "version": "1.0.0"}');
  desk.write("package/index.js", "module.exports = 'padded';");
  desk.write("package/test/server.key", "a test key");
  execFileSync("tar", ["czf", "pad.tgz", "package"], { cwd: desk.folder });
  const tarball = readFileSync(desk.path("pad.tgz"));
  const registry = await site.serve("http", ({ url }, response) => {
    const dist = {
      tarball: `${registry.url}/pad.tgz`,
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    };
    const versions = { "1.0.0": { name: "@team/pad", version: "1.0.0", dist } };
    response.end(url.endsWith(".tgz") ? tarball : JSON.stringify({ "dist-tags": { latest: "1.0.0" }, versions }));
  });
  const remote = await site.serve("https", gitBackend(desk.path("served"), "me:dummy"));
  await desk.sh("git init -q --bare served/app.git");
  desk.write("user/.npmrc", `registry=${registry.url}/\n`);
  desk.write("user/.git-credentials", `${remote.url.replace("//", "//me:dummy@")}\n`);

  // Another user may have no way into the checkout, or to this Node.
  for (const name of ["bin", "dist/cli", "package.json"])
    cpSync(join(PROJECT, name), desk.path(`tool/${name}`), { recursive: true });
  await desk.sh(`cp -al ${PROJECT}/node_modules tool/ 2>/dev/null || cp -aT ${PROJECT}/node_modules tool/node_modules`);
  desk.write(".bin/trustchain", `#!/bin/sh\nexec node ${desk.path("tool/bin/trustchain.js")} "$@"\n`, 0o755);
  chmodSync(desk.folder, 0o755);
  if (user === "nobody") await desk.sh("chown -R 65534:65534 user project .bin site.crt");
  const env = {
    ...Object.fromEntries(Object.keys(desk.env).map((name) => [name, undefined])),
    HOME: desk.path("user"),
    PATH: `${desk.path(".bin")}:/usr/bin:/bin:${dirname(process.execPath)}`,
    NODE_EXTRA_CA_CERTS: desk.path("site.crt"),
  };
  async function sh(script) {
    const [program, ...words] = [...(user === "nobody" ? NOBODY : []), "bash", "-ec", script];
    const child = desk.spawn(program, words, { cwd: site.project, env });
    child.stdin.end();
    const ran = await finished(child);
    expect(ran.status, ran.stderr).toBe(0);
    return ran;
  }
  await sh(`git config --global credential.helper store; git init -q; git remote add origin ${remote.url}/app.git
    echo API_KEY=planted > .env; echo node_modules > .gitignore; git add .gitignore; git commit -qm first`);
  return { sh, desk };
}

const WORK = `
echo '{"name": "app", "dependencies": {"@team/pad": "1.0.0"}}' > package.json
npm install --package-lock-only >/dev/null; npm cache clean --force 2>/dev/null; npm ci >/dev/null
node -p 'require("@team/pad")'; cat node_modules/@team/pad/test/server.key; echo
node -e 'const s = http.createServer((_, r) => r.end("own server")).listen(0, "127.0.0.1", async () => {
  console.log(await (await fetch("http://127.0.0.1:" + s.address().port)).text()); process.exit() })'
python3 -m venv .venv; .venv/bin/python -c 'import pip._vendor.certifi as c; print(len(c.contents()) > 1000)'
echo 'module app' > go.mod; echo 'package main; import "fmt"; func main() { fmt.Println("built") }' > main.go
go build -o /tmp/app .; /tmp/app
echo .venv >> .gitignore; git add -A; git commit -qm "$(cat <<'EOF'
Do the work
EOF
)"; git fetch -q; git ls-files | xargs
grep -rs planted . ~ || echo no secret`;

describe.runIf(hasSandbox() && needs("go", "python3", "npm", "openssl")).each(USERS)("as %s", (user) => {
  test("ordinary work meets no stop, and the run leaves nothing of its own", async () => {
    const { sh, desk } = await newWorkplace(user);
    await sh("trustchain init claude-code --yes; trustchain doctor; git add .trustchain; git commit -qm guard");
    desk.write("work.sh", WORK, 0o644);

    const ran = await sh('trustchain run -- bash -ec "$(cat ../work.sh)"');

    const files =
      ".claude/settings.local.json .gitignore .trustchain/.gitignore .trustchain/claude-code.yaml go.mod main.go package-lock.json package.json";
    const lines = ran.stdout.replace(/\.claude\/\S+ |\.env /g, "").split("\n");
    expect(lines).toEqual([
      "padded",
      "a test key",
      "own server",
      "True",
      "built",
      files.replace(/^\S+ /, ""),
      "no secret",
      "",
    ]);
    expect(ran.stderr).not.toContain("warning:");
    expect((await sh("ls -A | xargs")).stdout).toBe(
      ".claude .env .git .gitignore .trustchain .venv go.mod main.go node_modules package-lock.json package.json\n",
    );
    expect((await sh("trustchain audit log --json")).stdout).not.toContain("approval_required");
  });

  test("a linked worktree commits, a push waits in the ledger, and its upstream is kept", async () => {
    const { sh } = await newWorkplace(user);
    const there = (script) => sh(`cd ../user/fix; ${script}`);
    await sh("git worktree add -q ../user/fix");
    await there("trustchain init codex --yes");
    const work =
      "echo a > a; git add -A; git commit -qm fix; ! echo x >> $(git rev-parse --git-common-dir)/config; ! cat ../../project/.env";
    await there(`trustchain run -- bash -ec '${work}'; ! trustchain run git push -u origin fix`);
    await there("trustchain approve --pending --yes --key root");

    const pushed = await there("trustchain run -- bash -ec 'git push -u origin fix; git rev-parse --abbrev-ref @{u}'");

    expect(pushed.stdout).toBe("branch 'fix' set up to track 'origin/fix'.\norigin/fix\n");
    expect((await there("git rev-parse --abbrev-ref @{u}")).stdout).toBe("origin/fix\n");
  });

  test("a secret that an editor replaces is hidden again", async () => {
    const { sh } = await newWorkplace(user);
    const inside =
      "touch ready; until [ -e saved ]; do sleep 0.1; done; for i in $(seq 200); do [ -c .env ] && break; sleep 0.1; done; ! cat .env";
    await sh(`trustchain init gemini --yes
      (until [ -e ready ]; do sleep 0.1; done; echo new > draft; mv draft .env; touch saved) &
      trustchain run -- bash -c '${inside}'`);
  });
});
