import type { PairExplanation } from '../../contract/pair.js';
import { formatCount } from '../../input/number.js';
import { plainText } from '../plain-text.js';
import { describeFinding } from '../wording/findings.js';
import { otherDifference, pairHeading } from '../wording/pair.js';
import { excerptLines, findingLines } from './finding.js';
import { hang, joinParagraphs, markOf, type Screen, sentence, spread } from './screen.js';
import { factLines } from './table.js';

/** Where the cacheable prefix of two raw request bodies ends, and why. */
export function renderPair(explanation: PairExplanation, screen: Screen): string {
  const { model, read, fresh, lost, sharedTokens, reason, findings } = explanation;
  const { bold, dim } = screen.colours;
  const title = bold(pairHeading(explanation));
  const parts = `${formatCount(read)} read, ${formatCount(fresh)} fresh, ${formatCount(lost)} lost`;
  return joinParagraphs([
    spread(`${markOf(lost > 0 ? 'bad' : 'good', screen)} `, title, dim('simulated'), screen),
    [...sentence('  ', reason, screen), ...differenceLines(explanation, screen)],
    ...findings.map((finding, index) => findingLines(describeFinding(finding), index + 1, screen)),
    factLines(
      [
        { label: 'Tokens', text: `${parts}; the first ${formatCount(sharedTokens)} are the same in both` },
        { label: 'Basis', text: `estimated for ${model}, with the second request sent right after the first` },
      ],
      screen,
    ),
  ]);
}

function differenceLines(explanation: PairExplanation, screen: Screen): string[] {
  const difference = otherDifference(explanation);
  if (!difference) return [];
  const heading = `${difference.title}: ${screen.colours.cyan(plainText(difference.place))}`;
  return [...hang('  ', heading, screen), ...excerptLines('    ', difference.excerpt, screen)];
}
