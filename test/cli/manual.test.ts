import { describe, expect, test } from "vitest";
import { formatsPage } from "../../scripts/generate/formats.js";
import { SECTIONS } from "../../src/cli/commands/index.js";
import { parseCommandLine } from "../../src/cli/framework/program.js";
import { newDesk, PROJECT, wordsOf } from "../support/cli.js";
import { needs } from "../support/programs.js";

const commands = SECTIONS.flatMap((section) => section.commands);
const plain = (text: string) => text.replace(/.[\b]/g, "");

test.for(commands)("$name has examples, which use only flags that it takes", ({ name, examples }) => {
  expect(examples.length).toBeGreaterThan(0);
  for (const { line } of examples) {
    const request = { texts: new Map(), command: undefined };
    parseCommandLine([...wordsOf(line.replace(/ (?:[|<>]|&&) .*/, ""))], SECTIONS, "0", request);
    expect(request.command.name.split(" ")[0]).toBe(name.split(" ")[0]);
  }
});

test("help leads with the main commands, and a command's help has its examples and statuses", async () => {
  const desk = newDesk();
  expect(await desk.ok("--help")).toMatch(/Main commands:\n {2}keygen .*\n {2}delegate /);
  expect(await desk.ok("help key show")).toMatch(/Examples:\n.*\n {2}trustchain key show [\s\S]*Exit status:/);
});

describe.runIf(needs("mandoc"))("man pages", () => {
  test("each is clean and has its sections, and --check notices an edited or a stray file", async () => {
    const desk = newDesk();
    const generate = (flag = "") =>
      desk.sh(`node scripts/generate.js --into '${desk.folder}' ${flag}`, { cwd: PROJECT });
    expect(await generate()).toMatchObject({ status: 0, stderr: "" });
    expect(await desk.sh("mandoc -T lint man/*")).toMatchObject({ status: 0, stdout: "", stderr: "" });
    for (const { name } of commands) {
      expect(desk.read(`man/trustchain-${name.replace(" ", "-")}.1`)).toMatch(/"EXIT STATUS"[\s\S]*"EXAMPLES"/);
    }
    expect(plain((await desk.sh("mandoc man/trustchain-delegate.1")).stdout)).toContain("--resource 'staging/*'");
    expect((await generate("--check")).status).toBe(0);
    for (const name of ["man/trustchain.1", "completions/stray"]) desk.write(name, "");
    expect(await generate("--check")).toMatchObject({
      status: 1,
      stderr: "completions/stray is stale: run npm run generate\nman/trustchain.1 is stale: run npm run generate\n",
    });
  });

  test("Markdown's text stays text", async () => {
    const markdown = "# T\n\n.SH `a\\nb` <&> é\n\n```\n.so x\n'q'\n```\n\n| A | B |\n|---|---|\n| `x\\|y` | z |\n";
    const { stdout } = await newDesk().sh("mandoc -T utf8", { input: formatsPage(markdown) });
    expect(plain(stdout).replace(/\s+/g, " ")).toContain("DESCRIPTION .SH a\\nb <&> é .so x 'q' x|y z SEE ALSO");
  });
});
