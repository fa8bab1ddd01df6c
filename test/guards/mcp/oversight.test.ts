/** Pauses, the kernel and approvals, at a guard that is already running. */
import { describe, expect, test } from "vitest";
import { hasPostgres, usePostgres } from "../../support/postgres.js";
import { fixture, guard, mcpDesk, rawClient, refusalIn } from "./support.js";

function oversight(locate: () => Promise<string | undefined>) {
  async function running(limits = {}, kernel = "") {
    const [desk, location] = [await mcpDesk(limits), await locate()];
    desk.env.TRUSTCHAIN_LEDGER = location;
    if (location) await desk.ok("audit init");
    desk.write("kernel.yaml", kernel);
    if (kernel) await desk.ok("kernel freeze kernel.yaml --key root");
    const { call } = rawClient(desk, guard(fixture("plain.js"), "--mode optional"));
    const unsigned = async (args = {}) => refusalIn(await call("echo", args)) ?? "ok";
    const signed = (args = {}) => unsigned({ ...args, _proof: desk.proof("echo", args) });
    const both = async (args = {}) => [await signed(args), await unsigned(args)];
    const reached = () => desk.read("seen.log").match(/tools.call/g)?.length;
    return { desk, signed, both, reached };
  }

  test("a pause stops the next call, signed or not, and a resume lets it go on", async () => {
    const { desk, both, reached } = await running();
    expect(await both()).toEqual(["ok", "ok"]);
    await desk.ok("pause");
    expect(await both()).toEqual(["paused", "paused"]);
    await desk.ok("resume --key root", "pause coder");
    expect(await both()).toEqual(["paused", "ok"]);
    await desk.ok("resume coder --key root");
    expect(await both()).toEqual(["ok", "ok"]);
    expect(reached()).toBe(5);
    expect(await desk.json("audit --root root")).toMatchObject({ exit: 0, finding_counts: { unauthenticated: 3 } });
  });

  test("the kernel refuses a call, signed or not, and an edit to it stops the guard", async () => {
    const { desk, both, reached } = await running({}, "deny: [{ where: path under /etc }]");
    expect(await both({ path: "/srv/a" })).toEqual(["ok", "ok"]);
    expect(await both({ path: "/etc/passwd" })).toEqual(["kernel_denied", "kernel_denied"]);
    desk.write("kernel.yaml", "deny: []");
    expect(await both({ path: "/srv/a" })).toEqual(["kernel_unusable", "kernel_unusable"]);
    await desk.ok("kernel freeze --key root");
    expect(await both({ path: "/etc/passwd" })).toEqual(["ok", "ok"]);
    expect(reached()).toBe(4);
    expect(await desk.json("audit --root root")).toMatchObject({ exit: 0 });
  });

  test("a plain retry gets the human's answer, once", async () => {
    const { desk, signed, reached } = await running({ scope_decay: { classes: {}, hops: [["read"]] } });
    expect(await signed({ n: 1 })).toBe("scope_decayed");
    await desk.ok("approve --pending --key root --yes");
    expect([await signed({ n: 2 }), await signed({ n: 1 }), await signed({ n: 1 })]).toEqual([
      "scope_decayed",
      "ok",
      "scope_decayed",
    ]);
    expect(reached()).toBe(1);
  });
}

describe("on SQLite", () => oversight(async () => undefined));

describe.runIf(hasPostgres())("on PostgreSQL", () => {
  const postgres = usePostgres();
  oversight(() => postgres.database());
});
