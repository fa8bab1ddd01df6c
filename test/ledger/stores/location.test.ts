import { resolve } from "node:path";
import { expect, test } from "vitest";
import { attempt } from "../../../src/core/base/refusal.js";
import { placeOf } from "../../../src/ledger/stores/index.js";
import { takeTls } from "../../../src/ledger/stores/postgres/tls.js";

test.each([
  ["postgres://gate:sesame@db.example:5433/custody", "postgres://gate@db.example:5433/custody"],
  [" postgresql://gate@db.example/custody\r\n", "postgres://gate@db.example/custody"],
  ["POSTGRES://db.example/custody?password=sesame&sslmode=verify-full", "postgres://db.example/custody"],
  ["postgres://gate:open@ses:ame@db.example/custody", "postgres://gate@db.example/custody"],
  ["postgres://gate@corp:open%2Fsesame@[::1]:5433/custody", "postgres://gate@corp@[::1]:5433/custody"],
  ["postgres://gate:sesame@/custody?host=/run/postgresql", "postgres://gate@/custody?host=/run/postgresql"],
])("%j is shown without its password", (location, place) => {
  expect(placeOf(location)).toBe(place);
});

test.each(["ledger.db", "postgres", "postgres.db", "./postgres:old/ledger.db", "/srv/a@b/password.db"])(
  "%s is a file",
  (location) => expect(placeOf(location)).toBe(resolve(location)),
);

test.each([
  "postgres://gate:123/sesame@db.example/custody",
  "postgres://gate:123?sesame@db.example/custody",
  "postgres://gate:123#sesame@db.example/custody",
  "postgres://gate:open@x/sesame@db.example/custody",
  "postgres://gate:sesame/custody",
  "postgres://db.example/custody&password=sesame",
  "postgres://gate:sesame@one.example,two.example/custody",
  "postgres:/gate:sesame@db.example/custody",
  "postgress://gate:sesame@db.example/custody",
  "mysql://gate:sesame@db.example/custody",
  "jdbc:postgresql://db.example/custody?password=sesame",
  '"postgres://gate:sesame@db.example/custody"',
  "host=db.example user=gate password=sesame",
])("%s is refused, and not repeated", (location) => {
  const refusal = attempt(() => placeOf(location));
  expect(refusal).toMatchObject({ code: "usage", message: expect.stringContaining("postgres://user@host") });
  expect(JSON.stringify(refusal)).not.toContain("sesame");
});

test.each([
  ["postgres://db.example/custody", true],
  ["postgres://[2001:db8::1]/custody", true],
  ["postgres://127.0.0.1/custody?host=db.example", true],
  ["postgres://db.example/custody?sslmode=disable", false],
  ["postgres://gate@localhost:5433/custody", false],
  ["postgres://[::1]/custody", false],
  ["postgres:///custody?host=/run/postgresql", false],
])("%s uses TLS: %s", (place, isOn) => {
  const parameters = new URLSearchParams(place.split("?")[1]);
  expect(takeTls({ place, parameters }, new URLSearchParams(parameters)).ssl !== false).toBe(isOn);
});
