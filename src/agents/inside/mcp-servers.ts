/** The user's MCP servers, as an agent may see them inside a run. */

import { isObject, type JsonObject } from "../../core/json/value.js";
import { objectAt, without } from "./settings-files.js";

const HOLDS_VALUES = /^(env|headers|http_headers)$/;
const HOLDS_LOGIN = /^(oauth|bearer_token|headersHelper|http_headers_helper)$/;

/** Such a value only names a variable, which `--credential` can fill with a placeholder. */
const REFERENCE = /^(Bearer )?\$(\w+|\{\w+\})$/;

/** A word for a secret, a URL with a password or a query, or a long run of letters and digits. */
const MAY_BE_SECRET =
  /key|token|secret|passw|pwd|auth|credential|:\/\/[^\s/"]*@|:\/\/[^\s"]*\?|(?=[\w+=-]{0,64}\d)[\w+=-]{20}/i;

const references = (values: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => REFERENCE.test(String(value))));

function cleaned(server: JsonObject): JsonObject {
  const entries = Object.entries(without(server, HOLDS_LOGIN));
  return Object.fromEntries(
    entries.map(([name, value]) => [name, HOLDS_VALUES.test(name) ? references(objectAt(value)) : value]),
  );
}

/** Each server loses its variables, headers and login. One whose command line or URL may hold a secret is left out. */
export function withoutSecrets(servers: JsonObject): JsonObject {
  const kept = Object.entries(servers).flatMap(([name, server]) => {
    if (!isObject(server)) return [];
    const address = JSON.stringify([server.command, server.args, server.url, server.httpUrl]);
    return MAY_BE_SECRET.test(address) ? [] : [[name, cleaned(server)]];
  });
  return Object.fromEntries(kept);
}
