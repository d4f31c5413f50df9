import type { PricedSetup, Sweep, WhatIf } from '../../contract/what-if.js';
import { formatDuration } from '../../input/duration.js';
import { decimal, formatCount } from '../../input/number.js';
import { formatMoney, formatRate, none } from './figures.js';
import { figure, type Table, tableOf, words } from './table.js';

export const axes: Record<Sweep['axis'], { title: string; format(value: number): string; unit: string }> = {
  'think-time': { title: 'Think time', format: formatDuration, unit: 'between turns' },
  rate: { title: 'Traffic rate', format: (rate) => decimal(rate, rate < 10 ? 2 : 0), unit: 'new sessions an hour' },
};

/** The cheapest set-up and the steps that get there. */
export function recommendationOf({ setups, cheapest }: WhatIf): { heading: string; steps: string[] } {
  const best = setups.find(({ id }) => id === cheapest);
  const scope = setups.some(({ kind }) => kind === 'model') ? ' without changing model' : '';
  if (!best || best.kind === 'current') return { heading: `Nothing is cheaper${scope}.`, steps: [] };
  const gain = `It costs ${formatMoney(best.cost)} and saves ${formatMoney(best.saving)}${shareSaved(best)}.`;
  const heading = `Cheapest${scope}: ${best.title}. ${gain}`;
  return { heading, steps: best.changes };
}

export function setupTable({ setups, cheapest }: WhatIf): Table {
  const countsDiffer = setups.some(({ requests }) => requests !== setups[0]?.requests);
  return tableOf(
    'Set-ups, cheapest first',
    setups,
    [
      words('Set-up', ({ title }) => title),
      figure('Requests', ({ requests }) => (countsDiffer ? formatCount(requests) : '')),
      figure('Hit rate', ({ hitRate }) => formatRate(hitRate)),
      figure('Cost', ({ cost }) => formatMoney(cost)),
      figure('Against current', describeSaving),
    ],
    { tone: ({ id }) => (id === cheapest ? 'good' : 'neutral') },
  );
}

/** The hit rate and the cost along a sweep. Neighbouring points with the same figures share a row. */
export function sweepTable(sweep: Sweep, whatIf: WhatIf): Table {
  const { title, format, unit } = axes[sweep.axis];
  const columns = sweep.series.map(({ setup, points }) =>
    figure(setupTitle(setup, whatIf), ([value]: number[]) => {
      const point = points.find((candidate) => candidate.value === value);
      return point ? `${formatRate(point.hitRate)}, ${formatMoney(point.cost)}` : none;
    }),
  );
  const stretches: number[][] = [];
  for (const value of sweptValues(sweep)) {
    const last = stretches.at(-1);
    if (last && columns.every(({ cell }) => cell(last) === cell([value]))) last[1] = value;
    else stretches.push([value]);
  }
  const range = words(title, (ends: number[]) => ends.map((end) => format(end)).join(' to '));
  const table = tableOf(`${title} (${unit})`, stretches, [range, ...columns]);
  return { ...table, caption: describeSweep(sweep, whatIf) };
}

export function describeSweep({ axis, actual, series }: Sweep, whatIf: WhatIf): string {
  const { format, unit } = axes[axis];
  const colds = series.map(({ setup, coldAt }) => {
    const fate =
      coldAt === null
        ? 'does not go cold in this range'
        : `goes cold at ${format(coldAt)}${axis === 'rate' ? ' an hour' : ''}`;
    return `“${setupTitle(setup, whatIf)}” ${fate}.`;
  });
  return [...(actual === null ? [] : [`This traffic has ${format(actual)} ${unit}.`]), ...colds].join(' ');
}

export function sweptValues({ series }: Sweep): number[] {
  return [...new Set(series.flatMap(({ points }) => points.map(({ value }) => value)))].sort((low, high) => low - high);
}

export function setupTitle(id: string, { setups }: WhatIf): string {
  return setups.find((setup) => setup.id === id)?.title ?? id;
}

function describeSaving(setup: PricedSetup): string {
  if (setup.kind === 'current') return none;
  if (Math.abs(setup.saving) < 1e-9) return 'the same';
  return `${formatMoney(Math.abs(setup.saving))} ${setup.saving > 0 ? 'less' : 'more'}${shareSaved(setup)}`;
}

function shareSaved({ cost, saving }: PricedSetup): string {
  return cost + saving > 0 ? ` (${formatRate(Math.abs(saving) / (cost + saving))})` : '';
}
