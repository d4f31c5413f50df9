import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { withAncestors } from '../input/ancestors.js';
import { InputError } from '../input/input-error.js';
import type { Host } from './host.js';
import type { JudgingSettings } from './judging-settings.js';

/** Throws where `--record` names one of the files that a command reads, or a file in a folder that it reads. */
export function protectInputs(inputs: string[], { record }: JudgingSettings, { cwd }: Host): void {
  if (record === undefined || !existsSync(resolve(cwd, record))) return;
  const places = withAncestors(resolve(cwd, record));
  if (!inputs.some((input) => places.includes(resolve(cwd, input)))) return;
  throw new InputError(`--record would overwrite ${record}, which this run reads. Record to another file.`);
}
