import type { Snapshot } from '../../contract/baseline.js';
import type { Pair } from '../../contract/comparison.js';
import { growthPerSession } from './measures.js';
import type { MarginOf } from './resample.js';

const sourceNames: Record<Snapshot['source'], string> = {
  scenario: 'a scenario',
  replay: 'a replay',
  log: 'a log',
  exec: 'a program under exec',
  serve: 'a server',
  mock: 'a mock',
};

/** The share by which the requests of a session may differ before it is another workload. */
const requestTolerance = 0.1;

/** Why two runs are not comparable, a sentence each. */
export function mismatchesOf(runs: Pair<Snapshot>, marginOf: MarginOf | undefined): string[] {
  const { before, after } = runs;
  const differ = (what: string, describe: (run: Snapshot) => unknown) =>
    describe(before) === describe(after) ? [] : [`${what}: ${describe(before)} before, ${describe(after)} after.`];
  const both = (...sources: Snapshot['source'][]) => before.source === after.source && sources.includes(after.source);
  // Two noisy runs are two samples of one workload, whatever their seeds.
  const isExact = before.sessions === null || after.sessions === null;
  return [
    ...differ('Other workload', ({ source }) => sourceNames[source]),
    // A name may come from a file's, whose accents macOS can store apart from their letters.
    ...(both('scenario') ? differ('Other scenario', ({ name }) => JSON.stringify(name.normalize())) : []),
    ...(both('scenario', 'replay', 'exec')
      ? differ('Other workload', ({ totals }) => `${totals.sessions} sessions`)
      : []),
    ...(both('scenario', 'replay', 'exec') && isExact ? differ('Other workload', ({ seed }) => `seed ${seed}`) : []),
    ...(isOtherLength(runs, marginOf) ? differ('Other workload', describeLength) : []),
    ...differ('Other basis', ({ basis }) => basis),
    ...differ('Other price date', ({ pricesDate }) => pricesDate),
  ];
}

/** Retries are left out, since they come from the provider and not from the workload. */
function isOtherLength({ before, after }: Pair<Snapshot>, marginOf: MarginOf | undefined): boolean {
  const runs = { before: withoutErrors(before), after: withoutErrors(after) };
  const { change, interval } = growthPerSession(({ requests }) => requests)(runs, marginOf);
  const isChance = interval !== null && interval[0] <= 0 && interval[1] >= 0;
  return change !== null && Math.abs(change) > requestTolerance && !isChance;
}

function describeLength(run: Snapshot): string {
  const { requests, sessions } = withoutErrors(run).totals;
  return `${Number((requests / sessions).toFixed(1))} requests a session`;
}

function withoutErrors(run: Snapshot): Snapshot {
  return { ...run, totals: { ...run.totals, requests: run.totals.requests - run.totals.errors } };
}
