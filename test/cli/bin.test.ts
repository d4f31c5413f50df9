import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { execa } from 'execa';
import { healthyChat, runScenario, scenarioSource } from '../support/judged-runs.js';
import { binArguments, runCli, scratchFolder, writeFiles } from '../support/run-cli.js';

const read = (...path) => readFileSync(join(...path), 'utf8');
const start = (cwd, ...argv) => execa(process.execPath, [...binArguments, ...argv], { cwd, reject: false });
const saving = ['run', 'drill.mjs', '--out', 'out', '--baseline', 'base.json', '--save-baseline'];

/** A folder with a finished run and its baseline, whose scenario now runs for much longer. */
async function afterOneRun(sessions) {
  const cwd = scratchFolder({ 'drill.mjs': scenarioSource(healthyChat) });
  await runCli(saving, { cwd });
  writeFiles(cwd, { 'drill.mjs': scenarioSource(healthyChat, { sessions }) });
  return { cwd, baseline: read(cwd, 'base.json') };
}

async function signalInMidRun(cwd, signal) {
  const child = start(cwd, ...saving);
  while (child.exitCode === null && statSync(join(cwd, 'out/requests.csv')).size < 50_000) await sleep(10);
  child.kill(signal);
  return child;
}

function assertWholeRows(t, cwd) {
  const [header, ...rows] = read(cwd, 'out/requests.csv').split('\n');
  t.is(rows.pop(), '');
  t.true(rows.length > 100);
  t.true(rows.every((row) => row.split(',').length === header.split(',').length));
}

test.serial('a kill leaves the rows so far and the old baseline, and no report to mistake for its own', async (t) => {
  const { cwd, baseline } = await afterOneRun(1_000_000);
  await signalInMidRun(cwd, 'SIGKILL');
  assertWholeRows(t, cwd);
  t.deepEqual(readdirSync(join(cwd, 'out')), ['requests.csv']);
  t.is(read(cwd, 'base.json'), baseline);
});

test.serial('Ctrl-C writes the report of what ran, which is no pass and no baseline', async (t) => {
  const { cwd, baseline } = await afterOneRun(1_000_000);
  t.like(await signalInMidRun(cwd, 'SIGINT'), { exitCode: 2 });
  t.regex(JSON.parse(read(cwd, 'out/report.json')).reasons[0], /cut short/);
  t.is(read(cwd, 'base.json'), baseline);
});

test.serial('a disk that fills up is a clear error, after the verdict and with whole rows', async (t) => {
  const { cwd, baseline } = await afterOneRun(500);
  // A limit on the size of files fails a write as a full disk does. Its blocks are of 512 bytes.
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 200; exec "$@"', 'sh', process.execPath, ...binArguments, ...saving];
  const { exitCode, stdout, stderr } = await execa('sh', limited, {
    cwd,
    reject: false,
    env: { TSX_DISABLE_CACHE: '1' },
  });
  t.is(exitCode, 2);
  t.regex(stderr, /^cachedrill: .*cannot write .*requests\.csv: [^\n]*$/);
  t.regex(stdout, /^\? .*hit rate/);
  t.is(JSON.parse(read(cwd, 'out/report.json')).verdict, 'inconclusive');
  assertWholeRows(t, cwd);
  t.is(read(cwd, 'base.json'), baseline);
});

test.serial('a place that cannot be written is refused before the first request', async (t) => {
  const body = "(await import('node:fs')).writeFileSync(new URL('ran', import.meta.url), '');";
  const cwd = scratchFolder({ 'drill.mjs': scenarioSource(body), file: '', 'taken/report.json/x': '', 'locked/x': '' });
  chmodSync(join(cwd, 'locked'), 0o555);
  t.teardown(() => chmodSync(join(cwd, 'locked'), 0o755));
  for (const [options, message] of [
    [['--out', 'file/out'], /cannot write .*a part of that path is a file/],
    [['--out', '/proc/out'], /cannot write \/proc\/out/],
    [['--out', 'taken'], /cannot write .*report\.json: it is a folder/],
    [['--record', 'file/log.jsonl'], /cannot write .*log\.jsonl/],
    [['--record', 'drill.mjs'], /would overwrite drill\.mjs/],
    [['--baseline', 'file/base.json', '--save-baseline'], /cannot write .*base\.json/],
    ...(process.getuid() === 0 ? [] : [[['--out', 'locked'], /permission is denied/]]),
  ]) {
    const { code, stderr } = await runCli(['run', 'drill.mjs', ...options], { cwd });
    t.regex(stderr, message);
    t.deepEqual([code, existsSync(join(cwd, 'ran'))], [2, false]);
  }
});

test.serial('an app that calls process.exit(0) does not turn the gate green', async (t) => {
  const cwd = scratchFolder({ 'drill.mjs': scenarioSource(`${healthyChat} process.exit(0);`) });
  t.like(await start(cwd, 'run', 'drill.mjs'), { exitCode: 1 });
});

test.serial('--record writes a private log that analyze reads to the same totals', async (t) => {
  const { cwd, report } = await runScenario(healthyChat, { flags: ['--record', 'logs/run.jsonl'] });
  const { reports } = await runCli(['analyze', 'logs/run.jsonl', '--json'], { cwd });
  t.deepEqual(reports[0].totals, report.totals);
  t.is(statSync(join(cwd, 'logs/run.jsonl')).mode & 0o077, 0);
});

test.serial('wrong usage exits 2, and help and the version exit 0', async (t) => {
  t.like(await runCli([]), { code: 2, stdout: '' });
  t.like(await runCli(['compar']), {
    code: 2,
    stderr: "cachedrill: unknown command 'compar'. Did you mean compare?\n",
  });
  t.like(await runCli(['compare', '--help']), { code: 0, stderr: '' });
  t.regex((await runCli(['--version'])).stdout, /^\d+\.\d+\.\d+\n$/);
});
