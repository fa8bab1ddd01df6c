import { expect, test } from "vitest";
import { newDesk } from "../support/cli.js";

function deskWithUser() {
  const desk = newDesk();
  desk.write("user/.profile", "");
  desk.env.HOME = desk.path("user");
  return desk;
}

test.for(["~", "$HOME", `\${HOME}`])("%s is the home in a variable, a flag, a setting and an operand", async (home) => {
  const desk = deskWithUser();
  desk.write("user/settings.json", JSON.stringify({ ledger: `${home}/own.db`, key: `${home}/tc/keys/root.key` }));
  Object.assign(desk.env, { TRUSTCHAIN_HOME: `${home}/tc`, TRUSTCHAIN_CONFIG: `${home}/settings.json` });
  await desk.ok("keygen root", "audit init", ["kernel", "init", `${home}/kernel.yaml`]);
  await desk.ok(["delegate", "--to", "root", "--action", "put", "--any-resource", "-o", `${home}/own.token`]);
  const made = ["tc/keys/root.key", "own.db", "kernel.yaml", "own.token"];
  expect([made.filter((name) => !desk.exists(`user/${name}`)), desk.exists(home)]).toEqual([[], false]);
});

test.for(["~other/tc", "$XDG_DATA_HOME/tc", '"~/tc"', "%APPDATA%/tc"])("a home at %s is refused", async (path) => {
  const desk = deskWithUser();
  const ran = await desk.run("keygen root", { env: { TRUSTCHAIN_HOME: path } });
  expect(ran).toMatchObject({ status: 2, stderr: expect.stringMatching(/TRUSTCHAIN_HOME.*not expanded/) });
  expect(desk.exists(path)).toBe(false);
});
