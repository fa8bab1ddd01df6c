/** Linux can sync a folder, so these tests give the errors that other systems do. */
import { expect, test } from "vitest";
import { newDesk } from "../../support/cli.js";

test.for([
  ["EPERM", 0],
  ["EINVAL", 0],
  ["EIO", 2],
] as const)("where syncing a folder gives %s, audit init exits %i", async ([code, status]) => {
  const desk = newDesk();
  const fault = `const fs = require("node:fs"), sync = fs.fsyncSync;
    fs.fsyncSync = (file) => {
      if (fs.fstatSync(file).isDirectory()) throw Object.assign(new Error("${code}"), { code: "${code}" });
      sync(file);
    };`;
  const ran = await desk.run("audit init", { env: { NODE_OPTIONS: `--require ${desk.write("fault.cjs", fault)}` } });
  expect(ran.status, ran.stderr).toBe(status);
});
