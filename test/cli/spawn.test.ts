import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { type Desk, finished } from "../support/cli.js";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { deskWith } from "./oversight.js";

const SPAWN = "spawn --token parent --grant helper.yaml";
/** The helper keeps a copy of what it was lent, as a careless or hostile one might. */
const COPY = 'cp "$TRUSTCHAIN_TOKEN" kept.token; cp "$TRUSTCHAIN_KEY" kept.key';

async function deskWithParent() {
  const desk = deskWith("boss");
  desk.write("tmp/.keep", "");
  desk.env.TMPDIR = desk.path("tmp");
  desk.write("helper.yaml", "version: 1\ndepth: 1\nallow:\n  - {actions: [look], class: read}\n");
  desk.write("inner.yaml", "version: 1\nallow:\n  - {actions: [look], class: read}\n");
  await desk.ok("delegate --key root --to boss --read look,read --any-resource --depth 2 -o parent");
  return desk;
}

const lent = (desk: Desk) => readdirSync(desk.path("tmp")).filter((name) => name.startsWith("trustchain-spawn-"));

async function verdictOnCopy(desk: Desk) {
  await desk.ok("invoke kept.token --key ./kept.key --action look -o late.json");
  return (await desk.json("verify late.json --root root --record")).error?.code ?? "ok";
}

test("a helper signs with its own token, even where it names its parent's, and loses it at the end", async () => {
  const desk = await deskWithParent();
  const event = { hook_event_name: "PreToolUse", session_id: "s", tool_use_id: "t", cwd: "/", tool_name: "Read" };
  desk.write("event.json", JSON.stringify({ ...event, tool_input: { file_path: "/srv/a" } }));
  desk.write(
    "helper.sh",
    `${COPY}
    trustchain exec --root root --action look -- echo looked
    trustchain invoke parent --key boss --action read; echo invoke $?
    trustchain hook claude-code --token parent --key boss --root root < event.json 2>&1 | grep -c 'not allow'
    trustchain mcp sign -- cat < /dev/null; echo sign $?
    trustchain spawn --grant inner.yaml -- trustchain invoke --action look -o inner.json
    cat; exit 7`,
  );
  const ran = await desk.run(`${SPAWN} -- sh helper.sh`, { input: "typed\n" });
  expect(ran).toMatchObject({ status: 7, stdout: "looked\ninvoke 1\n1\nsign 0\ntyped\n" });
  expect(lent(desk)).toEqual([]);
  expect(await verdictOnCopy(desk)).toBe("link_revoked");
  expect(await desk.json("verify inner.json --root root")).toMatchObject({ error: { code: "link_revoked" } });
  expect(await desk.json("audit --root root")).toMatchObject({ exit: 0 });
});

test("a helper gets its parent's ledger and recorder, and nothing that signs as its parent", async () => {
  const desk = await deskWithParent();
  await desk.ok("audit init --ledger other.db");
  const secret = desk.read("home/keys/boss.key");
  const env = { TRUSTCHAIN_KEY: secret, TRUSTCHAIN_PASSPHRASE_FILE: "words", SSH_AUTH_SOCK: "agent" };
  const ran = await desk.run(`${SPAWN} --json --ledger other.db --recorder recorder -- env`, { env });
  expect(JSON.parse(ran.stdout)).toMatchObject({ ok: true, exit_status: 0, record: 2 });
  expect(ran.stderr).toContain(`TRUSTCHAIN_LEDGER=${desk.path("other.db")}\n`);
  expect(ran.stderr).toContain(`TRUSTCHAIN_RECORDER=${desk.path("home/keys/recorder.key")}\n`);
  expect(ran.stderr).not.toMatch(/PRIVATE KEY|PASSPHRASE_FILE|SSH_AUTH_SOCK/);
});

test("SIGTERM reaches the helper, and spawn revokes before it ends the same way", async () => {
  const desk = await deskWithParent();
  const child = desk.start([...SPAWN.split(" "), "--", "sh", "-c", `${COPY}; echo up; exec sleep 60`]);
  const ended = finished(child);
  await once(child.stdout, "data");
  expect(await verdictOnCopy(desk)).toBe("ok");
  child.kill("SIGTERM");
  expect((await ended).signal).toBe("SIGTERM");
  expect([await verdictOnCopy(desk), lent(desk)]).toEqual(["link_revoked", []]);
});

test("a command that cannot start exits 125, with its token revoked", async () => {
  const desk = await deskWithParent();
  expect(await desk.json(`${SPAWN} -- ./missing`)).toMatchObject({ exit: 125, exit_status: null, record: 3 });
  expect(lent(desk)).toEqual([]);
});

test.each([
  ["--grant helper.yaml --ledger missing.db", /missing\.db/],
  ["--grant helper.yaml --recorder boss", /the recorder is the parent's key/],
  ["--grant wide.yaml", /drop/],
])("with %s, the helper is not started", async (flags, cause) => {
  const desk = await deskWithParent();
  desk.write("wide.yaml", "version: 1\nallow:\n  - actions: [drop]\n");
  const ran = await desk.run(`spawn --token parent ${flags} -- touch started`);
  expect(ran).toMatchObject({ status: 125, stderr: expect.stringMatching(cause) });
  expect([desk.exists("started"), lent(desk)]).toEqual([false, []]);
});

test("if the ledger has gone by the end, spawn says so and keeps the revocation", async () => {
  const desk = await deskWithParent();
  const script = `${COPY}; echo "$TRUSTCHAIN_KEY" > where; mv home away`;
  const result = await desk.json([...SPAWN.split(" "), "--", "sh", "-c", script]);
  expect(result).toMatchObject({ exit: 123, exit_status: 0, error: { message: expect.stringMatching(/NOT revoked/) } });
  expect(existsSync(desk.read("where").trim())).toBe(false);
  await desk.sh("mv away home");
  await desk.ok(["audit", "add", result.kept_at]);
  expect(await verdictOnCopy(desk)).toBe("link_revoked");
});

test.for(["ALRM", "XCPU", "ABRT"])("SIG%s reaches the helper, and leaves no key and no token", async (signal) => {
  const desk = await deskWithParent();
  const helper = `${COPY}; trap 'kill $!; exit 7' ${signal}; sleep 60 & kill -${signal} $PPID; wait`;
  expect((await desk.run([...SPAWN.split(" "), "--", "sh", "-c", helper])).status).toBe(7);
  expect([await verdictOnCopy(desk), lent(desk)]).toEqual(["link_revoked", []]);
});

test("even after SIGKILL of spawn, the token is revoked and the key goes", async () => {
  const desk = await deskWithParent();
  await desk.run([...SPAWN.split(" "), "--", "sh", "-c", `${COPY}; kill -KILL $PPID`]);
  await vi.waitFor(() => expect(lent(desk)).toEqual([]), 30_000);
  expect(await verdictOnCopy(desk)).toBe("link_revoked");
});

describe.runIf(hasTerminal())("on a terminal", () => {
  test("the helper has the terminal, and Ctrl-C ends it and its token", async () => {
    const desk = await deskWithParent();
    desk.write("helper.sh", `${COPY}; test -t 0 && test -t 1 && echo attached; exec sleep 60`);
    const terminal = new Terminal(desk, `exec trustchain ${SPAWN} -- sh helper.sh`);
    await terminal.sees("attached");
    terminal.type("\x03");
    expect(await terminal.status()).toBe(130);
    expect(await verdictOnCopy(desk)).toBe("link_revoked");
  });
});
