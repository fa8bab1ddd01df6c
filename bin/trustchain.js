#!/usr/bin/env node
const [, , command] = process.argv;

if (command === "hook") {
  // A coding agent runs the tool unless its hook exits 2 with a reason. So until the command sets its own status that is
  // the status, and a crash, a signal or a broken installation blocks too.
  const block = (cause) => {
    process.stderr.write(`trustchain blocked this call, because its hook failed: ${cause}. Tell the user.\n`);
    process.exit(2);
  };
  process.exitCode = 2;
  process.on("uncaughtException", (error) => block(error?.message));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, block);
}

require("./load.js").run(command);
