import { once } from "node:events";
import { onTestFinished } from "vitest";
import type { Desk } from "./cli.js";

/** Starts a real ssh-agent for a desk. It confirms a signature by running the desk's file `askpass`. */
export async function startAgent(desk: Desk) {
  const [SSH_AUTH_SOCK, SSH_ASKPASS] = [desk.path("agent.sock"), desk.write("askpass", "#!/bin/sh\n", 0o755)];
  const env = { SSH_ASKPASS, SSH_ASKPASS_REQUIRE: "force", DISPLAY: "none" };
  const agent = desk.spawn("ssh-agent", ["-D", "-a", SSH_AUTH_SOCK], { env });
  onTestFinished(() => void agent.kill());
  await once(agent.stdout, "data");
  desk.env.SSH_AUTH_SOCK = SSH_AUTH_SOCK;
  return SSH_AUTH_SOCK;
}
