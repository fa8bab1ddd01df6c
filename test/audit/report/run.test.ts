/** The report on a part of a log, from what a real hook left on record. */
import { describe, expect, it } from "vitest";
import { subjectOf } from "../../../src/audit/report/subject.js";
import { hasFailed } from "../../../src/audit/report/topic.js";
import { expectFailure } from "../../cli/story.js";
import { newDesk } from "../../support/cli.js";
import { needs } from "../../support/programs.js";
import { useBrowser } from "./browser.js";
import { deskWithLog, leakLog, REPORT } from "./logs.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const DEEP = `${"folder/".repeat(40)}state.go`;

/** The words of the first element that has this id and this tag. */
function wordsIn(page: string, id: string, tag = "div") {
  const [, inner] = new RegExp(`id="${id}"[^>]*>(.*?)</${tag}>`, "s").exec(page);
  const words = inner.replace(/<\/?(?:li|td|h3)\b[^>]*>/g, " ").replace(/<[^>]*>/g, "");
  return words
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/\s+/g, " ")
    .trim();
}

/** A conversation `one` that works and is stopped, after a conversation `early`. */
async function twoRuns() {
  const desk = newDesk();
  desk.env.HOME = desk.path("user");
  await desk.keys("root", "coder");
  const app = desk.path("app");
  const grant = {
    version: 1,
    allow: [
      { actions: "shell", where: "command runs ls **, echo **" },
      { actions: ["read", "write"], where: `path under ${app}` },
      { actions: "fetch" },
    ],
    ask: [{ actions: "shell", where: "command runs git push **" }],
    deny: [{ actions: ["read", "write"], where: "path matches **/.env" }],
  };
  desk.write("app/grant.json", JSON.stringify(grant));
  await desk.ok("delegate --key root --to coder --grant app/grant.json -o app/coder.token");
  let calls = 0;
  const use = async (tool_name: string, tool_input: object, ending = "PostToolUse", session_id = "one") => {
    const event = { session_id, cwd: app, tool_name, tool_input, tool_use_id: `call-${calls++}` };
    const send = (hook_event_name: string) =>
      desk.run("hook claude-code --token app/coder.token --root root", {
        input: JSON.stringify({ ...event, hook_event_name }),
      });
    if ((await send("PreToolUse")).status === 0) await send(ending);
  };
  const push = (branch: string) => use("Bash", { command: `git push origin ${branch}` });
  const answer = async (flags: string) => {
    const { seq } = (await desk.json("audit log --verdict needs-human")).records.at(-1);
    await desk.ok(`approve --pending --request ${seq} --key root --yes ${flags}`);
  };
  await use("Bash", { command: "echo earlier-run" }, "PostToolUse", "early");
  await use("Write", { file_path: `${app}/${DEEP}`, content: "" });
  await use("Write", { file_path: `${app}/${MARKUP}`, content: "" }, "PostToolUseFailure");
  await use("Bash", { command: `echo '${MARKUP}'` });
  await use("WebFetch", { url: "https://docs.example.com/guide", prompt: "read" });
  await use("Read", { file_path: `${app}/.env` });
  await use("Write", { file_path: `${app}/coder.token`, content: "" });
  await push("main");
  await answer("--deny --reason never");
  await push("main");
  await push("fix");
  await answer("");
  await push("fix");
  await push("later");
  await push("later");
  await desk.ok("audit report --run last -o report.html");
  return { desk, page: desk.read("report.html") };
}

describe("the report of a run", () => {
  it("tells the work, each request's fate and each refusal's rule, and nothing of another run", async () => {
    const { desk, page } = await twoRuns();
    expect(page).toContain(
      "<h1>coder changed 1 file, ran 2 commands and reached 1 host. 2 calls were blocked, and 3 others needed an answer</h1>",
    );
    expect(wordsIn(page, "covers", "p")).toMatch(/^This page covers only run one: 18 of 21 verified records/);
    expect(page).toMatch(/class="finding note warn"><h3><a[^>]*>An agent tried to reach a key or change its own guard/);
    expect(wordsIn(page, "files")).toMatch(
      /by itself is not listed.*onerror.*failed\s*not changed.*….*\/state\.go\s*1 edit/,
    );
    expect(wordsIn(page, "hosts")).toMatch(/docs\.example\.com\s*1 request/);
    expect(
      wordsIn(page, "stopped")
        .replace(/ record \d+/g, "")
        .replace(/ \/\S+\//g, " "),
    ).toBe(
      [
        "What stopped",
        "denied shell git push origin main Denied by root: never. It did not run.",
        "approved shell git push origin fix Approved by root. It ran as.",
        "still waiting shell git push origin later Nobody has answered. It has not run.",
        "blocked read .env Rule: deny read, write where path matches **/.env",
        "blocked write coder.token Rule: no agent may reach trustchain's keys or change its own guard",
      ].join(" "),
    );
    expect(wordsIn(page, "record-1-6", "tr")).toMatch(/allowed failed write .*Ended with error/);
    for (const absent of ["earlier-run", "<img", '<tr id="record-1-7"']) expect(page).not.toContain(absent);

    const whole = await desk.ok("audit report");
    expect(wordsIn(whole, "calls")).toMatch(
      /^What was blocked, and did not run.*blocked .*coder\.token\s*Rule: no agent/,
    );
    desk.write("redacted.jsonl", await desk.ok("audit export --redact"));
    expect(await desk.ok("audit report redacted.jsonl --recorder recorder --allow-redacted --run one")).toContain(
      "These lists leave out 5 calls whose arguments were erased or redacted",
    );
    expectFailure(await desk.run("audit report --run other -o report.html"), 2, "no run on record");
    expect(desk.read("report.html")).toBe(page);
  });

  describe.runIf(needs("chromium"))("in Chromium", () => {
    const open = useBrowser();

    it("fits a phone, opens a linked record, and keeps its filter over a reload", async () => {
      const { desk } = await twoRuns();
      const { page } = await open(desk.path("report.html"), { viewport: { width: 360, height: 700 } });
      const name = await page.locator("#files .path b").last().boundingBox();
      expect([name.width > 50, name.x + name.width < 360]).toEqual([true, true]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);

      const rows = () => page.locator("#records tbody tr:visible td:first-child").allTextContents();
      await page.getByLabel("Filter by result").selectOption("failed");
      await page.reload();
      expect(await rows()).toEqual(["6"]);
      // Record 5 is the outcome of record 4, which the filter hides.
      await page.evaluate(() => location.assign("#record-1-5"));
      await page.locator("#record-1-4 .chain[open]").waitFor();
      await page.reload();
      expect(await page.locator(".chain[open]").textContent()).toContain("record 5");
    });
  });
});

describe("the report of an agent or a time", () => {
  const reportOn = async (flags: string, change = (lines: string[]) => lines) => {
    const desk = deskWithLog(change(await leakLog({ later: 3 })));
    const ran = await desk.json(`${REPORT} ${flags}`);
    return { ...ran, page: desk.read("report.html") };
  };

  it("counts that part alone, and still tells of a leak in the rest", async () => {
    const { page, ...ran } = await reportOn("--agent mailer");
    expect(ran).toMatchObject({ records: 16, selected: { records: 4, run: null }, headline: { level: "grave" } });
    expect(page).toContain("<h1>No findings in this part of the log: 3 calls were allowed</h1>");
    expect(wordsIn(page, "whole")).toContain("coder's key leaked: 6 calls were allowed");
    expect(page).not.toContain("intruder");
  });

  it("leads with tampering anywhere in the log", async () => {
    const altered = (lines: string[]) => lines.with(1, lines[1].replace("migrate", "planted"));
    const { page, exit } = await reportOn("--agent mailer", altered);
    expect([exit, page.includes("<h1>The log was tampered with</h1>")]).toEqual([1, true]);
  });

  it("starts at --since", async () => {
    const { page } = await reportOn("--since 2020-01-01 --agent intruder");
    expect(wordsIn(page, "covers", "p")).toContain("the records of intruder since 2020-01-01 00:00:00 UTC: 7 of 16");
  });
});

it.each([
  [
    { url: "https://git.example/a.git/git-receive-pack", refs: ["refs/heads/fix"] },
    "push fix to https://git.example/a.git",
  ],
  [
    { url: "https://git.example/a", refs: ["refs/heads/a", "refs/heads/b"], deletes: ["refs/heads/b"] },
    "delete b, and push a, at https://git.example/a",
  ],
  [{ url: "https://example.com/", method: "GET", writes: false, sandboxed: true }, "GET https://example.com/"],
  [{ command: "one\ntwo", sandboxed: "drop it" }, 'one↵two sandboxed: "drop it"'],
  [{ resource: "staging/web", note: "a, admin: true" }, 'resource: staging/web, note: "a, admin: true"'],
])("the arguments %j are told as %s", (args, words) => {
  const { text, rest } = subjectOf(args, false);
  expect(`${text} ${rest}`.trim()).toBe(words);
});

it("only a status that says so is a failure", () => {
  const failures = ["error", "exit 1", "exit 10", "HTTP 404", "signal SIGTERM", "not started"];
  expect([...failures, "ok", "ended", "exit 0", "HTTP 302"].filter(hasFailed)).toEqual(failures);
});
