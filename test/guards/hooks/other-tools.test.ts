/** Tools that are not built in, and the arguments that only a run may give. */
import { expect, test } from "vitest";
import { newDesk } from "../../support/cli.js";

async function project(grant: string, kernel?: string) {
  const desk = newDesk();
  desk.env.HOME = desk.path("user");
  await desk.keys("root", "coder");
  desk.write("grant.yaml", `version: 1\n${grant}`);
  await desk.ok("delegate --key root --to coder --grant grant.yaml -o t", "audit init");
  if (kernel) await desk.ok(["kernel", "freeze", desk.write("kernel.yaml", `version: 1\n${kernel}`), "--key", "root"]);
  const hook = (tool_name: string, tool_input: object = {}) =>
    desk.run("hook claude-code --token t --root root", {
      input: JSON.stringify({ hook_event_name: "PreToolUse", cwd: desk.path("app"), tool_name, tool_input }),
    });
  const record = async (...given: Parameters<typeof hook>) => {
    await hook(...given);
    return (await desk.json("audit log --root root")).records.at(-1);
  };
  return { desk, hook, record, code: async (...given: Parameters<typeof hook>) => (await record(...given)).code };
}

test("a tool that the token does not name is the action tool, and cannot pose as another", async () => {
  const { record } = await project(
    "allow:\n  - {actions: tool, where: name prefix mcp__linear__}\n  - {actions: named}\n",
  );
  expect(await record("mcp__linear__list", { a: 1 })).toMatchObject({
    verdict: "allowed",
    action: "tool",
    args: { name: "mcp__linear__list", input: { a: 1 } },
  });
  expect(await record("named", { a: 1 })).toMatchObject({ verdict: "allowed", action: "named", args: { a: 1 } });
  for (const name of ["mcp__other", "tool", "Tool", "t_ool"])
    expect(await record(name, { name: "mcp__linear__list" })).toMatchObject({ verdict: "refused", args: { name } });
});

test("a tool keeps its own name where the token has no tool, or where any link names it", async () => {
  const closed = await project("allow:\n  - {actions: named}\n");
  expect(await closed.record("other")).toMatchObject({ action: "other", code: "action_not_allowed" });
  const { desk, record } = await project("depth: 1\nallow:\n  - {actions: [tool, named]}\n");
  desk.write("t", await desk.ok("attenuate t --to coder --action tool"));
  expect(await record("named")).toMatchObject({ action: "named", code: "action_not_allowed" });
});

const DENY = `deny:
  - {actions: drop_db}
  - {actions: query, where: table = users}
  - {actions: tool, where: name = named_bad}
`;
const ALLOW = "allow:\n  - {actions: [tool, named_bad, named_good]}\n";

test.each([
  ["a link", ALLOW + DENY, undefined],
  ["the kernel", ALLOW, DENY],
])("a deny in %s holds under either name", async (_place, grant, kernel) => {
  const { record } = await project(grant, kernel);
  const verdict = async (name: string, input = {}) => (await record(name, input)).verdict;
  expect(await verdict("drop_db")).toBe("refused");
  expect(await verdict("Drop-DB")).toBe("refused");
  expect(await verdict("query", { table: "users" })).toBe("refused");
  expect(await verdict("query", { table: "posts" })).toBe("allowed");
  expect(await verdict("named_bad")).toBe("refused");
  expect(await verdict("named_good")).toBe("allowed");
});

test("a kernel that denies all of tool spares the named ones, and its mediators cannot be passed by", async () => {
  const closed = await project(ALLOW, "deny:\n  - {actions: tool}\n");
  expect([await closed.code("other"), await closed.code("named_good")]).toEqual(["kernel_denied", null]);
  const mediated = await project(ALLOW, `mediation: {mediators: ["did:agent:${"a".repeat(32)}"], actions: [pay]}\n`);
  expect([await mediated.code("pay"), await mediated.code("other")]).toEqual(["assessment_missing", null]);
});

test("no input passes for a run's argument, and an honest private one is kept", async () => {
  const { record } = await project(
    "allow:\n  - {actions: [tool, boxed], where: sandboxed = true}\n  - {actions: create_repo}\n",
  );
  for (const key of ["sandboxed", "Sand_Boxed"]) {
    expect((await record("boxed", { [key]: true })).args).toEqual({});
    for (const name of ["boxed", "other", "tool", "create_repo"])
      expect((await record(name, { [key]: true })).verdict).toBe("refused");
  }
  expect(await record("create_repo", { private: true })).toMatchObject({ verdict: "allowed", args: { private: true } });
});

test("an agent outside the sandbox that its token needs is told how to start", async () => {
  const { hook } = await project(
    "allow:\n  - {actions: shell, where: [command runs ls, sandboxed = true]}\n  - {actions: read, where: [sandboxed = true, private = true]}\n",
  );
  const told = { status: 2, stderr: expect.stringContaining("start it with: trustchain run claude\n") };
  expect(await hook("Bash", { command: "ls" })).toMatchObject(told);
  expect(await hook("Read", { file_path: "/tmp/x" })).toMatchObject(told);
  expect(await hook("Bash", { command: "rm x" })).toMatchObject({
    status: 2,
    stderr: expect.not.stringContaining("trustchain run"),
  });
});
