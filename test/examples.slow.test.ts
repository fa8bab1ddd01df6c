import { join } from "node:path";
import { expect, test } from "vitest";
import { newDesk, PROJECT } from "./support/cli.js";

test.each([
  ["demo", /record 4 was altered/],
  [
    "ci-gate",
    /deploying to staging[\s\S]*already used[\s\S]*may not be "prod"[\s\S]*deploying to staging[\s\S]*are spent/,
  ],
  [
    "vouched-payment",
    /paying GB29\w+[\s\S]*no attached belief from bank[\s\S]*no attached belief from bank[\s\S]*then reader/,
  ],
  [
    "a2a",
    /sum of 30 and 12 is 42[\s\S]*copy: +refused[\s\S]*itself: +refused[\s\S]*root \(did.*lead \(did.*billing \(did/s,
  ],
  ["incident", /coder → intruder[\s\S]*1 after-compromise[\s\S]*genuine: /],
])("examples/%s.sh runs, and each step exits as it says", async (name, shown) => {
  const desk = newDesk();
  const ran = await desk.sh(`bash '${join(PROJECT, "examples", name)}.sh'`);
  expect(ran).toMatchObject({ status: 0, stdout: expect.stringMatching(shown) });
  expect(desk.exists("home")).toBe(false);
});
