import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../input/input-error.js';
import { isFolder } from '../is-folder.js';

const scenarioName = /\.scenario\.[cm]?[jt]sx?$/;
const moduleName = /(?<!\.d)\.[cm]?[jt]sx?$/;

/** Folders of other people's code, and of built copies of the user's own. */
const skipped = /^(\..+|node_modules|dist|build|out|coverage|vendor|venv)$/;

/**
 * Replaces each folder with the `*.scenario.*` files under it, or else with the modules directly in it. With no paths,
 * it searches the whole project, and then `scenarios/`.
 */
export function findScenarios(paths: string[], cwd: string): string[] {
  const modulesIn = (folder: string) => filesOf(folder, cwd, moduleName, false);
  const scenariosUnder = (folder: string) => filesOf(folder, cwd, scenarioName, true);

  // A folder with neither may hold request bodies to replay.
  const found =
    paths.length > 0
      ? paths.flatMap((path) => firstWithAny(scenariosUnder(path), modulesIn(path), [path]))
      : firstWithAny(scenariosUnder('.'), modulesIn('scenarios'));
  if (found.length > 0) return found;
  throw new InputError(
    'no *.scenario.ts or *.scenario.js file was found. Name a file, or write one with `cachedrill init`.',
  );
}

function firstWithAny(...lists: string[][]): string[] {
  return lists.find((list) => list.length > 0) ?? [];
}

function filesOf(folder: string, cwd: string, name: RegExp, isDeep: boolean): string[] {
  if (!isFolder(resolve(cwd, folder))) return [];
  return readdirSync(resolve(cwd, folder), { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return name.test(entry.name) ? [path] : [];
      return isDeep && !skipped.test(entry.name) ? filesOf(path, cwd, name, true) : [];
    })
    .sort();
}
