/** A run asks on its own terminal. Each answer waits for the keyboard to be quiet, so these take seconds. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { newSite } from "../guards/sandbox/network-servers.js";
import { sandboxedProject } from "../setup/project.js";
import { needs } from "../support/programs.js";
import { startGate } from "../support/served.js";
import { startAgent } from "../support/ssh-agent.js";
import { hasTerminal, Terminal } from "../support/terminal.js";

const COVER = "\x1b[?1049h";
const UNCOVER = "\x1b[?1049l";

async function asking(script: (url: string) => string, { before = async (_desk) => {}, flags = "", pipe = "" } = {}) {
  const site = await newSite();
  const server = await site.serve("http");
  await site.grant([], [[`url prefix ${server.url}/`]]);
  await before(site.desk);
  site.desk.write("project/work.sh", script(server.url));
  const line = `trustchain run --token ../coder.token --root root ${flags} -- bash work.sh ${pipe}`;
  const terminal = new Terminal(site.desk, line, { cwd: site.project, cols: 80, rows: 24 });
  return { ...site, server, terminal };
}

const post = (url: string) => `curl -s -d '{"title":"Hi\\u001b[2J","password":"hunter2hunter2"}' ${url}/issues`;
const thenEcho = (url: string) => `${post(url)}; read -r line; echo "got <$line>"`;

describe.runIf(hasTerminal() && needs("bwrap", "socat", "curl", "openssl"))("a question in a run", () => {
  test("typing and pastes do not answer it, one key does, and the program gets none of them", async () => {
    const { terminal, server, desk } = await asking(thenEcho);
    await terminal.sees("[o] once");
    expect(terminal.text).toMatch(/coder wants to send a request.*\n {2}project .*project\n {2}POST +http/);
    expect(terminal.text).toContain('{"title":"Hi\\u001b[2J","password":"masked_secret"}');
    terminal.type("o");
    await terminal.press("\x1b[200~o\x1b[201~");
    await terminal.press("o");
    await sleep(60);
    terminal.type("k");
    await terminal.press("v");
    await terminal.sees("sha256");
    expect(server.seen).toEqual([]);
    terminal.type("q");
    await terminal.sees("[o] once");
    await terminal.press("o");
    await terminal.answer("served", "mine");
    await terminal.sees("got <mine>");
    expect(await terminal.status()).toBe(0);
    expect([COVER, UNCOVER].map((mark) => terminal.raw.split(mark).length)).toEqual([2, 2]);
    expect(await desk.ok("--json audit log")).not.toContain("hunter2");
    await desk.ok("audit --root root");
  });

  test("reads of one host share a question, each write has its own, and no is on record", async () => {
    const { terminal, server, requests } = await asking(
      (url) => `curl -sZ --parallel-immediate ${url}/[1-3]; for n in 1 2; do curl -s -d $n ${url}/w & done; wait`,
    );
    await terminal.sees("make 3 reads from one host");
    await terminal.press("o");
    for (const key of ["n", "o"]) {
      await terminal.sees("wants to send a request");
      await terminal.press(key);
    }
    expect(await terminal.status()).toBe(0);
    expect(server.seen.map(({ method }) => method)).toEqual(["GET", "GET", "GET", "POST"]);
    expect((await requests()).filter(({ verdict }) => verdict === "denied")).toHaveLength(1);
  });

  test("a passphrase is asked for there, and is neither shown nor passed on", async () => {
    const before = async (desk) => {
      desk.write("pass", "open sesame\n");
      await desk.sh(`cd home/keys; openssl pkcs8 -topk8 -in root.key -out new -passout file:../../pass
        chmod 600 new; mv new root.key`);
    };
    const { terminal } = await asking(thenEcho, { before });
    await terminal.sees("[o] once");
    await terminal.press("o");
    await terminal.answer("Passphrase for", "open barley");
    await terminal.answer("that was wrong", "open sesame");
    await terminal.answer("served", "mine");
    await terminal.sees("got <mine>");
    expect(terminal.raw).not.toContain("sesame");
  });

  test("with no key it gives a command that works as it is, and goes away once that has answered", async () => {
    const before = async (desk) => {
      await desk.sh("mv home/keys/root.key root.key");
      await desk.ok(["audit", "init", "--ledger", "my ledger.db"]);
    };
    const { terminal, desk } = await asking(post, { before, flags: "--ledger '../my ledger.db'" });
    await terminal.sees("root can answer");
    await terminal.sees("[Esc]");
    await desk.sh("mv root.key home/keys/");
    const other = new Terminal(desk, terminal.text.match(/^trustchain approve .*/m)[0]);
    await other.sees('"password":"masked_secret"');
    await other.answer("Allow it?", "o");
    await terminal.sees("served");
    expect([await other.status(), await terminal.status()]).toEqual([0, 0]);
  });

  test.runIf(needs("ssh-agent"))("it answers at a served gate, with a key in ssh-agent", async () => {
    const before = async (desk) => {
      await startAgent(desk);
      const made = await desk.sh(`set -e; ssh-keygen -qt ed25519 -N '' -f id; ssh-add -q id; rm id home/keys/root.*
        trustchain key import root id.pub; trustchain delegate --key root --to coder --grant grant.json -o coder.token`);
      expect(made).toMatchObject({ status: 0 });
      Object.assign(desk.env, (await startGate(desk, "--root home/keys/root.pub")).env);
    };
    const { terminal, desk } = await asking((url) => `${post(url)}; ${post(`${url}/more`)}`, { before });
    await terminal.sees("[o] once");
    await terminal.press("o");
    await terminal.sees("served");
    await terminal.sees("[o] once");
    await terminal.press("v");
    await terminal.sees("sha256");
    terminal.type("q");
    await terminal.press("\x1b");
    await terminal.sees("root can answer");
    await expect.poll(() => terminal.text).toMatch(/trustchain approve .*\n/);
    const env = { TRUSTCHAIN_GATE: undefined, TRUSTCHAIN_GATE_KEY: undefined };
    await new Terminal(desk, terminal.text.match(/^trustchain approve .*/m)[0], { env }).answer("Allow it?", "o");
    await terminal.sees("served");
  });

  test("after always for a hooked call, here or in approve, the run's next such call asks nothing", async () => {
    const project = sandboxedProject();
    await project.init();
    const { command } = project.settings().hooks.PreToolUse.at(-1).hooks[0];
    const use = (tool_name) => {
      const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: project.folder, tool_name, tool_input: {} };
      return `echo '${JSON.stringify(event)}' | sh hook.sh; echo "${tool_name} gave $?"`;
    };
    project.write("hook.sh", command);
    project.write("work.sh", ["mcp__a__one", "mcp__a__one", "mcp__a__two", "mcp__a__two"].map(use).join("\n"));
    const terminal = new Terminal(project.desk, "trustchain run sh work.sh", { cwd: project.folder });
    await terminal.sees("[a] always");
    await terminal.press("a");
    await terminal.sees("sign the grant?");
    await terminal.press("y");
    for (const text of ["one gave 0", "one gave 0", "[a] always"]) await terminal.sees(text);
    const other = new Terminal(project.desk, "trustchain approve --pending");
    await other.sees(`project     ${project.folder}`);
    await other.answer("a always", "a");
    await other.answer("sign the grant?", "y");
    for (const text of ["two gave 0", "two gave 0"]) await terminal.sees(text);
    expect([await other.status(), await terminal.status()]).toEqual([0, 0]);
    expect(terminal.raw.split(COVER)).toHaveLength(3);
  });

  test("it goes away when the wait is over, and a full screen is drawn again", async () => {
    const script = (url) => `printf '\\033[?1049h\\033[5;5Hthe frame'; ${post(url)}`;
    const { terminal, server } = await asking(script, { flags: "--wait 2s" });
    for (const text of ["the frame", "[o] once", "the frame", "For the user: to answer, run: trustchain approve"])
      await terminal.sees(text);
    expect(server.seen).toEqual([]);
  });

  test("through a pipe, where the program could draw over it, it only says who can answer", async () => {
    const { terminal, held, answer } = await asking(post, { pipe: "| cat" });
    await terminal.sees("root can answer");
    await answer((await held()).seq);
    await terminal.sees("served");
    expect(terminal.raw).not.toContain(COVER);
  });
});
