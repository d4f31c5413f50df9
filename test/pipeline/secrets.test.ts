import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { maskedSlice, maskSecrets, rememberSecrets } from '../../src/input/mask-secrets.js';
import { scenarioSource } from '../support/judged-runs.js';
import { runCli, scratchFolder } from '../support/run-cli.js';

const random = 'Zq8Lm2Xv9Rt4Yw7Np1Kd';

test('a value is masked after any usual label', (t) => {
  for (const text of [
    `key: ${random}`,
    `SECRET_KEY=${random}`,
    `use the token ${random} for this`,
    `**Password:** \`${random}\``,
    `<password>${random}</password>`,
    `'credential' => '${random}'`,
    `passphrase: "correct horse ${random}"`,
    `{\\"signing_key\\": \\"${random}\\"}`,
  ]) {
    t.notRegex(maskSecrets(text), /Zq8|1Kd|horse/, text);
  }
});

test('ids, times and prose are not masked', (t) => {
  for (const text of [
    `Request ${random}, user: ${random}`,
    `prompt_cache_key: ${random}`,
    `Idempotency-Key: ${random}`,
    'session key: 3f2b8c1e-9d4a-4c7b-8e21-5a6f0d9c3b7e',
    '</token> Remember the order.',
    'Issued token: 2027-01-01T09:00:04Z',
    'Key: responsibilities. The monkey 1234567890abcdefg has a password reset link.',
  ]) {
    t.is(maskSecrets(text), text);
  }
});

test('the value of a secret variable is masked, also escaped or cut through, and that of another is not', (t) => {
  const secret = 'blue"giraffe';
  rememberSecrets({ PGPASSWORD: secret, MAX_TOKENS: '100000000', CACHE_KEY: 'support-bot', SHORT_KEY: 'bot' });
  t.is(
    maskSecrets(`${secret} ${JSON.stringify(secret)} support-bot 100000000`),
    '[masked] "[masked]" support-bot 100000000',
  );
  t.is(maskedSlice(`a ${secret} b`, 8, 16), '[masked] b');
});

test.serial(
  "a prompt that holds a variable's secret or its request's key shows neither, and shows its time",
  async (t) => {
    const body = `for (let turn = 0; turn < 3; turn++) {
    const system = 'plantedenv plantedkey ' + new Date().toISOString() + ' plantedlate ' + text(3000);
    const request = { model: 'claude-sonnet-4-6', max_tokens: 5, system, cache_control: { type: 'ephemeral' } };
    await fetch('http://127.0.0.1:1/v1/messages', {
      method: 'POST',
      headers: { 'x-api-key': 'plantedkey' },
      body: JSON.stringify({ ...request, messages: [{ role: 'user', content: 'Hello' }] }),
    });
    await wait('5s');
  }`;
    const cwd = scratchFolder({ 'drill.mjs': `process.env.LOADED_SECRET = 'plantedlate'; ${scenarioSource(body)}` });
    const { stdout } = await runCli(['run', 'drill.mjs', '--out', 'out'], { cwd, env: { CRM_TOKEN: 'plantedenv' } });

    const files = readdirSync(join(cwd, 'out')).map((file) => readFileSync(join(cwd, 'out', file), 'utf8'));
    t.notRegex([stdout, ...files].join(), /planted/);
    t.regex(stdout, /\[masked\] \d{4}-\d\d-\d\dT[\d:.]+Z \[masked\]/);
  },
);
