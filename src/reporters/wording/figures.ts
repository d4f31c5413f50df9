import type { BudgetResult } from '../../contract/report.js';
import { formatDuration } from '../../input/duration.js';
import { decimal, formatCount } from '../../input/number.js';

type Unit = BudgetResult['unit'];

export const notReported = 'not reported';
export const noPrice = 'no price';
/** Stands for a figure that does not apply. */
export const none = '–';

const mostExtraDigits = 8;

/** `3.1%`, `80%`. Only none is `0%`, and only all is `100%`. */
export function formatRate(rate: number, extraDigits = 0): string {
  const digits = decimal(rate * 100, 1 + extraDigits);
  if (digits === '0' && rate > 1e-12) return '<0.1%';
  return digits === '100' && rate < 1 - 1e-12 ? '>99.9%' : `${digits}%`;
}

/** `$25.40`, `$0.25`, `$0.00312`: cents, or three significant digits below ten cents. */
export function formatMoney(dollars: number, extraDigits = 0): string {
  const size = Math.abs(dollars);
  const places = size >= 0.1 || size < 1e-9 ? 2 : 2 - Math.floor(Math.log10(size));
  const digits = decimal(size, places + extraDigits, 2);
  return `${dollars < 0 && digits !== '0.00' ? '-' : ''}$${digits}`;
}

/** `950`, `12.4k`, `3.1M`. */
export function formatCompact(count: number): string {
  const steps = Math.min(3, Math.floor(Math.log10(Math.max(1, count * 1.00005)) / 3));
  return `${decimal(count / 1000 ** steps, steps === 0 ? 0 : 1)}${['', 'k', 'M', 'B'][steps]}`;
}

/** A difference of two rates: `76.9 points`. */
export function formatPoints(difference: number, extraDigits = 0): string {
  const digits = decimal(difference * 100, 1 + extraDigits);
  return `${digits} ${digits === '1' ? 'point' : 'points'}`;
}

/** `1 request`, `1,200 requests`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** `2027-01-01 09:00:04`, in UTC. */
export function formatTime(time: number): string {
  return new Date(time).toISOString().replace('T', ' ').slice(0, -5);
}

export const formatters: Record<Unit, (value: number, extraDigits?: number) => string> = {
  rate: formatRate,
  usd: formatMoney,
  ms: (ms, extraDigits = 0) => (extraDigits === 0 ? formatDuration(ms) : `${decimal(ms, extraDigits - 1)}ms`),
  count: formatCount,
};

export function rateOrUnreported(rate: number | null): string {
  return rate === null ? notReported : formatRate(rate);
}

export function moneyOrUnpriced(dollars: number | null): string {
  return dollars === null ? noPrice : formatMoney(dollars);
}

/** The fewest extra digits with which `isEnough` holds, so that rounding never hides a difference. */
export function digitsUntil(isEnough: (extraDigits: number) => boolean): number {
  let extraDigits = 0;
  while (extraDigits < mostExtraDigits && !isEnough(extraDigits)) extraDigits++;
  return extraDigits;
}
