import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder that holds this package's code, built or not. */
export const ownFolder = fileURLToPath(new URL('..', import.meta.url));

/**
 * The path of one of this package's modules. It must be an entry point in build.ts, since the rest are merged.
 *
 * @example ownFile('engines/k6/script/main')
 */
export function ownFile(module: string): string {
  return join(ownFolder, module + extname(import.meta.url));
}
