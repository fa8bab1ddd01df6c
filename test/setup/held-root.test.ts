import { expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { startAgent } from "../support/ssh-agent.js";
import { newProject } from "./project.js";

test.runIf(needs("ssh-agent"))("init signs with a root in ssh-agent, and doctor warns while it is there", async () => {
  const project = newProject();
  const { desk } = project;
  await startAgent(desk);
  await desk.sh("ssh-keygen -qt ed25519 -N '' -f boss && ssh-add -q boss && rm boss");
  await project.init("--key", desk.path("boss.pub"));
  expect(await project.doctor()).toEqual({ exit: 0, "root key": expect.stringContaining("ssh-agent holds") });
  await desk.sh("ssh-add -qD");
  expect(await project.doctor()).toEqual({ exit: 0 });
});
