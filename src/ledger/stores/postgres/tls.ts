/**
 * Decides how a connection uses TLS, from libpq's parameters and variables. Anyone who can pose as the server can make a
 * gate accept a replay, so there are only two outcomes: no TLS, or TLS that checks the certificate and its name. The
 * driver has weaker modes and ignores what it does not know, so it is given the outcome and none of these settings.
 */
import type { ConnectionOptions } from "node:tls";
import { clip } from "../../../core/base/refusal.js";
import { usage } from "../../../core/base/usage.js";
import type { DatabaseUrl } from "../location.js";
import { readAuthorities, readTlsFile } from "./certificates.js";

interface Setting {
  /** The variable that libpq reads when the URL lacks the parameter. */
  readonly variable?: string;
  /** The values that are honoured. If this is absent, the value is a file's path. */
  readonly values?: readonly string[];
}

const SETTINGS = {
  sslmode: { variable: "PGSSLMODE", values: ["verify-full", "verify-ca", "require", "prefer", "allow", "disable"] },
  ssl: { values: ["true", "1", "false", "0"] },
  requiressl: { variable: "PGREQUIRESSL", values: ["1", "0"] },
  sslnegotiation: { variable: "PGSSLNEGOTIATION", values: ["postgres", "direct"] },
  sslrootcert: { variable: "PGSSLROOTCERT" },
  sslcert: { variable: "PGSSLCERT" },
  sslkey: { variable: "PGSSLKEY" },
  sslcrl: { variable: "PGSSLCRL" },
  ssl_min_protocol_version: { variable: "PGSSLMINPROTOCOLVERSION", values: ["TLSv1.2", "TLSv1.3"] },
  // The rest have no effect, so each may have only the values that demand nothing.
  uselibpqcompat: { values: ["true", "false"] },
  sslsni: { variable: "PGSSLSNI", values: ["1"] },
  sslcompression: { values: ["0"] },
  sslcertmode: { variable: "PGSSLCERTMODE", values: ["allow"] },
  channel_binding: { variable: "PGCHANNELBINDING", values: ["prefer", "disable"] },
  gssencmode: { variable: "PGGSSENCMODE", values: ["prefer", "disable"] },
  sslcrldir: { variable: "PGSSLCRLDIR", values: [] },
  require_auth: { variable: "PGREQUIREAUTH", values: [] },
  requirepeer: { variable: "PGREQUIREPEER", values: [] },
  service: { values: [] },
} satisfies Record<string, Setting>;

type Name = keyof typeof SETTINGS;
type Values = Partial<Record<Name, string>>;

const ADVICE = "write sslmode=verify-full, with sslrootcert=FILE if the server's authority is your own";

/** Removes a setting from the parameters and checks it. No message repeats a value, since it may hold a password. */
function take(parameters: URLSearchParams, name: Name): { inUrl?: string; value?: string } {
  const { variable = "", values }: Setting = SETTINGS[name];
  const [inUrl, other] = new Set(parameters.getAll(name));
  parameters.delete(name);
  if (other !== undefined) throw usage(`the ledger's URL gives ${name} twice, with different values`, "keep one");
  const value = inUrl ?? (process.env[variable] || undefined);
  if (value === undefined || !values || values.includes(value)) return { inUrl, value };
  const source = inUrl === undefined ? variable : `the ledger's ${name}`;
  if (value === "no-verify") {
    throw usage(`${source} is no-verify, so anyone could pose as the server and make a gate accept a replay`, ADVICE);
  }
  if (values.length === 0) throw usage(`${source} is not supported, and would have no effect`, `remove it; ${ADVICE}`);
  throw usage(`${source} has a value that is not supported: it may be ${values.join(", ")}`, ADVICE);
}

/** Refuses what was meant to ask for TLS and would be ignored, such as `sslMode=require` or `a=b?sslmode=require`. */
function refuseStrays(parameters: URLSearchParams): void {
  for (const [name, value] of parameters) {
    if (/ssl|tls|encrypt/i.test(name))
      throw usage(`the ledger's URL has an unknown parameter, ${clip(name, 40)}`, ADVICE);
    if (name !== "password" && /[?;,\s]ssl\w*=/i.test(value)) {
      throw usage("the ledger's URL has a TLS parameter inside the value of another", "put & between parameters");
    }
  }
}

function hostOf({ place, parameters }: DatabaseUrl): string {
  const inUrl = /^postgres:\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:?]*)/.exec(place)?.[1];
  return parameters.get("host") || inUrl || process.env.PGHOST || "localhost";
}

const isSocket = (url: DatabaseUrl): boolean => /^(?:\/|%2f)/i.test(hostOf(url));
const isLoopback = (url: DatabaseUrl): boolean => /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(hostOf(url));

/** Whether these settings ask for TLS. Undefined if they do not say. */
function asksForTls({ sslmode, ssl, requiressl, sslnegotiation }: Values): boolean | undefined {
  const answers = new Set<boolean>();
  if (sslmode) answers.add(sslmode !== "disable");
  if (ssl) answers.add(ssl === "true" || ssl === "1");
  if (requiressl === "1" || sslnegotiation === "direct") answers.add(true);
  if (answers.size > 1) throw usage("the ledger's settings turn TLS both on and off", ADVICE);
  return [...answers][0];
}

const namesFiles = ({ sslrootcert, sslcert, sslkey, sslcrl }: Values): true | undefined =>
  sslrootcert || sslcert || sslkey || sslcrl ? true : undefined;

export interface Tls {
  readonly ssl: ConnectionOptions | false;
  readonly sslnegotiation: "postgres" | "direct";
}

/** Removes every TLS setting from `parameters`, and returns the driver's options for them. */
export function takeTls(url: DatabaseUrl, parameters: URLSearchParams): Tls {
  const [inUrl, all]: [Values, Values] = [{}, {}];
  for (const name of Object.keys(SETTINGS) as Name[])
    ({ inUrl: inUrl[name], value: all[name] } = take(parameters, name));
  refuseStrays(parameters);
  // The URL speaks before the environment does. A Unix socket has no TLS, so a variable's file is not meant for it.
  const byDefault = !isSocket(url) && (namesFiles(all) ?? !isLoopback(url));
  const isOn = asksForTls(inUrl) ?? namesFiles(inUrl) ?? asksForTls(all) ?? byDefault;
  if (
    all.sslrootcert === "system" &&
    ((all.sslmode ?? "verify-full") !== "verify-full" || asksForTls(inUrl) === false)
  ) {
    throw usage("sslrootcert=system needs sslmode=verify-full, as it does in libpq");
  }
  if (!isOn) return { ssl: false, sslnegotiation: "postgres" };
  const file = (name: Name): string | undefined => (all[name] ? readTlsFile(url.place, name, all[name]) : undefined);
  const ssl = {
    // Left unset, this would follow NODE_TLS_REJECT_UNAUTHORIZED.
    rejectUnauthorized: true,
    ca: all.sslrootcert ? readAuthorities(url.place, all.sslrootcert) : undefined,
    cert: file("sslcert"),
    key: file("sslkey"),
    crl: file("sslcrl")?.split(/(?=-----BEGIN X509 CRL)/),
    minVersion: all.ssl_min_protocol_version === "TLSv1.3" ? "TLSv1.3" : "TLSv1.2",
  } as const;
  return { ssl, sslnegotiation: all.sslnegotiation === "direct" ? "direct" : "postgres" };
}
