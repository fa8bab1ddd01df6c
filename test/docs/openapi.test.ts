/** docs/openapi.yaml, held against the routes and against what a real client and a real gate say to each other. */
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { GateConnection, loadSigner, openToken, RemoteGate } from "../../src/index.js";
import { ROUTES } from "../../src/server/routes/index.js";
import { PAGES } from "../../src/server/routes/pages.js";
import { listen } from "../../src/system/listen.js";
import { newDesk } from "../support/cli.js";
import { read } from "../support/docs.js";
import { startGate } from "../support/served.js";

const API = parse(read("docs/openapi.yaml"));
const JSON_TYPE = "application/json";

const resolved = (node) =>
  node.$ref
    ? node.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], API)
    : node;

const ajv = new Ajv2020({ keywords: ["components"], strictTypes: false });
const validators = new Map();

function faultsIn(schema: object, value: unknown) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile({ ...schema, components: API.components }));
  const validate = validators.get(schema);
  return validate(value) ? [] : validate.errors;
}

test("it has the server's paths and methods, and no others", () => {
  const described = Object.entries(API.paths).map(([path, methods]) => `${Object.keys(methods)} ${path}`);
  const served = [
    ...[...ROUTES.keys()].map((path) => `post ${path}`),
    ...Object.keys(PAGES).map((path) => `get ${path}`),
  ];
  expect(described.sort()).toEqual(served.sort());
});

test.each([...ROUTES])("%s has the route's fields, and requires the same ones", (path, { fields, isSigned }) => {
  const body = API.paths[path].post.requestBody.content[JSON_TYPE].schema;
  const { properties, required = [] } = isSigned
    ? resolved(body.properties.request.properties.statement.properties.payload.properties.query)
    : body;
  const nonce = isSigned ? [] : ["nonce"];
  const needed = Object.keys(fields).filter((name) => fields[name].type !== "optional");
  expect(Object.keys(properties).sort()).toEqual([...nonce, ...Object.keys(fields)].sort());
  expect(required.toSorted()).toEqual([...nonce, ...needed].sort());
});

/** Stands in front of a gate, and keeps each exchange. */
async function tap(gate: string) {
  const exchanges = [];
  const server = createServer(async (request, response) => {
    const [{ method, url: path }, sent] = [request, await text(request)];
    const answer = await fetch(gate + path, { method, body: sent || undefined });
    const [{ status }, headers, body] = [answer, Object.fromEntries(answer.headers), await answer.text()];
    exchanges.push({ method: method.toLowerCase(), path, sent, status, headers, body });
    response.writeHead(status, headers).end(body);
  });
  onTestFinished(() => void server.close());
  return { url: `http://${await listen(server, { host: "127.0.0.1", port: 0 })}`, exchanges };
}

test("real requests and answers fit its schemas, on every route", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  await desk.ok(
    "delegate --key root --to coder --action status,deploy --any-resource --require-approval deploy --approvers root -o t",
    "invoke t --action status -o proof.json",
    "kernel init",
  );
  const gate = await startGate(desk, "--root home/keys/root.pub");
  const { url, exchanges } = await tap(gate.url);
  Object.assign(desk.env, gate.env, { TRUSTCHAIN_GATE: url });

  const root = await loadSigner(desk.path("home/keys/root.key"));
  const options = { url, gateKey: gate.key, reader: async () => root };
  const connection = new GateConnection(options);
  await connection.ask("/v1/tokens", { token: desk.read("t") });
  await connection.read("/v1/subtrees", { seq: 1 });
  await new RemoteGate(options).standing(openToken(desk.read("t")), await loadSigner(desk.path("home/keys/coder.key")));
  await new RemoteGate(options).admitUnauthenticated({ action: "status", args: {} });
  const script = `set -e
    trustchain verify proof.json --record
    trustchain verify proof.json --record || test $? = 1
    trustchain exec --token t --action deploy -- true || test $? = 125
    trustchain approve --pending --key root --yes
    trustchain exec --token t --action deploy -- true
    trustchain kernel freeze home/kernel.yaml --key root
    trustchain revoke t --key root
    trustchain audit erase 3 --key root --reason test
    trustchain audit checkpoint --key root
    echo '{version: 1, allow: [{actions: status}]}' > grant.yaml
    trustchain request --grant grant.yaml --key coder || test $? = 3
    trustchain approve --pending --key root --deny
    trustchain audit prune --before now --archive archive --key root
    trustchain audit --key root`;
  const ran = await desk.sh(script);
  expect(ran.status, ran.stderr).toBe(0);
  for (const path of Object.keys(PAGES)) await fetch(url + path).then((answer) => answer.text());
  const misspelt = JSON.stringify({ nonce: randomUUID(), prof: "" });
  await fetch(`${url}/v1/calls`, { method: "POST", body: misspelt }).then((answer) => answer.text());

  for (const { method, path, sent, status, headers, body } of exchanges) {
    const { requestBody, responses } = API.paths[path][method];
    const [response, type] = [resolved(responses[status] ?? responses.default), headers["content-type"].split(";")[0]];
    // The description refuses a request just when the gate does.
    if (sent) {
      const faults = faultsIn(requestBody.content[JSON_TYPE].schema, JSON.parse(sent));
      expect(faults.length > 0, `${sent}\n${JSON.stringify(faults)}`).toBe(status === 400);
    }
    expect(faultsIn(response.content[type].schema, type === JSON_TYPE ? JSON.parse(body) : body), body).toEqual([]);
    for (const [name, header] of Object.entries(response.headers ?? {}))
      expect(faultsIn(resolved(header).schema, headers[name]), name).toEqual([]);
  }
  const answered = exchanges.filter(({ status }) => status === 200).map(({ path }) => path);
  expect(new Set(answered)).toEqual(new Set(Object.keys(API.paths)));
  expect(new Set(exchanges.map(({ status }) => status))).toEqual(new Set([200, 400, 403]));
});
