import { createRecentMap, type RecentMap } from './recent-map.js';

const startingShare = 1 / 32;
const traceMask = 2 ** 16 - 1;

/**
 * Remembers what can be worked out again, by a 32-bit key. It starts small, and grows towards `most` only by what it
 * had dropped and was then given again. So its size follows the traffic that is open at once, not the length of a run.
 */
export function createMemo<Value>(most: number, weigh: (value: Value) => number): RecentMap<number, Value> {
  const { get, set, grow } = createRecentMap<number, Value>(most * startingShare, weigh);
  const traces = new Int32Array(traceMask + 1);
  let room = most * (1 - startingShare);

  return {
    get,
    set(key, value) {
      if (traces[key & traceMask] === key && get(key) === undefined) {
        const weight = Math.min(weigh(value), room);
        room -= weight;
        grow(weight);
      }
      traces[key & traceMask] = key;
      set(key, value);
    },
  };
}
