import { digestOf } from '../project/digests.ts';

/** They change from one shell or terminal to the next, and say nothing about the code. */
const BOOKKEEPING = [
  '_ OLDPWD PWD SHLVL INIT_CWD COLUMNS LINES PS1 PS2 PROMPT* HIST* LS_COLORS LSCOLORS',
  'TERM TERM_* TERMINAL_* COLORTERM WINDOWID STY TMUX* SSH_* GPG_TTY SECURITYSESSIONID SESSIONNAME',
  'XDG_SESSION_* DBUS_* GNOME_TERMINAL_* KONSOLE_* KITTY_* ALACRITTY_* WEZTERM_* GHOSTTY_* ITERM_* WT_* VSCODE_*',
  'STARSHIP_* DIRENV_* __CF* npm_command npm_lifecycle_*',
].flatMap((line) => line.split(' '));

/** They act on a test although nothing reads them by name. A final `*` makes a prefix. */
export const AMBIENT_VARIABLES = ['TZ', 'LANG', 'LC_*', 'NODE_ENV', 'NODE_OPTIONS', 'NODE_PATH', 'CI'];

export function variableDigest(
  name: string,
  nonInputs: readonly string[],
  env: NodeJS.ProcessEnv = process.env,
): string {
  const value = env[name];
  if (value === undefined) return 'unset';
  const matches = (pattern: string): boolean =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  return BOOKKEEPING.some(matches) || nonInputs.some(matches) ? 'set' : digestOf(`${name}=${value}`);
}

/** Variables that are handed to tests by a prefix count by value, whatever the settings say. */
export function variablesDigest(
  prefix: string,
  nonInputs: readonly string[],
  env: NodeJS.ProcessEnv = process.env,
): string {
  const names = Object.keys(env).filter((name) => name.startsWith(prefix));
  const valueOf = (name: string): string | undefined =>
    prefix ? env[name] : variableDigest(name, nonInputs, env);
  return digestOf(JSON.stringify(names.toSorted().map((name) => [name, valueOf(name)])));
}
