import type { Breakeven, TtlBreakeven } from '../../contract/breakeven.js';
import { decimal, formatCount } from '../../input/number.js';
import { plainText } from '../plain-text.js';
import { counted, formatMoney, formatRate } from '../wording/figures.js';
import { figure, tableOf, words } from '../wording/table.js';
import { joinParagraphs, type Screen, sentence, spread } from './screen.js';
import { tableLines } from './table.js';

/** When caching pays, with a column for each TTL. */
export function renderBreakeven(breakeven: Breakeven, screen: Screen): string {
  const { model, pricesDate, minimum, ttls } = breakeven;
  const { bold, dim } = screen.colours;
  const rows = rowsOf(breakeven).filter(([, cell]) => ttls.some((ttl) => cell(ttl) !== ''));
  const table = tableOf('Break-even', rows, [
    words('TTL', ([label]) => label),
    ...ttls.map((ttl) => figure(ttl.ttl, ([, cell]: Line) => cell(ttl))),
  ]);
  const title = `${bold(plainText(model))}   caches prefixes from ${counted(minimum, 'token')}`;
  return joinParagraphs([
    spread('', title, dim(`prices of ${plainText(pricesDate)}`), screen),
    tableLines(table, screen),
    remarksOf(breakeven).flatMap((remark) => sentence('  ', remark, screen)),
  ]);
}

type Line = [label: string, cell: (ttl: TtlBreakeven) => string];

function rowsOf({ requests }: Breakeven): Line[] {
  const overRequests = requests === null ? '' : ` over ${counted(requests, 'request')}`;
  return [
    ['Write price', ({ writeMultiplier }) => `${decimal(writeMultiplier, 3)}× input`],
    ['Read price', ({ readMultiplier }) => `${decimal(readMultiplier, 3)}× input`],
    ['Caching pays above a hit rate of', ({ hitRate }) => formatRate(hitRate)],
    ['A write has paid for itself after', ({ reads }) => counted(reads, 'read')],
    ['Cost without caching', ({ saving }) => (saving ? formatMoney(saving.costWithoutCache) : '')],
    ['Cost with caching', ({ saving }) => (saving ? formatMoney(saving.cost) : '')],
    [`Saving${overRequests}`, describeSaving],
    [`Shortest prefix worth padding${overRequests}`, (ttl) => describeShortest(ttl, requests)],
    ['Padding pays from', describePayback],
    [`Padding saves${overRequests}`, ({ padding }) => (padding?.saved == null ? '' : formatMoney(padding.saved))],
  ];
}

function describeSaving({ saving }: TtlBreakeven): string {
  if (!saving) return '';
  const share = saving.costWithoutCache > 0 ? ` (${formatRate(saving.saved / saving.costWithoutCache)})` : '';
  return formatMoney(saving.saved) + share;
}

function describeShortest({ shortestWorthPadding }: TtlBreakeven, requests: number | null): string {
  if (shortestWorthPadding !== null) return counted(shortestWorthPadding, 'token');
  return requests === null ? '' : 'none';
}

function describePayback({ padding }: TtlBreakeven): string {
  if (!padding) return '';
  return padding.paysFromRequests === null ? 'never' : counted(padding.paysFromRequests, 'request');
}

function remarksOf({ prefix, ttls }: Breakeven): string[] {
  if (prefix === null) return [];
  const missing = ttls[0]?.padding?.tokens;
  const shortfall = missing ? `, ${formatCount(missing)} short of the minimum, so it is not cached unless padded` : '';
  return [
    `The prefix has ${counted(prefix, 'token')}${shortfall}.`,
    'Costs are for the prefix alone: written once, then read by every later request within the TTL.',
  ];
}
