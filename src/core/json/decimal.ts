/** Exact arithmetic on numbers as they are written, so that nothing is decided on a rounded value. */
import type { JsonNumber } from "./value.js";

/** sign × 0.digits × 10^magnitude, with no zero at either end of `digits`. Zero has sign 0. */
interface Decimal {
  readonly sign: number;
  readonly digits: string;
  readonly magnitude: bigint;
}

/** A number, or its decimal text. */
export type Amount = JsonNumber | string;

function decimal(amount: Amount): Decimal {
  const [mantissa = "", exponent = "0"] = String(amount).split(/e/i);
  const [whole = "", fraction = ""] = mantissa.replace("-", "").split(".");
  const significant = (whole + fraction).replace(/^0+/, "");
  if (significant === "") return { sign: 0, digits: "", magnitude: 0n };
  return {
    sign: mantissa.startsWith("-") ? -1 : 1,
    digits: significant.replace(/0+$/, ""),
    magnitude: BigInt(exponent) + BigInt(significant.length - fraction.length),
  };
}

/** Negative, zero or positive, as `a` is less than, equal to or greater than `b`. */
export function compare(a: Amount, b: Amount): number {
  const nearA = Number(a);
  const nearB = Number(b);
  // Rounding keeps order, so only numbers that round to one double need their digits read.
  if (nearA !== nearB) return nearA < nearB ? -1 : 1;
  if (a === b) return 0;
  const x = decimal(a);
  const y = decimal(b);
  if (x.sign !== y.sign) return x.sign - y.sign;
  if (x.magnitude !== y.magnitude) return x.magnitude < y.magnitude ? -x.sign : x.sign;
  return x.digits === y.digits ? 0 : x.digits < y.digits ? -x.sign : x.sign;
}

/** Whether the number keeps its value as a double, which is how RFC 8785 and JavaScript write it. */
export function survivesDouble(number: JsonNumber): boolean {
  const near = Number(number);
  return Number.isFinite(near) && compare(near, number) === 0;
}

/** One spelling for each value: RFC 8785's where that is exact. */
export function normalSpelling(number: JsonNumber): string {
  if (survivesDouble(number)) return String(Number(number));
  const { sign, digits, magnitude } = decimal(number);
  return `${sign < 0 ? "-" : ""}0.${digits}e${magnitude}`;
}

/** Whether `add` may take it: `1e-999999999` is short to write and enormous to sum. */
export function isSummable(amount: Amount): boolean {
  const { magnitude } = decimal(amount);
  return magnitude > -400n && magnitude < 400n;
}

/** `a + b`, or `a - b` with a `sign` of -1, as plain decimal text. */
export function add(a: Amount, b: Amount, sign: 1 | -1 = 1): string {
  const x = decimal(a);
  const y = decimal(b);
  const places = Math.max(0, ...[x, y].map(({ digits, magnitude }) => digits.length - Number(magnitude)));
  const scaled = (d: Decimal): bigint => BigInt(d.sign) * BigInt(d.digits.padEnd(Number(d.magnitude) + places, "0"));
  const sum = scaled(x) + BigInt(sign) * scaled(y);
  const digits = String(sum < 0n ? -sum : sum).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${sum < 0n ? "-" : ""}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
}
