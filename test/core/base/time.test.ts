import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatDuration, formatTime, instant, parseDuration, parseTime } from "../../../src/core/base/time.js";
import { HOUR, MINUTE, NOW, seeded } from "../../support/core.js";

describe("parseTime", () => {
  it.each([
    ["2030-01-01T12:00:00Z", NOW],
    ["2030-01-01t12:00:00z", NOW],
    ["2030-01-01T17:30:00+05:30", NOW],
    ["2029-12-31T23:00:00-13:00", NOW],
    ["2030-01-02T11:00:00+23:00", NOW],
    ["2030-01-01T12:00:00.5Z", NOW + 500],
    ["2030-01-01T12:00:00.123000000Z", NOW + 123],
    ["2030-01-01T12:00:00.123000001Z", NOW + 123.5],
    ["2028-02-29T23:59:59Z", Date.UTC(2028, 1, 29, 23, 59, 59)],
  ])("reads %s", (text, time) => expect(parseTime(text)).toBe(time));

  it.each([
    ...["", "tomorrow", "1893499200", "2030-01-01", "2030-01-01T12:00:00", "2030-01-01T12:00Z", "2030-01-01 12:00:00Z"],
    ...["2030-02-29", "2100-02-29", "2030-04-31", "2030-01-32", "2030-01-00", "2030-13-01", "2030-00-01"].map(
      (day) => `${day}T00:00:00Z`,
    ),
    ...["24:00:00Z", "12:60:00Z", "23:59:60Z", "12:00:00.Z", "12:00:00+24:00", "12:00:00+01:60", "12:00:00+0100"].map(
      (clock) => `2030-01-01T${clock}`,
    ),
    ...[" 2030-01-01T12:00:00Z", "2030-01-01T12:00:00Z\n", "+012030-01-01T12:00:00Z"],
  ])("refuses %j", (text) => expect([parseTime(text), instant(text)]).toEqual([undefined, Number.NaN]));

  it("reads back what formatTime writes", () => {
    const times = fc.integer({ min: 0, max: Date.UTC(9999, 11, 31) });
    fc.assert(
      fc.property(times, (time) => parseTime(formatTime(time)) === time),
      seeded(500),
    );
  });
});

describe("durations", () => {
  it.each([
    ["1ms", 1],
    ["45s", 45_000],
    ["30m", 30 * MINUTE],
    ["1.5h", 90 * MINUTE],
    ["1h30m", 90 * MINUTE],
    [" 1 h 30 m ", 90 * MINUTE],
    ["2d", 48 * HOUR],
    ["1w", 168 * HOUR],
    ["36600d", 36_600 * 24 * HOUR],
  ])("%j is %i ms", (text, length) => expect(parseDuration(text)).toBe(length));

  it.each(["", "30", "h", "0s", "0.4ms", "-1h", "1h30", "x1h", "1hx", "1M", "1y", "1e3s", "1,5h", "36600d1ms"])(
    "%j is none",
    (text) => expect(parseDuration(text)).toBeUndefined(),
  );

  it("are shown in their largest unit", () => {
    expect([999, 1000, 90 * MINUTE, 48 * HOUR].map(formatDuration)).toEqual(["999ms", "1s", "1.5h", "2d"]);
  });
});
