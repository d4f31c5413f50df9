const kinds = { other: 0, letter: 1, digit: 2, space: 3, newline: 4, apostrophe: 5, mark: 6, blank: 7 };
const patterns: [keyof typeof kinds, RegExp][] = [
  ['letter', /[a-z]/i],
  ['digit', /\d/],
  ['space', / /],
  ['newline', /\n/],
  ['apostrophe', /'/],
  ['mark', /[!-~]/],
  ['blank', /[\t\r]/],
];

/** The neighbours that o200k never puts in one token, whatever stands around them. */
const separations: [keyof typeof kinds, (keyof typeof kinds)[]][] = [
  ['letter', ['digit', 'space', 'newline', 'mark', 'blank']],
  ['digit', ['letter', 'space', 'newline', 'apostrophe', 'mark', 'blank']],
  ['mark', ['digit', 'space']],
  ['apostrophe', ['digit', 'space']],
  ['newline', ['letter', 'digit']],
];

/** For each ASCII character: a bit for its kind, and a byte higher the bits of the kinds that it is kept apart from. */
const traitsByCode = Uint16Array.from({ length: 128 }, (_, code) => {
  const [name = 'other'] = patterns.find(([, pattern]) => pattern.test(String.fromCharCode(code))) ?? [];
  const [, followers = []] = separations.find(([first]) => first === name) ?? [];
  return followers.reduce((bits, follower) => bits | (256 << kinds[follower]), 1 << kinds[name]);
});

/** Each word takes this many numbers: two hashes that are independent of each other, and where it ends. */
export const numbersPerWord = 3;

let scratch = new Int32Array(0);

/**
 * Cuts a text wherever its parts can be tokenised apart with the same result. The next call overwrites what this gives.
 */
export function hashWords(text: string): Int32Array {
  if (scratch.length < (text.length + 1) * numbersPerWord) scratch = new Int32Array(2 * text.length * numbersPerWord);
  const words = scratch;
  let count = 0;
  let hash = 1;
  let check = 1;
  for (let index = 0, apart = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const traits = code < 128 ? (traitsByCode[code] as number) : 0;
    if ((traits & apart) !== 0) {
      count += numbersPerWord;
      hash = check = 1;
    }
    apart = traits >> 8;
    words[count] = hash = Math.imul(hash ^ code, 0x9e3779b1);
    words[count + 1] = check = Math.imul((check ^ (check >>> 15)) + code, 0x85ebca6b);
    words[count + 2] = index + 1;
  }
  return words.subarray(0, text === '' ? 0 : count + numbersPerWord);
}
