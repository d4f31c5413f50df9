import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { healthyChat, measuredLog, runScenario } from '../support/judged-runs.js';
import { runCli, scratchFolder, writeFiles } from '../support/run-cli.js';

const read = (...path) => readFileSync(join(...path), 'utf8');

for (const file of ['log.jsonl', 'out/requests.csv', 'out/report.html', 'base.json']) {
  test.serial(`a run whose ${file} fails in mid-run is inconclusive wherever its verdict shows`, async (t) => {
    const block = `(await import('node:fs')).mkdirSync(new URL('${file}', import.meta.url), { recursive: true });`;
    const flags = ['--record', 'log.jsonl', '--baseline', 'base.json', '--save-baseline'];
    const body = file === 'out/report.html' ? healthyChat + block : block + healthyChat;
    const { code, cwd, report } = await runScenario(body, { flags, settings: { sessions: 1 } });

    t.like({ code, ...report }, { code: 2, verdict: 'inconclusive' });
    t.regex(report.reasons.join(), new RegExp(`output is incomplete: cannot \\w+ .*${file}`));
    t.deepEqual(JSON.parse(read(cwd, 'out/report.json')), report);
    t.regex(read(cwd, 'out/junit.xml'), /<error /);
    t.is(existsSync(join(cwd, 'base.json')), file === 'base.json');
  });
}

test.serial('a comparison that cannot be written does not say that it passed', async (t) => {
  const { cwd } = await runScenario(healthyChat);
  mkdirSync(join(cwd, 'compared/summary.md'), { recursive: true });
  const { code, reports } = await runCli(['compare', 'out', 'out', '--out', 'compared', '--json'], { cwd });
  t.deepEqual([code, reports[0].verdict], [2, 'inconclusive']);
  t.deepEqual(JSON.parse(read(cwd, 'compared/report.json')), reports[0]);
});

test.serial('a log keeps the basis of the run that recorded it', async (t) => {
  const { cwd } = await runScenario(healthyChat, { flags: ['--record', 'one.jsonl'] });
  const analyze = async (...argv) => (await runCli(['analyze', ...argv, '--json', '--no-out'], { cwd })).reports[0];
  t.is((await analyze('one.jsonl')).basis, 'simulated');

  const foreign = measuredLog().map((line) => ({ ...line, basis: { points: 1 }, date: '2020-01-01T00:00:00Z' }));
  writeFiles(cwd, { 'real.jsonl': foreign.map((line) => JSON.stringify(line)).join('\n') });
  t.is((await analyze('real.jsonl')).basis, 'measured');
  t.regex((await analyze('real.jsonl', 'one.jsonl')).notes.join(), /mixes simulated and measured/);
});

test.serial('--record overwrites no input, be it a later file or one in a folder', async (t) => {
  const log = JSON.stringify(measuredLog()[0]);
  for (const inputs of [['logs/a.jsonl', 'logs/b.jsonl'], ['logs']]) {
    const cwd = scratchFolder({ 'logs/a.jsonl': log, 'logs/b.jsonl': log });
    const { code, stderr } = await runCli(['run', ...inputs, '--record', 'logs/b.jsonl', '--no-out'], { cwd });
    t.true(read(cwd, 'logs/b.jsonl') === log);
    t.regex(stderr, /would overwrite logs\/b\.jsonl/);
    t.is(code, 2);
  }
});
