import type { Api } from '../models/model.js';
import { clientOf } from './clients.js';

/** Whether a request has the header of this lower-case name. */
type HasHeader = (name: string) => boolean;

/** The APIs that take their key in another header than `authorization`. */
const withOwnKeyHeader: Api[] = ['anthropic-messages', 'gemini'];

/** Headers that no service of an app has a use for, each with the path on which its API runs a model. */
const telltales = [{ header: 'anthropic-version', path: '/v1/messages' }];

/** The path that most clients and servers know. */
export const commonestPath = '/chat/completions';

/** The API that a request's credentials are meant for, where its headers show it. */
export function apiOfHeaders(has: HasHeader): Api | undefined {
  return withOwnKeyHeader.find((api) => Object.keys(clientOf(api).headers('')).some(has));
}

/** The path of the API whose client sent a request, where a header proves that it was a provider's client. */
export function pathOfClient(has: HasHeader): string | undefined {
  return telltales.find(({ header }) => has(header))?.path;
}
