/** A run asks on its own terminal. Each answer waits for the keyboard to be quiet, so these take seconds. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { newSite } from "../guards/sandbox/network-servers.js";
import { needs } from "../support/programs.js";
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
