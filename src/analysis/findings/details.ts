import type { Pattern } from '../../contract/cause.js';
import type { Finding } from '../../contract/finding.js';
import { formatDuration } from '../../input/duration.js';
import { formatCount } from '../../input/number.js';
import { breakevenOf } from '../breakeven.js';
import type { Example } from './example.js';

type Figures = Pick<Finding, 'gap' | 'requests'> & { pattern: Pattern | null; withinSession: boolean };

/** The facts of a finding in a sentence, where its title and excerpt do not tell them all. */
export function detailOf(example: Example, { gap, requests, pattern, withinSession }: Figures): string | null {
  const { cause, subject, model, positions, switched } = example;
  if (gap !== undefined) {
    const streaming = gap.streamingMs >= 1000 ? `, ${formatDuration(gap.streamingMs)} of it streaming` : '';
    const mean = requests > 1 ? ' on average' : '';
    const next = withinSession ? 'the next' : "the next session's first";
    return `From one request's start to ${next} took ${formatDuration(gap.ms)}${mean}${streaming}. The TTL is ${gap.ttl}.`;
  }
  if (cause === 'below-minimum') return shortfallOf(example, requests + 1);
  if (positions !== undefined) {
    return `The entry lies ${positions} positions before the next breakpoint, and the lookback covers ${model.cache.lookback}, the breakpoint's own included.`;
  }
  if (cause === 'lookback-exceeded')
    return "In explicit mode, entries are looked up only at the request's own markers.";
  if (example.ignoredMarker) return 'The request has a marker, but the provider neither read nor wrote.';
  if (switched?.what === 'model') return `From ${switched.before} to ${switched.after}. Each model has its own cache.`;
  if (switched?.what === 'scope') return 'The workspace, host or region differs. Each has its own cache.';
  if (cause === 'tools-changed' && subject?.name !== undefined && pattern !== 'reordered') {
    return `Tool "${subject.name}" ${subject.whole ? `is ${pattern === 'removed' ? 'removed' : 'added'}` : 'differs'}.`;
  }
  return null;
}

function shortfallOf({ shortfall, model }: Example, requests: number): string {
  const minimum = `the minimum of ${formatCount(model.cache.minimum)}`;
  if (shortfall === undefined)
    return `The provider cached nothing, and the prefix is about as long as ${minimum} tokens.`;
  const short = `The prefix is ${formatCount(shortfall)} tokens short of ${minimum}.`;
  if (model.price === null || model.price.read >= model.price.input) return short;

  const question = { prefix: model.cache.minimum - shortfall, requests, ttls: model.cache.ttls.slice(0, 1) };
  const from = breakevenOf(model, question).ttls[0]?.padding?.paysFromRequests;
  return `${short} Padding it ${from ? `pays from ${formatCount(from)} requests on one entry` : 'never pays'}.`;
}
