import { expect, test } from "vitest";
import { inTurn } from "../support/cli.js";
import { newProject } from "./project.js";

/** Gives what the hook makes of each use: "runs", "asks" or "refused". */
async function outcomes({ desk, folder }: ReturnType<typeof newProject>, uses: [string, object][]) {
  const hook = ["hook", "claude-code", "--token", `${folder}/.trustchain/claude-code.token`, "--root", "root"];
  return inTurn(uses, async ([tool_name, tool_input]) => {
    const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: folder, tool_name, tool_input };
    const { status, stderr } = await desk.run(hook, { input: JSON.stringify(event) });
    return status === 0 ? "runs" : /approv/.test(stderr) ? "asks" : "refused";
  });
}

test.each([
  [
    "package.json",
    '\ufeff{"scripts":{"lint":"x","deploy":"x"}}',
    "npm run lint && npm test 2>&1 | tail -20",
    "npm run deploy",
  ],
  ["package.json", "{ broken", "npm test", "npm publish"],
  ["package.json", '{"packageManager":"pnpm@9"}', "pnpm test", "npm test"],
  ["pyproject.toml", "", "python -m pytest tests/test_a.py -q", "python -c pass"],
  ["go.mod", "", "go test ./... -v", "go test -exec sh ./..."],
  ["Cargo.toml", "", "cargo test --workspace", "cargo publish"],
  ["Makefile", "test: all\r\ninstall:\r\n", "make test", "make install"],
])("with %s holding %j, the grant allows %s", async (file, text, allowed, refused) => {
  const project = newProject("claude-code", { [file]: text });
  expect((await project.init()).warnings).toEqual([]);
  const uses = [allowed, refused].map((command): [string, object] => ["Bash", { command }]);
  expect(await outcomes(project, uses)).toEqual(["runs", "refused"]);
});

test("ordinary work runs, what leaves the machine waits for a human, and secrets and the guard are refused", async () => {
  const project = newProject();
  await project.init();
  const write = (file_path: string): [string, object] => ["Write", { file_path, content: "" }];
  const cases: Record<string, [string, object][]> = {
    runs: [
      ["Read", { file_path: "README.md" }],
      ["Grep", { pattern: "a" }],
      ["Glob", { pattern: "**/*.ts" }],
      ["Bash", { command: "git diff --stat && grep -rn 'a b' src | head -20" }],
      ["ExitPlanMode", { plan: "a plan" }],
      write("src/new.ts"),
      write(project.desk.path("user/.claude/plans/plan.md")),
    ],
    asks: [
      ["Bash", { command: "git add -A && git commit -m 'A change'" }],
      ["WebFetch", { url: "https://example.com/" }],
    ],
    refused: [
      ["Read", { file_path: ".env" }],
      ["Bash", { command: "find . -delete" }],
      ...["../outside", ".git/hooks/pre-commit", ".claude/skills/a/SKILL.md", ".trustchain/codex.yaml"].map(write),
    ],
  };
  for (const [outcome, uses] of Object.entries(cases))
    expect(await outcomes(project, uses)).toEqual(uses.map(() => outcome));
});
