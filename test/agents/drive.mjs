// Runs one agent against the scripted model, and prints what the model last heard.
// Standard input is {command, env, port, calls}. Start it with `unshare --map-root-user --net`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { scriptedModel } from "./model.mjs";

const links = JSON.parse(execFileSync("ip", ["-json", "link"], { encoding: "utf8" }));
if (links.some((link) => link.flags.includes("UP"))) throw new Error("an agent runs only in a new network namespace");
execFileSync("ip", ["link", "set", "lo", "up"]);

const { command, env, port, calls } = await json(process.stdin);
let heard = "";
const model = scriptedModel(calls, (body) => {
  heard = body;
});
await once(model.listen(port, "127.0.0.1"), "listening");

const agent = spawn(command[0], command.slice(1), { env, stdio: ["ignore", 2, 2], timeout: 100_000 });
const [status] = await once(agent, "exit");
model.close().closeAllConnections();
console.log(JSON.stringify({ status, heard }));
