import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const root = fileURLToPath(new URL('../..', import.meta.url));

/**
 * A path in the package as it was compiled for this run, since users run no TypeScript loader. Scenario files that are
 * put under it can import `cachedrill`. The folder is removed when the run ends.
 */
export function built(...path: string[]): string {
  return join(process.env.BENCH_PACKAGE, ...path);
}

/** The compiled command. */
export function bin(): string {
  return built('dist/src/cli/bin.js');
}

export async function buildInto(folder: string): Promise<void> {
  for (const name of ['package.json', 'scenarios']) cpSync(join(root, name), join(folder, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  await execa('tsx', ['build.ts', folder], { cwd: root, preferLocal: true });
}
