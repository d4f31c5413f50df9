import type { Model } from '../../models/model.js';
import { createBlock } from '../../prompt/block.js';
import type { Block } from '../../prompt/prompt.js';
import { type Request, tokensOf } from './request.js';

/** Moves requests to a model. Counts are scaled by how it and their own model count plain prose. */
export function createMover(): (request: Request, model: Model) => Request {
  const scaled = new Map<number, Map<Block, Block>>();

  return (request, model) => {
    const { output } = request;
    // An explicit cache is its provider's own. Elsewhere its content is sent with every request.
    const isUnpinned = request.prompt.pinnedTokens && model.api !== request.api;
    const prompt = isUnpinned ? { ...request.prompt, pinnedTokens: 0 } : request.prompt;
    const api = model.cache.entries === request.model.cache.entries ? request.api : model.api;
    const factor = model.tokens.prose / request.model.tokens.prose;
    if (factor === 1) return { ...request, api, model, prompt };

    const known = scaled.get(factor) ?? new Map<Block, Block>();
    scaled.set(factor, known);
    const blocks = prompt.blocks.map((block) => {
      if (!known.has(block)) known.set(block, createBlock({ ...block, tokens: Math.round(block.tokens * factor) }));
      return known.get(block) as Block;
    });
    const tokens = tokensOf(blocks) + Math.round((prompt.tokens - tokensOf(prompt.blocks)) * factor);
    return { ...request, api, model, output: output * factor, prompt: { ...prompt, blocks, tokens } };
  };
}
