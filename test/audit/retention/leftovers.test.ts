import { cpSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { call, filesHolding, SECRET, sqlite } from "./support.js";

const PRUNE = "audit prune --before now --archive archive --key root --root root";
const ERASE = "audit erase 2 --key root --reason r";
const LOGIN = `t --action login --arg password=${SECRET}`;

test("pruned arguments leave the ledger's files", async () => {
  const desk = await sqlite.fresh("--where user=ann");
  for (let n = 0; n < 12; n++) await call(desk, `${LOGIN} --arg user=ann --arg pad=${"x".repeat(n * 400)}`);
  expect(await call(desk, `t --action login --arg user=${SECRET}`)).toBe("argument_not_allowed");
  expect(await filesHolding(desk, SECRET)).not.toEqual([]);
  await desk.ok(PRUNE);
  expect(await filesHolding(desk, SECRET)).toEqual([]);
});

test.for(["in the ledger", "erased from the ledger", "archived"])(
  "erase --archive clears what a killed prune left, when the record is %s",
  async (state) => {
    const desk = await sqlite.fresh();
    await call(desk, LOGIN);
    // A prune of a copy leaves the folder as a prune does that is killed before it is recorded.
    await desk.sh("cp -a home copy");
    await desk.run(PRUNE, { env: { TRUSTCHAIN_HOME: desk.path("copy") } });
    const [stray] = readdirSync(desk.path("archive"));
    await call(desk, "t --action deploy");
    if (state === "archived") await desk.ok(PRUNE);
    if (state === "erased from the ledger") await desk.ok(ERASE);
    cpSync(desk.path(`archive/${stray}`), desk.path(`archive/.${stray}.0.tmp`));
    const holding = async () => (await desk.sh(`find archive -type f | xargs zcat | grep -c ${SECRET}`)).stdout;
    expect(await holding()).not.toBe("0\n");
    expect(await desk.json(`${ERASE} --archive archive`)).toMatchObject({ exit: 0, strays: [`archive/${stray}`] });
    expect(await holding()).toBe("0\n");
    expect((await desk.run(`${ERASE} --archive archive`)).stderr).toContain("erased already");
    await desk.ok("audit --root root --archive archive");
  },
);
