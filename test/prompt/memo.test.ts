import test from 'ava';
import { createMemo } from '../../src/prompt/memo.js';

const keys = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Asks for each key in turn, and gives how many were known. */
function goRound(memo, count) {
  return keys(count).filter((key) => memo.get(key) ?? memo.set(key, true)).length;
}

test('a memo stays small while nothing recurs', (t) => {
  const memo = createMemo(3200, () => 1);
  goRound(memo, 20_000);

  t.true(keys(20_000).filter(memo.get).length < 250);
});

test('a memo grows to hold what recurs', (t) => {
  const memo = createMemo(3200, () => 1);
  const known = [1, 2, 3].map(() => goRound(memo, 2000));

  t.is(known[0], 0);
  t.is(known[2], 2000);
});

test('a memo never holds more than twice its limit', (t) => {
  const memo = createMemo(3200, () => 1);
  for (let round = 0; round < 5; round++) goRound(memo, 20_000);

  t.true(keys(20_000).filter(memo.get).length <= 6402);
});
