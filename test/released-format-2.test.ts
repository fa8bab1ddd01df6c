/**
 * test/fixtures/released-format-2 holds what 37fbbb5 wrote for a user in /home/user, with trustchain in /app:
 *   home     the home, with a frozen kernel, and a ledger that was pruned and has an erasure and two waiting calls
 *   shop     a project that `init claude-code` set up
 *   desk     a grant and its token, a belief, a revocation list, checkpoints, the archive, and what each audit printed
 *   auditor  an auditor's home, with the state that `--audited` goes on from
 * Every later release must open them unedited. Their keys are public, and guard nothing.
 */
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { finished, newDesk, PROJECT } from "./support/cli.js";
import { needs } from "./support/programs.js";

const FIXTURE = join(PROJECT, "test/fixtures/released-format-2");
/** A few minutes after the last record. */
const NOW = Date.parse("2026-12-31T07:40:00Z");
const PAY = "--action pay --arg to=GB29NWBK60161331926819 --belief belief.json";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: NOW, shouldAdvanceTime: true }));
afterEach(() => void vi.useRealTimers());

function released() {
  const desk = newDesk();
  const copy = (from: string, to: string) => cpSync(join(FIXTURE, from), desk.path(to), { recursive: true });
  copy("desk", ".");
  copy("home", "home");
  copy("auditor", "auditor");
  copy("shop/package.json", "shop/package.json");
  copy("shop/settings.local.json", "shop/.claude/settings.local.json");
  for (const name of ["claude-code.token", "claude-code.yaml"]) copy(`shop/${name}`, `shop/.trustchain/${name}`);
  for (const name of readdirSync(desk.path("home/keys"))) chmodSync(desk.path(`home/keys/${name}`), 0o600);
  const present = async (proof: string) =>
    (await desk.json(`verify ${proof} --root root --record --max-age 1h --kernel home/kernel.yaml`)).error?.code ??
    "allowed";
  const call = async (words: string) => {
    await desk.run(`invoke ${words} --force -o proof.json`);
    return present("proof.json");
  };
  return { desk, present, call, shell: (line: string) => call(`coder.token --action shell --arg 'command=${line}'`) };
}

/** What an audit found, without its wording. */
const substance = ({ ok, records, logs, findings }) => ({
  ok,
  records,
  logs: logs.map(({ head, tree_root, verified, pruned, counts }) => ({ head, tree_root, verified, pruned, counts })),
  findings: findings.map(({ type, record, agent }) => ({ type, record, agent })),
});

test.each([
  ["audit --root root", "audit.json"],
  ["audit --root root --archive archive --checkpoint archived.checkpoint", "audit-whole.json"],
  ["audit verify custody.jsonl --root root --checkpoint audited.checkpoint", "audit-export.json"],
])("%s finds what the release found", async (command, printed) => {
  const { desk } = released();
  expect(substance(await desk.json(command))).toMatchObject(substance(JSON.parse(desk.read(printed))));
});

test("an auditor who has the release's state finds the same", async () => {
  const { desk } = released();
  desk.env.TRUSTCHAIN_HOME = desk.path("auditor");
  const audit = await desk.json("audit verify custody.jsonl --root home/keys/root.pub --audited audited.checkpoint");
  expect(substance(audit)).toMatchObject(substance(JSON.parse(desk.read("audit-export.json"))));
});

test("the ledger exports the same log, and tells of the erasure and the revocation", async () => {
  const { desk } = released();
  expect(await desk.ok("audit export")).toBe(desk.read("custody.jsonl"));
  expect(await desk.ok("audit log --archive archive")).toMatch(
    /npm test[\s\S]*it held a password[\s\S]*the work is done/,
  );
});

test("the token and the kernel give each call the verdict that they gave", async () => {
  const { desk, present, call, shell } = released();
  expect(await shell("git status")).toBe("allowed");
  expect(await shell("ls src && npm test")).toBe("allowed");
  expect(await shell("ls *.ts")).toBe("kernel_denied");
  expect(await shell("git reset --hard")).toBe("argument_not_allowed");
  expect(await shell("sudo ls")).toBe("kernel_denied");
  expect(await shell("npm test && git commit -m x")).toBe("argument_not_allowed");
  expect(await call(`coder.token ${PAY} --arg amount=500`)).toBe("allowed");
  expect(await call(`coder.token ${PAY} --arg amount=501`)).toBe("kernel_denied");
  expect(await call("gone.token --action look")).toBe("link_revoked");
  expect(await present("spent.json")).toMatch(/^(?:replayed|too_old)$/);
  expect(await desk.json("audit --root root --archive archive")).toMatchObject({ exit: 0, records: 33 });
});

test("the waiting calls are listed, and an approval lets one run", async () => {
  const { desk, shell } = released();
  const approve = "approve --pending --key root --kernel home/kernel.yaml";
  const { pending } = await desk.json(approve);
  expect(pending.map(({ record, call }) => [record, call.args.command])).toEqual([
    [20, "git commit -m x"],
    [22, "git push"],
  ]);
  await desk.ok(`${approve} --request 20 --yes`);
  expect(await shell("git commit -m x")).toBe("allowed");
  expect(await shell("git commit -m x")).toBe("approval_required");
});

test("the belief and the revocation list open with no home", async () => {
  const { desk } = released();
  desk.env.TRUSTCHAIN_HOME = desk.path("none");
  const believe = (least: number) =>
    desk.json(`belief verify belief.json --source home/keys/bank.pub --min-confidence ${least}`);
  expect(await believe(0.5)).toMatchObject({ exit: 0 });
  expect(await believe(0.7)).toMatchObject({ exit: 1, error: { code: "confidence_too_low" } });
  const { error } = await desk.json("verify gone.token --token --root home/keys/root.pub --revocations revoked.jsonl");
  expect(error).toMatchObject({ code: "link_revoked", message: expect.stringContaining("the work is done") });
});

// The token and the hook's line name absolute paths, so the files are mounted where they were.
describe.runIf(needs("bwrap"))("the hook's line in the agent's settings", () => {
  test("guards the project as it did", async () => {
    const { desk } = released();
    const { hooks } = JSON.parse(desk.read("shop/.claude/settings.local.json"));
    const clock = desk.write(
      "clock.cjs",
      `const real = Date.now, shift = ${NOW} - ${vi.getRealSystemTime()}; Date.now = () => real() + shift;`,
    );
    const system = readdirSync("/").filter((name) => /^(?:usr|etc|opt|tmp|s?bin|lib.*)$/.test(name));
    const shown = [...system.map((name) => `/${name}`), dirname(dirname(process.execPath)), PROJECT, clock];
    const mounts = [
      ...["--unshare-net", "--dev", "/dev", "--proc", "/proc", "--symlink", PROJECT, "/app"],
      ...shown.flatMap((path) => ["--ro-bind", path, path]),
      ...["--bind", desk.home, "/home/user/.local/share/trustchain", "--bind", desk.path("shop"), "/home/user/shop"],
    ];
    const hook = (event: string, id: string, command: string, rest = {}) => {
      const line = hooks[event][0].hooks[0].command.replace("/usr/bin/node", process.execPath);
      const env = { HOME: "/home/user", NODE_OPTIONS: `--require ${clock}` };
      const child = desk.spawn("bwrap", [...mounts, "--chdir", "/home/user/shop", "sh", "-c", line], { env });
      const use = { tool_use_id: id, tool_name: "Bash", tool_input: { command } };
      child.stdin.end(
        JSON.stringify({ hook_event_name: event, session_id: "s", cwd: "/home/user/shop", ...use, ...rest }),
      );
      return finished(child);
    };
    desk.write("shop/.env", "SECRET=dummy\n");

    // The release let this call start.
    expect(await hook("PostToolUse", "4", "git status", { tool_response: { stdout: "" } })).toMatchObject({
      status: 0,
    });
    expect(await hook("PreToolUse", "5", "npm test")).toMatchObject({ status: 0 });
    expect(await hook("PreToolUse", "6", "cat .env")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(".env"),
    });
    await desk.ok("approve --pending --key root --kernel home/kernel.yaml --request 22 --yes");
    expect(await hook("PreToolUse", "7", "git push")).toMatchObject({ status: 0 });
    expect(await hook("PreToolUse", "8", "git push")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("approv"),
    });

    const audit = await desk.json("audit --root root");
    expect(audit).toMatchObject({ exit: 0, logs: [{ counts: { kinds: { outcome: 1 } } }] });
  });
});
