/** Puts the gate in front of an MCP server, and signs the tool calls of an MCP client. */

export { type Catalogue, catalogueOf, type Entry, readCatalogue } from "./client/catalogue.js";
export { chooseTools } from "./client/choose-tools.js";
export { listServerTools } from "./client/list-tools.js";
export { type CallSigner, SigningProxy } from "./client/signing-proxy.js";
export { Guard } from "./guard/guard.js";
export { MODE_WORDS } from "./guard/modes.js";
export type { Connect } from "./protocol/channel.js";
export type { Service } from "./protocol/relay.js";
