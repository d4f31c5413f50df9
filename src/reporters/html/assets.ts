import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { once } from '../../input/once.js';

/** The page's script and styles, bundled from browser/. `npm run build` replaces this module with its result. */
export const pageAssets = once(() => ({
  script: bundle('./browser/main.ts'),
  styles: bundle('./browser/styles/main.css'),
}));

function bundle(entry: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    target: ['chrome123', 'firefox120', 'safari17.5'],
  });
  return outputFiles.map(({ text }) => text).join('');
}
