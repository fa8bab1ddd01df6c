/** Real git and gh in a real run, with logins that stay outside. */
import { describe, expect, test } from "vitest";
import { needs } from "../../support/programs.js";
import { gitBackend, newSite } from "./network-servers.js";

async function withRemote(login: string) {
  const site = await newSite();
  const backend = gitBackend(site.desk.path("served"), login);
  const server = await site.serve("https", (seen, response) =>
    seen.url?.startsWith("/api/")
      ? response.setHeader("content-type", "application/json").end("{}")
      : backend(seen, response),
  );
  const remote = `https://localhost:${server.port}/me/app.git`;
  const made = await site.desk.sh(`set -e
    git init -q seed; cd seed; for n in $(seq 40); do git commit -q --allow-empty -m $n; git tag v$n; done
    git clone -q --bare . ../served/me/app.git
    cd ../project; git init -q; git remote add origin ${remote}`);
  expect(made).toMatchObject({ status: 0 });
  const branches = async () =>
    (await site.desk.sh("git -C served/me/app.git branch --format '%(refname:short)'")).stdout;
  return { ...site, server, remote, branches };
}

describe.runIf(needs("bwrap", "socat", "git", "openssl"))("git in a run", () => {
  const helper = "git config --global credential.helper '!f() { echo username=me; echo password=dummy-password; }; f'";

  test("it fetches freely, and a push is held until it is approved", async () => {
    const site = await withRemote("me:dummy-password");
    await site.desk.sh(helper);
    await site.grant([[`url prefix ${site.remote}/`, "writes = false"]], [[]]);
    const ran = site.run(
      `set -e; git fetch -q --tags; git -c protocol.version=0 clone -q --depth 2 ${site.remote} /tmp/old
      git checkout -q -b work origin/main; head -c 3000000 /dev/urandom > big; git add big; git commit -qm work
      git push -u origin work; git config --list; env`,
      ["--wait", "1m"],
    );
    const held = await Promise.race([site.held(), ran]);
    expect(held).toMatchObject({ args: { writes: true, refs: ["refs/heads/work"] } });
    expect(await site.branches()).toBe("main\n");
    await site.answer(held.seq);
    const { status, stdout, stderr } = await ran;
    expect(status, stderr).toBe(0);
    expect(await site.branches()).toBe("main\nwork\n");
    expect(stdout + stderr).not.toMatch(new RegExp(`dummy-password|${btoa("me:dummy-password")}`));
    expect(site.server.seen.map(({ headers }) => headers["content-encoding"])).toContain("gzip");
  });

  test("rules see a push's refs, git says why it was refused, and an approval does not cover another commit", async () => {
    const site = await withRemote("me:dummy-password");
    await site.desk.sh(helper);
    const here = `url prefix ${site.remote}/`;
    await site.grant(
      [
        [here, "writes = false"],
        [here, "refs in refs/heads/free"],
      ],
      [[]],
      [["deletes prefix refs/"]],
    );
    const { stderr } = await site.run(`git commit -q --allow-empty -m one
      git push -q origin HEAD:refs/heads/free; git push -q origin :free; git push -q origin HEAD:refs/heads/other`);
    const { seq } = await site.held();
    expect(stderr).toContain("is denied where deletes");
    expect(stderr).toContain(`trustchain approve --pending --request ${seq}`);
    await site.answer(seq);
    const changed = await site.run("git commit -q --allow-empty -m two; git push -q origin HEAD:refs/heads/other");
    expect([changed.status, await site.branches()]).toEqual([1, "free\nmain\n"]);
    const same = await site.run("git push -q origin HEAD~:refs/heads/other");
    expect([same.status, await site.branches()]).toEqual([0, "free\nmain\nother\n"]);
  });

  test.runIf(needs("gh"))("gh works with the user's login, and git falls back on it", async () => {
    const site = await withRemote("x-access-token:dummy-token");
    const host = `localhost:${site.server.port}`;
    site.desk.write("user/.config/gh/hosts.yml", `"${host}":\n    oauth_token: dummy-token\n    user: me\n`);
    await site.grant([[`url prefix https://${host}/`, "writes = false"]], [[]]);
    const { stdout, stderr } = await site.run(`git fetch -q && echo fetched; echo $GH_ENTERPRISE_TOKEN
      gh api user; gh api graphql -f query='{ viewer { login } }'; gh api graphql -f query='mutation { star }'`);
    expect(stdout).toMatch(/^fetched\ntrustchain-placeholder-\w+\n\{\}\{\}/);
    expect(stdout + stderr).toContain("needs the root's approval");
    const calls = site.server.seen.filter(({ url }) => url?.startsWith("/api/"));
    expect(calls.map(({ url, headers }) => `${url} ${headers.authorization}`)).toEqual([
      "/api/v3/user token dummy-token",
      "/api/graphql token dummy-token",
    ]);
  });
});
