// The commands that pay for a whole process on each call.
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { medians, ratio } from "./measure.js";
import { BIN, ENV } from "./workload.js";

const GRANT = `version: 1
allow:
  - actions: [shell]
    where: command runs npm test, git status, git diff *, ls *
`;

export async function command(folder) {
  const cwd = mkdtempSync(join(folder, "start-"));
  const env = { ...ENV, TRUSTCHAIN_HOME: mkdtempSync(join(folder, "home-")) };
  // This throws unless the status is 0, so no refusal is timed.
  const node = (args, input = "") => execFileSync(process.execPath, args, { cwd, env, input, stdio: "pipe" });
  const trustchain = (line, input) => node([BIN, ...line.split(" ")], input);
  writeFileSync(join(cwd, "empty.cjs"), "");
  writeFileSync(join(cwd, "grant.yaml"), GRANT);
  for (const line of [
    ...["root", "first", "second", "third"].map((name) => `keygen ${name} --no-passphrase`),
    "delegate --key root --to first --action deploy --read status --read logs --resource staging/* --depth 2 -o 1.token",
    "attenuate 1.token --to second --action status --action logs --depth 1 -o 2.token",
    "attenuate 2.token --to third --action status --resource staging/web -o 3.token",
    "invoke 3.token --action status --arg resource=staging/web -o proof.json",
    "delegate --key root --to first --grant grant.yaml -o coder.token",
  ])
    trustchain(line);
  const event = (run) =>
    JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "bench",
      tool_use_id: `call-${run}`,
      cwd,
      tool_name: "Bash",
      tool_input: { command: "git status" },
    });
  const works = {
    empty: () => node(["empty.cjs"]),
    verify: () => trustchain("verify proof.json --root root"),
    hook: (run) => trustchain("hook claude-code --token coder.token --root root", event(run)),
  };
  const time = await medians(works, { runs: 60, warmUp: 5 });
  ratio("`trustchain verify`, whole process", time.verify, "an empty `node`", time.empty, 2.2);
  ratio("`trustchain hook`, whole process", time.hook, "an empty `node`", time.empty, 3);
}
