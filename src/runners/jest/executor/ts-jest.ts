// Asks ts-jest how it will transform a project's modules.
import { requireIn, type ProjectConfig } from '../worker/internals.ts';
import type { TsJest } from '../worker/protocol.ts';

const TS_JEST = /^.*[\\/]ts-jest[\\/]/;

type ConfigSetClass = new (config: object) => { isolatedModules?: boolean };

/** Nothing if the project does not transform with ts-jest. */
export function tsJestOf(config: ProjectConfig): TsJest | undefined {
  const uses = config.transform.flatMap(([, path, options]) => {
    const folder = TS_JEST.exec(path)?.[0];
    return folder ? [{ folder, options: { ...config.globals['ts-jest'], ...options } }] : [];
  });
  const [{ folder } = {}] = uses;
  if (folder === undefined) return undefined;
  return {
    folder,
    checksTypes: uses.some(({ options }) => !isolatesModules(folder, config, options)),
    usesBabel: uses.some(({ options }) => 'babelConfig' in options),
    hasPlugins: uses.some(({ options }) => 'astTransformers' in options || 'compiler' in options),
  };
}

/** Under `isolatedModules`, in its own options or in `tsconfig`, ts-jest makes no type checker. */
function isolatesModules(folder: string, config: ProjectConfig, options: object): boolean {
  try {
    const { ConfigSet } = requireIn(folder)(folder) as { ConfigSet: ConfigSetClass };
    return (
      new ConfigSet(structuredClone({ ...config, globals: { 'ts-jest': options } })).isolatedModules === true
    );
  } catch {
    // Each test file reports the same error when it loads.
    return false;
  }
}
