import { type Chunk, splitIntoChunks } from './chunk.js';
import { detach } from './detach.js';

/** A part of a long text that recurs, as the same object, in other versions of that text. */
export type Passage = {
  text: string;
  /** How it was last cut: behind what `lead` of uncut text, and with what `rest` left for the next passage. */
  cut: { lead: string; goesOn: boolean; chunks: Chunk[]; rest: string } | undefined;
};

/** The chunks of the passages' joined text. A passage that is cut as it was last time is not read. */
export function chunksOfPassages(passages: readonly Passage[]): Chunk[] {
  const all: Chunk[] = [];
  let lead = '';
  passages.forEach((passage, index) => {
    const goesOn = index < passages.length - 1;
    if (passage.cut?.lead !== lead || passage.cut.goesOn !== goesOn) {
      const text = lead + passage.text;
      const chunks = splitIntoChunks(text, goesOn);
      const rest = detach(text.slice(chunks.reduce((sum, chunk) => sum + chunk.text.length, 0)));
      passage.cut = { lead, goesOn, chunks, rest };
    }
    for (const chunk of passage.cut.chunks) all.push(chunk);
    // Equal strings compare at no cost only when they are the very same.
    passage.cut.lead = lead;
    lead = passage.cut.rest;
  });
  return all;
}
