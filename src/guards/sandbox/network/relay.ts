/**
 * The script that stands in, on the sandbox's own loopback, for each server that the token names on the machine's.
 * It hands plain HTTP to the proxy as a proxy request, and TLS as a tunnel. It runs inside, so nothing trusts it.
 * It prints one line: `ready`, or why it is not.
 */
export const RELAY_SCRIPT: string = String.raw`"use strict";
const http = require("node:http");
const net = require("node:net");
const proxy = new URL(process.env.HTTP_PROXY);
const login = Buffer.from(decodeURIComponent(proxy.username + ":" + proxy.password)).toString("base64");
const through = { host: "127.0.0.1", port: proxy.port, agent: new http.Agent({ keepAlive: true, timeout: 3000 }) };
const TLS_HANDSHAKE = 22;

const plain = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
  const headers = [...request.rawHeaders, "Proxy-Authorization", "Basic " + login];
  const path = request.url.startsWith("/") ? "http://" + request.headers.host + request.url : request.url;
  const onward = http.request({ ...through, method: request.method, path, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.statusMessage, answer.rawHeaders);
    if (!answer.headers["content-length"]) response.flushHeaders();
    answer.on("error", () => response.destroy()).pipe(response);
  });
  onward.on("error", () => response.headersSent || response.destroy());
  response.on("close", () => (response.writableFinished && request.complete) || onward.destroy());
  request.pipe(onward);
});

function tunnel(socket, hello, { hosts, port }) {
  // A client sends a name in its greeting, and never an address.
  const host = hosts.find((name) => hello.includes(name)) ?? hosts.find((name) => !name.endsWith("localhost")) ?? hosts[0];
  const headers = { "Proxy-Authorization": "Basic " + login };
  const asking = http.request({ ...through, agent: false, method: "CONNECT", path: host + ":" + port, headers });
  asking.on("error", () => socket.destroy()).end();
  asking.on("connect", (answer, onward) => {
    onward.on("error", () => socket.destroy());
    if (answer.statusCode !== 200 || socket.destroyed) return socket.destroy(), onward.destroy();
    socket.on("close", () => onward.destroy());
    socket.pipe(onward.setNoDelay()).pipe(socket);
  });
}

function listen(place) {
  const server = net.createServer({ noDelay: true }, (socket) => {
    socket.on("error", () => socket.destroy());
    socket.once("data", (first) => {
      socket.pause().unshift(first);
      if (first[0] === TLS_HANDSHAKE) return tunnel(socket, first, place);
      plain.emit("connection", socket);
      socket.resume();
    });
  });
  return new Promise((resolve, reject) => {
    // A machine may have no IPv6.
    server.on("error", place.address === "::1" ? resolve : reject).listen(place.port, place.address, resolve);
  });
}

// The terminal's keys are meant for the program, and one bad request must not end the others.
for (const event of ["SIGINT", "SIGQUIT", "SIGHUP", "uncaughtException"]) process.on(event, () => {});
Promise.all(JSON.parse(process.argv[2]).map(listen)).then(
  () => console.log("ready"),
  (error) => process.stdout.write(error.message + "\n", () => process.exit(1)),
);
`;
