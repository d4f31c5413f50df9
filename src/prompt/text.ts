import { once } from '../input/once.js';
import { type Chunk, splitIntoChunks } from './chunk.js';
import { mix } from './digest.js';
import { createMemo } from './memo.js';
import { chunksOfPassages, type Passage } from './passage.js';
import { createRecentMap } from './recent-map.js';
import { sumCounts, type TokenCounts } from './token-count.js';

/** A measured string. It shares its chunks with every text like it, so keeping many versions is cheap. */
export type Text = {
  length: number;
  digest: number;
  chunks: Chunk[];
  /** In the o200k encoding. */
  tokens: number;
  counts: TokenCounts;
};

/** From this length on, a text is worth knowing by the passages that it is made of. */
export const longText = 8192;
const samples = 24;
const overheadPerText = 300;

const byFingerprint = createMemo<Text>(32e6, (text) => text.length + overheadPerText);
const byObject = new WeakMap<object, Text>();
/** The latest long string of each length. The very same string compares at no cost, and without being joined. */
const byLength = createRecentMap<number, { content: string; measure(): Text }>(2e6, ({ content }) => content.length);

/** Measures a string. One that was seen lately costs a comparison of its bytes. */
export function readText(content: string): Text {
  if (content.length < longText) return readCharacters(content);
  const latest = byLength.get(content.length);
  if (latest?.content === content) return latest.measure();
  const text = readCharacters(content);
  byLength.set(content.length, { content, measure: () => text });
  return text;
}

/**
 * The passages as one string, which `readText` then measures by its passages. V8 copies the parts of a string together
 * only when its characters are read, and that would cost more than all else that is done for a request.
 */
export function joinPassages(passages: readonly Passage[]): string {
  const content = passages.reduce((joined, { text }) => joined + text, '');
  byLength.set(content.length, { content, measure: once(() => textOf(chunksOfPassages(passages), content.length)) });
  return content;
}

function readCharacters(content: string): Text {
  const key = fingerprint(content);
  const candidate = byFingerprint.get(key);
  if (candidate !== undefined && spells(candidate, content)) return candidate;
  const text = textOf(splitIntoChunks(content), content.length);
  byFingerprint.set(key, text);
  return text;
}

function textOf(chunks: Chunk[], length: number): Text {
  const digest = chunks.reduce((sum, chunk) => mix(sum, chunk.digest), 0);
  const counts = sumCounts(chunks);
  return { length, digest, chunks, tokens: counts.tokens, counts };
}

/**
 * Measures a piece of a request body as JSON, or as `render` writes it. The result is remembered by the object's
 * identity, so the object must not change afterwards, and must always be rendered the same way.
 */
export function readJson<Value extends object>(value: Value, render: (value: Value) => string = JSON.stringify): Text {
  let text = byObject.get(value);
  if (text === undefined) {
    text = readText(render(value));
    byObject.set(value, text);
  }
  return text;
}

/** The string itself. */
export function contentOf(text: { chunks: readonly Chunk[] }): string {
  return text.chunks.map((chunk) => chunk.text).join('');
}

/** The characters from `start` to `end`, either of which may lie outside the text. */
export function sliceOf({ chunks }: Text, start: number, end: number): string {
  let slice = '';
  let position = 0;
  for (const { text } of chunks) {
    if (position >= end) break;
    if (position + text.length > start) slice += text.slice(Math.max(0, start - position), end - position);
    position += text.length;
  }
  return slice;
}

function fingerprint(content: string): number {
  const stride = Math.ceil(content.length / samples);
  let key = content.length;
  for (let index = content.length - 1; index >= 0; index -= stride) {
    key = Math.imul(key ^ content.charCodeAt(index), 0x01000193);
  }
  return key >> 2;
}

function spells(text: Text, content: string): boolean {
  if (text.length !== content.length) return false;
  let start = 0;
  for (const chunk of text.chunks) {
    const end = start + chunk.text.length;
    if (content.slice(start, end) !== chunk.text) return false;
    start = end;
  }
  return true;
}
