import type { Ttl } from '../contract/usage.js';
import { parseDuration } from '../input/duration.js';

export const ttlMs: (ttl: Ttl) => number = parseDuration;

/** A TTL is a minimum, so an entry is still there at the instant that it runs out. */
export function isAlive(expiresAt: number, time: number): boolean {
  return time <= expiresAt;
}
