import { readableLength } from '../cache/everywhere.js';
import type { Breakeven, Padding, TtlBreakeven } from '../contract/breakeven.js';
import type { Ttl } from '../contract/usage.js';
import { InputError } from '../input/input-error.js';
import { type Rates, ratesOf } from '../models/cost.js';
import type { Model } from '../models/model.js';

export type BreakevenQuestion = { prefix?: number | undefined; requests?: number | undefined; ttls: readonly Ttl[] };

/** Prices as multiples of the input price, which is in US dollars a token. */
type Terms = { input: number; write: number; read: number };

/**
 * When caching pays. With write and read prices of w and r times the input price, it does above a hit rate of
 * (w − 1) / (w − r).
 *
 * @example
 * breakevenOf(catalogue.resolve('claude-sonnet-4-5'), { ttls: ['5m'] }).ttls[0].hitRate; // 0.217…
 */
export function breakevenOf(model: Model, question: BreakevenQuestion): Omit<Breakeven, 'pricesDate'> {
  const { prefix = null, requests = null } = question;
  const rates = ratesOf(model, prefix ?? 0);
  if (rates === null || rates.input === 0) throw new InputError(`${model.id} has no price. Give it one with --models.`);
  if (model.cache.entries === 'none' || rates.read >= rates.input) {
    throw new InputError(`${model.id} gives no discount on cached tokens, so caching never pays on it.`);
  }
  const ttls = question.ttls.map((ttl) => ({ ttl, ...figuresOf(termsOf(rates, ttl), model, prefix, requests) }));
  return { model: model.id, minimum: model.cache.minimum, prefix, requests, ttls };
}

function termsOf({ input, read, write }: Rates, ttl: Ttl): Terms {
  return { input, write: tidy(write(ttl) / input), read: tidy(read / input) };
}

function figuresOf(terms: Terms, model: Model, prefix: number | null, requests: number | null) {
  const { write, read } = terms;
  const { minimum } = model.cache;
  const shortest = requests === null ? minimum : firstAbove((minimum * cachedCost(terms, requests)) / requests);
  return {
    writeMultiplier: write,
    readMultiplier: read,
    hitRate: Math.max((write - 1) / (write - read), 0),
    reads: Math.max(firstAbove((write - 1) / (1 - read)), 1),
    saving: prefix === null || requests === null ? null : savingOf(terms, model, prefix, requests),
    shortestWorthPadding: shortest < minimum ? shortest : null,
    padding: prefix === null || prefix >= minimum ? null : paddingOf(terms, minimum, prefix, requests),
  } satisfies Omit<TtlBreakeven, 'ttl'>;
}

function savingOf(terms: Terms, model: Model, prefix: number, requests: number): TtlBreakeven['saving'] {
  const costWithoutCache = prefix * requests * terms.input;
  const saved = readableLength(prefix, model.cache) * (requests - cachedCost(terms, requests)) * terms.input;
  return { costWithoutCache, cost: costWithoutCache - saved, saved };
}

/** Padding L tokens to the minimum M pays over N requests when L > M·(r + (w − r) / N). */
function paddingOf(terms: Terms, minimum: number, prefix: number, requests: number | null): Padding {
  const gainPerRead = tidy(prefix - minimum * terms.read);
  return {
    tokens: minimum - prefix,
    paysFromRequests: gainPerRead > 0 ? firstAbove((minimum * (terms.write - terms.read)) / gainPerRead) : null,
    saved: requests === null ? null : (prefix * requests - minimum * cachedCost(terms, requests)) * terms.input,
  };
}

/** One write, and a read by every later request. */
function cachedCost({ write, read }: Terms, requests: number): number {
  return write + (requests - 1) * read;
}

function firstAbove(bound: number): number {
  return Math.floor(tidy(bound)) + 1;
}

/** Drops the noise of floating point, which would move a bound that is a whole number. */
function tidy(value: number): number {
  return Number(value.toFixed(9));
}
