/** Times are milliseconds since 1970, and text becomes one only if it names exactly one instant. */
import { memoize } from "./memoize.js";

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)[Tt]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:\.(\d{1,9}))?([Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

/** Reads RFC 3339 with any offset. Digits past the millisecond are kept, as a half, so that comparisons stay exact. */
export function parseTime(text: string): number | undefined {
  const [, day, clock, fraction = "", zone] = RFC_3339.exec(text) ?? [];
  if (!day || !zone) return undefined;
  const dayOfMonth = Number(day.slice(8));
  // Date.parse rolls 30 February over into March.
  if (dayOfMonth > 28 && new Date(day).getUTCDate() !== dayOfMonth) return undefined;
  const time = Date.parse(`${day}T${clock}.${fraction.slice(0, 3).padEnd(3, "0")}${zone.toUpperCase()}`);
  if (Number.isNaN(time)) return undefined;
  return Number(fraction.slice(3)) > 0 ? time + 0.5 : time;
}

/** The instant of a time whose shape was checked. Anything else is NaN, which no comparison passes. */
export const instant: (text: string) => number = memoize((text) => parseTime(text) ?? Number.NaN);

export function formatTime(time: number): string {
  return new Date(time).toISOString();
}

export const MILLISECONDS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;

/** How far ahead of a verifier's clock something may be dated. */
export const CLOCK_SKEW = MILLISECONDS.m;

/** Reads `30m`, `1.5h`, `2d` or `1h30m`. A bare number has no unit, so it is not a duration. */
export function parseDuration(text: string): number | undefined {
  let total = 0;
  const rest = text.replace(
    /\s*(\d{1,12}(?:\.\d{1,9})?) ?(ms|[wdhms])\s*/gy,
    (_, count: string, unit: keyof typeof MILLISECONDS) => {
      total += Number(count) * MILLISECONDS[unit];
      return "";
    },
  );
  const rounded = Math.round(total);
  return rest === "" && rounded > 0 && rounded <= 36_600 * MILLISECONDS.d ? rounded : undefined;
}

export function formatDuration(milliseconds: number): string {
  const unit = (["d", "h", "m", "s"] as const).find((name) => milliseconds >= MILLISECONDS[name]) ?? "ms";
  return `${Number((milliseconds / MILLISECONDS[unit]).toFixed(1))}${unit}`;
}

/** RFC 3339, where the seconds may be left out; a date alone is its midnight in UTC. A clock time needs its zone. */
export function parseTypedTime(given: string): number | undefined {
  if (/^\d{4}-\d\d-\d\d$/.test(given)) return parseTime(`${given}T00:00:00Z`);
  return parseTime(given.replace(/^(.{10}) /, "$1T").replace(/^(.{11}\d\d:\d\d)(?=[Zz+-])/, "$1:00"));
}

/** For a refusal that depends on the time, since a clock that is off looks the same. */
export function clockReading(now: number, whose = "the verifier's"): string {
  return `${whose} clock says ${Number.isNaN(new Date(now).getTime()) ? "no valid time" : formatTime(now)}`;
}
