import { existsSync, statSync } from 'node:fs';

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
