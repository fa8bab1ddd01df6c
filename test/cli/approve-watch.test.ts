import { renameSync } from "node:fs";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { finished } from "../support/cli.js";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { attemptCall, deskWithHops } from "./oversight.js";

const book = (n: number) => `hop3 --action book --arg n=${n}`;

test("a watch lists each request once, and again only if it stops after an answer", async () => {
  const desk = await deskWithHops(3);
  await attemptCall(desk, book(1));
  const child = desk.start("approve --watch --json");
  onTestFinished(() => void child.kill("SIGKILL"));
  const [ended, lines] = [finished(child), createInterface(child.stdout)[Symbol.asyncIterator]()];
  const next = async () => JSON.parse((await lines.next()).value).pending[0].call.args.n;
  expect(await next()).toBe(1);
  await attemptCall(desk, book(1));
  await attemptCall(desk, book(2));
  expect(await next()).toBe(2);
  await desk.ok("approve --pending --key root --yes");
  expect([await attemptCall(desk, book(1)), await attemptCall(desk, book(1))]).toEqual(["ok", "scope_decayed"]);
  expect(await next()).toBe(1);
  child.kill("SIGINT");
  const { status, stdout } = await ended;
  expect([status, stdout.trim().split("\n").length]).toEqual([0, 3]);
});

test.each(["--yes", "--deny", "--request 1", "--no-record", "proof.json"])("a watch refuses %s", async (flag) => {
  const desk = await deskWithHops(1);
  expect(await desk.json(`approve --watch --key root ${flag}`)).toMatchObject({ exit: 2, error: { code: "usage" } });
});

describe.runIf(hasTerminal())("on a terminal", () => {
  test.each(["a question", "a wait"])(
    "it asks as calls come, drops keys typed ahead, and Ctrl-C ends %s",
    async (at) => {
      const desk = await deskWithHops(3);
      const terminal = new Terminal(desk, "exec trustchain approve --watch --key root");
      await terminal.sees("watching the ledger");
      await attemptCall(desk, book(1));
      await terminal.answer("Allow it?", "y");
      await terminal.sees("it is record");
      terminal.type("y\r");
      expect(await attemptCall(desk, book(1))).toBe("ok");
      if (at === "a question") {
        await attemptCall(desk, book(2));
        await terminal.sees("Allow it?");
        expect(await attemptCall(desk, book(2))).toBe("scope_decayed");
      }
      terminal.type("\x03");
      expect(await terminal.status()).toBe(0);
      expect(terminal.text.match(/approved, for one use/g)).toHaveLength(1);
    },
  );
});

test("a watch says when the ledger has gone, and goes on when it is back", async () => {
  const desk = await deskWithHops(3);
  await attemptCall(desk, book(1));
  const child = desk.start("approve --watch --json");
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let said = "";
  child.stderr.on("data", (chunk) => (said += chunk));
  await lines.next();
  renameSync(desk.path("home/ledger.db"), desk.path("away.db"));
  await expect.poll(() => said, { timeout: 20_000 }).toContain("still watching");
  renameSync(desk.path("away.db"), desk.path("home/ledger.db"));
  await attemptCall(desk, book(2));
  expect(JSON.parse((await lines.next()).value).pending[0].call.args.n).toBe(2);
});
