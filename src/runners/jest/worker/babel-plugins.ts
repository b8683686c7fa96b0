// Tells whether the transformer of a module is known to drop its comments and types unread.
import { createRequire } from 'node:module';
import { transformEntryOf, type ProjectSetup } from './protocol.ts';

const BABEL_JEST = /[\\/]node_modules[\\/]babel-jest[\\/]/;
const BABELS_OWN = /[\\/]node_modules[\\/]@babel[\\/]/;

interface Babel {
  loadPartialConfigSync(options: object): {
    options: Record<'plugins' | 'presets', { file?: { resolved: string } }[]>;
  };
}

/** Call this only after the module's transform, which has then been seen to read Babel's config. */
export function dropsComments({ config, tsJest }: ProjectSetup, path: string, caller: object): boolean {
  const [, transformer, options = {}] = transformEntryOf(config, path) ?? [];
  if (transformer === undefined) return true;
  if (tsJest && transformer.startsWith(tsJest.folder)) return !tsJest.usesBabel;
  if (!BABEL_JEST.test(transformer)) return false;
  try {
    const { plugins, presets } = (createRequire(transformer)('@babel/core') as Babel).loadPartialConfigSync({
      cwd: config.rootDir,
      ...options,
      filename: path,
      caller: { name: 'babel-jest', ...caller },
    }).options;
    return [...plugins, ...presets].every(({ file }) => BABELS_OWN.test(file?.resolved ?? ''));
  } catch {
    // Babel rejects an option that only babel-jest knows, or a config that must load asynchronously.
    return false;
  }
}
