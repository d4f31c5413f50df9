import type { Api } from '../models/model.js';

/** A variable from which a client takes its base URL. */
export type BaseUrlVariable = {
  name: string;
  /** What the client expects after the host. */
  suffix: string;
  /** The API whose own endpoint the client calls when the variable is not set. */
  api?: Api;
};

/** Those without an `api` have no default, and setting one would switch some programs to another provider. */
export const baseUrlVariables: BaseUrlVariable[] = [
  { name: 'ANTHROPIC_BASE_URL', suffix: '', api: 'anthropic-messages' },
  { name: 'ANTHROPIC_API_URL', suffix: '', api: 'anthropic-messages' },
  { name: 'ANTHROPIC_API_BASE', suffix: '', api: 'anthropic-messages' },
  { name: 'ANTHROPIC_VERTEX_BASE_URL', suffix: '/v1', api: 'anthropic-messages' },
  { name: 'ANTHROPIC_BEDROCK_BASE_URL', suffix: '', api: 'bedrock-invoke' },
  { name: 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME', suffix: '', api: 'bedrock-converse' },
  { name: 'OPENAI_BASE_URL', suffix: '/v1', api: 'openai-chat' },
  { name: 'OPENAI_API_BASE', suffix: '/v1', api: 'openai-chat' },
  { name: 'GOOGLE_GEMINI_BASE_URL', suffix: '', api: 'gemini' },
  { name: 'GOOGLE_VERTEX_BASE_URL', suffix: '', api: 'gemini' },
  { name: 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL', suffix: '/anthropic' },
  { name: 'ANTHROPIC_FOUNDRY_BASE_URL', suffix: '/anthropic' },
  { name: 'AZURE_OPENAI_ENDPOINT', suffix: '' },
];

/** These name a host that can cost money, and are never pointed at cachedrill. */
export const gatewayVariables = ['AZURE_API_BASE', 'DEEPSEEK_BASE_URL', 'LITELLM_BASE_URL', 'OPENROUTER_BASE_URL'];

const dummyKey = 'cachedrill-dummy-key';

/** Without one of these, an SDK refuses to start or goes looking for real credentials. */
const requiredKeys = [
  ...['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
  ...['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'],
];
const vendors =
  'ANTHROPIC|CLAUDE|OPENAI|GEMINI|BEDROCK|DEEPSEEK|OPENROUTER|LITELLM|MISTRAL|GROQ|XAI|TOGETHER|FIREWORKS|CEREBRAS|' +
  'PERPLEXITY|MOONSHOT|DEEPINFRA|PORTKEY|HELICONE|AI_GATEWAY';
const keyName = new RegExp(
  `^(\\w+_)?(${vendors})(_\\w+)?_(KEY|TOKEN)$|^(GOOGLE|AZURE)_API_KEY$|^AWS_(BEARER_TOKEN_BEDROCK|SESSION_TOKEN)$`,
);
const keyValue = /^sk-(ant|proj|svcacct|or)-/;

/** An environment in which a program finds a key for every provider, and no real one. */
export function withDummyKeys(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const real = Object.keys(env).filter((name) => env[name] && (keyName.test(name) || keyValue.test(env[name])));
  const region = env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? 'us-east-1';
  const keys = Object.fromEntries([...requiredKeys, ...real].map((name) => [name, dummyKey]));
  return { AWS_REGION: region, AWS_DEFAULT_REGION: region, ...env, ...keys };
}
