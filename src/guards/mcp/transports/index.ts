/** The ways to reach a server, and to serve clients. The command line loads them only for the `mcp` commands. */

export { readSecret } from "./access.js";
export { childServer } from "./child.js";
export { readHeaders } from "./header-file.js";
export { httpServer } from "./http-client.js";
export { serveHttp } from "./http-server.js";
export { serveStdio } from "./stdio.js";
