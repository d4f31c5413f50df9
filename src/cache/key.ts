import type { Model } from '../models/model.js';
import { mix } from '../prompt/digest.js';
import type { Parameter, Part, Prompt } from '../prompt/prompt.js';
import { readText } from '../prompt/text.js';

/** For each part, a digest of all that its entries depend on besides content. */
export function partKeysOf(prompt: Prompt, model: Model, scope: string): Record<Part, number> {
  const stated = { tools: `${model.id}\n${scope}\n${prompt.cacheKey ?? ''}`, system: '', messages: '' };
  const { keyedBy } = model.cache;
  for (const parameter of Object.keys(keyedBy) as Parameter[]) {
    const setting = prompt.parameters[parameter];
    if (setting !== undefined) stated[keyedBy[parameter] as Part] += `\n${parameter}=${setting.value}`;
  }
  const tools = readText(stated.tools).digest;
  const system = mix(tools, readText(stated.system).digest);
  return { tools, system, messages: mix(system, readText(stated.messages).digest) };
}

/** The parameters in a model's cache key, each with the first part that it loses. */
export function keyedParameters(model: Model): [Parameter, Part][] {
  return Object.entries(model.cache.keyedBy) as [Parameter, Part][];
}
