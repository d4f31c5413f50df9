import type { PairExplanation } from '../../contract/pair.js';
import { formatCount } from '../../input/number.js';
import { counted, formatRate } from './figures.js';
import { placeOf } from './findings.js';

export function pairHeading({ input, read }: PairExplanation): string {
  const share = input > 0 ? ` (${formatRate(read / input)})` : '';
  return `The second request reads ${formatCount(read)} of its ${counted(input, 'token')}${share}`;
}

/** The first difference, unless a finding shows it already. */
export function otherDifference({ difference, findings }: PairExplanation) {
  if (!difference || findings.some((finding) => finding.excerpt && placeOf(finding) === placeOf(difference))) return;
  const title = `First difference${difference.pattern ? ` (${difference.pattern})` : ''}`;
  return { title, place: placeOf(difference), excerpt: difference.excerpt };
}
