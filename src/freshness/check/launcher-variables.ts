// Takes out of an environment what npx, npm, pnpm, Yarn or Bun added when it started Redproof.
// A result is then current whichever of them started the run, and in a hook that none of them starts.
import { delimiter } from 'node:path';
import { variableIn } from '../../process/variables.ts';
import { withoutPnp } from '../../project/plug-and-play.ts';

const OWN_VARIABLE =
  /^(?:npm_(?!config_)\w.*|npm_config_user_agent|INIT_CWD|PNPM_SCRIPT_SRC_DIR|PNPM_PACKAGE_NAME|COREPACK_ROOT|COREPACK_ENABLE_DOWNLOAD_PROMPT|BERRY_BIN_FOLDER|PROJECT_CWD|YARN_WRAP_OUTPUT)$/;

/** A user may set these too, so they are removed only if a package manager started Redproof. */
const OVERWRITTEN = /^(?:NODE|COLOR|p?npm_config_.*)$/;

/** The folders that package managers put into each list of folders. */
const OWN_FOLDERS: Record<string, RegExp> = {
  PATH: /[\\/](?:node_modules[\\/]\.bin|node-gyp-bin|yarn--[\d.-]+|xfs-[\da-f]+)$/,
  NODE_PATH: /[\\/](?:node_modules[\\/])?\.pnpm[\\/]/,
};

/** The value that a variable had before a package manager started Redproof, as far as that can be told. */
export function valueBeforeLauncher(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const value = variableIn(env, name);
  if (value === undefined || OWN_VARIABLE.test(name)) return undefined;
  const isLaunched = ['npm_execpath', 'npm_command', 'npm_lifecycle_event'].some((mark) => mark in env);
  if (isLaunched && OVERWRITTEN.test(name)) return undefined;
  if (name === 'NODE_OPTIONS') return withoutPnp(value);
  // npm fills in this default.
  if (name === 'EDITOR' && (env['VISUAL'] ? value === env['VISUAL'] : /^vi$|\\notepad\.exe$/.test(value)))
    return undefined;
  const list = name.toUpperCase();
  if (!Object.hasOwn(OWN_FOLDERS, list)) return value;
  const folders = value.split(delimiter).filter((folder) => !OWN_FOLDERS[list]?.test(folder));
  return [...new Set(folders)].join(delimiter) || undefined;
}
