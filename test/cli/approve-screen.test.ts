/** The person who approves a call sees it, whatever the agent put in it. */
import { describe, expect, test } from "vitest";
import { refusalReply } from "../../src/guards/mcp/protocol/refusals.js";
import { materialOf, promptFor, Refusal } from "../../src/index.js";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { attemptCall, deskWithHops } from "./oversight.js";

const QUESTION = "Allow it?";
const HIDDEN = "\ufe0f\u{e0100}\u200d\u00ad\u3164\u115f\u034f\u180b\u009b";
const RAW = /[\u0080-\u009f\p{Default_Ignorable_Code_Point}]/u;

async function stopped(args: unknown) {
  const desk = await deskWithHops(3);
  desk.write("args.json", JSON.stringify(args));
  expect(await attemptCall(desk, "hop3 --action book --args @args.json")).toBe("scope_decayed");
  return desk;
}

/** The 23 rows above the latest question, as 80 columns wrap them. A Chinese character takes two. */
function lastScreen({ text }: Terminal) {
  const lines = text.slice(0, text.lastIndexOf(QUESTION)).replaceAll("漢", "##").split("\n").slice(0, -1);
  return lines
    .flatMap((line) => line.match(/.{1,80}/g) ?? [""])
    .slice(-23)
    .join("\n");
}

const many = (count: number, value: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`a${at}`, value]));

describe.runIf(hasTerminal())("on 80 × 24", () => {
  const cmd = "DROP DATABASE prod";
  const ask = async (args: unknown, how = "proof.json") => {
    const terminal = new Terminal(await stopped(args), `trustchain approve ${how} --key root`, { cols: 80, rows: 24 });
    await terminal.sees(QUESTION);
    return terminal;
  };

  test.each([
    [
      "spaces",
      { cmd, note: `${" ".repeat(20_000)}cmd: SELECT 1` },
      [`cmd: "${cmd}"`, "20000 spaces", "was cut"],
      "proof.json",
    ],
    [
      "wide text",
      { a: "漢".repeat(5000), cmd, z: "\n".repeat(5000) },
      ['a: "##', cmd, 'z: "\\n', "was cut"],
      "--pending",
    ],
    ["a long name", { cmd, ["n".repeat(9000)]: "value" }, [cmd, '"value"', "was cut"], "proof.json"],
    ["40 arguments", many(40, "x".repeat(200)), Object.keys(many(40, "")).map((name) => `${name}: "xxx`), "proof.json"],
    ["500 arguments", many(500, "x"), ["a0: ", "more argument(s) are NOT SHOWN"], "proof.json"],
  ])("%s cannot push the call off the screen", async (_, args, shown, how) => {
    const screen = lastScreen(await ask(args, how));
    for (const text of ["action      book", "Answer v to see it all", "Why it stopped", ...shown])
      expect(screen).toContain(text);
  });

  test("v shows it all a page at a time, and then the call again", async () => {
    const terminal = await ask({ cmd, note: `${"x".repeat(2000)}the${HIDDEN}end` });
    expect(lastScreen(terminal)).not.toContain("end");
    terminal.type("v\r");
    await terminal.answer("more line(s)", "");
    await terminal.answer("more line(s)", "");
    await terminal.answer("That is all", "");
    await terminal.sees("wants to make a call");
    await terminal.sees(QUESTION);
    expect(terminal.text.replaceAll("\n    | ", "")).toContain("the\\ufe0f\\udb40\\udd00\\u200d\\u00ad\\u3164");
    expect([lastScreen(terminal).includes(cmd), RAW.test(terminal.raw)]).toEqual([true, false]);
    terminal.type("y\r");
    expect(await terminal.status()).toBe(0);
  });
});

test("no command shows an agent's invisible characters raw", async () => {
  const desk = await stopped({ [`n${HIDDEN}`]: `v${HIDDEN}` });
  const commands = [
    "approve --pending",
    "--json approve --pending",
    "inspect proof.json",
    "audit show 4",
    "audit log --format csv",
  ];
  for (const command of commands) {
    const shown = await desk.ok(command);
    expect([shown.includes("\\u3164"), RAW.test(shown)], command).toEqual([true, false]);
  }
  await desk.ok("audit report -o report.html");
  expect(desk.read("report.html")).not.toMatch(RAW);
});

test("nor is a model shown them", () => {
  const { result } = refusalReply({ id: 1, method: "tools/call" }, new Refusal("malformed", HIDDEN));
  for (const shown of [result.content[0].text, promptFor(materialOf({ claim: HIDDEN }))])
    expect([shown.includes("\\u3164"), RAW.test(shown)]).toEqual([true, false]);
});
