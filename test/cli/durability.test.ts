/** No command runs without its record, whatever happens to the gate's disk. */
import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { call, deskWithToken, expectAllOnRecord, ran } from "./marked-calls.js";

describe.runIf(needs("bash"))("a full disk", () => {
  test("stops the command, and loses nothing", async () => {
    const desk = await deskWithToken();
    desk.write("big.json", JSON.stringify({ padding: "x".repeat(20_000) }));
    const statuses: (number | null)[] = [];
    // The limit on a file's size gives a write the same short end that a full disk does, and needs no privilege.
    for (const [n, blocks] of [0, 4, 16, 32, 48, 64, 96, 128, 160, 4096].entries()) {
      const { status } = await desk.sh(`trap '' XFSZ; ulimit -f ${blocks}; trustchain ${call(n, "--args @big.json")}`);
      expect(status).toBe(ran(desk).includes(n) ? 0 : 125);
      statuses.push(status);
    }
    expect([statuses[0], statuses.at(-1)]).toEqual([125, 0]);
    await expectAllOnRecord(desk);
  });
});

const isRoot = process.getuid?.() === 0;

test.runIf(!isRoot || needs("setpriv"))("a read-only ledger stops the command, and can still be audited", async () => {
  const desk = await deskWithToken();
  const trustchain = `${isRoot ? "setpriv --bounding-set -dac_override " : ""}trustchain`;
  chmodSync(desk.path("home/ledger.db"), 0o400);
  for (const folderMode of [0o500, 0o700]) {
    chmodSync(desk.home, folderMode);
    const refused = await desk.sh(`${trustchain} ${call(1)}`);
    expect(refused).toMatchObject({ status: 125, stderr: expect.stringContaining("is unavailable") });
    expect((await desk.sh(`${trustchain} audit --root root`)).status).toBe(0);
  }
  expect(ran(desk)).toEqual([]);
});
