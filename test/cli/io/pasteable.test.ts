/** A command in a message can be pasted as it is. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../../support/cli.js";
import { attemptCall, deskWithHops } from "../oversight.js";

/** A command's words up to one in capitals. Prose after a command starts with a comma or a word such as "with". */
const PLACEHOLDER =
  /(?:trustchain|\$\{\w+Command\(\w+\)\})(?: (?!(?:on|with|and|or|in|is)\b)(?:[a-z-]+|\$\{[^}]*\}))+ ([A-Z]{3,})\b/g;

test("no message has a placeholder in a command, but for the time of a leak, which only a person knows", () => {
  const files = readdirSync(join(PROJECT, "src"), { recursive: true, encoding: "utf8" });
  const found = files
    .filter((file) => file.endsWith(".ts") && !file.startsWith("audit/report"))
    .flatMap((file) => [...readFileSync(join(PROJECT, "src", file), "utf8").matchAll(PLACEHOLDER)])
    .filter(([, word]) => word !== "TIME");
  expect(found.map(([command]) => command)).toEqual([]);
  expect("trustchain approve --pending --key KEY").toMatch(PLACEHOLDER);
});

test("the hint for a call that waits leads to its ledger from any folder", async () => {
  const desk = await deskWithHops(3);
  await attemptCall(desk, "hop3 --action book");
  await desk.ok(["audit", "init", "--ledger", "it's mine.db"]);
  const { error } = await desk.json(["verify", "proof.json", "--root", "root", "--record", "--ledger", "it's mine.db"]);
  const listed = await desk.sh(`cd home && ${error.hint.replace("to answer, run: ", "")}`);
  expect(listed).toMatchObject({ status: 0, stdout: expect.stringContaining("Why it stopped") });
});
