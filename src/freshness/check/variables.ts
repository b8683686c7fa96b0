// Decides which environment variables are inputs, and digests their values.
import { escapeRegex } from '../../model/regex.ts';
import { variableKey } from '../../process/variables.ts';
import { digestOf } from '../../project/digests.ts';
import { valueBeforeLauncher } from './launcher-variables.ts';

/**
 * Variables whose values are ignored, because they differ between shells and terminals and say
 * nothing about the code. A prefix is listed only if a project would not use it for a variable of its own.
 */
const BOOKKEEPING = [
  '_ OLDPWD PWD SHLVL COLUMNS LINES PS1 PS2 PROMPT_COMMAND LS_COLORS LSCOLORS',
  'HISTFILE HISTSIZE HISTFILESIZE HISTCONTROL HISTIGNORE HISTTIMEFORMAT',
  'TERM TERM_PROGRAM* TERM_SESSION_ID TERMINAL_EMULATOR COLORTERM WINDOWID STY TMUX* WT_SESSION WT_PROFILE_ID',
  'SSH_AUTH_SOCK SSH_AGENT_PID SSH_CLIENT SSH_CONNECTION SSH_TTY GPG_TTY SECURITYSESSIONID SESSIONNAME',
  'XDG_SESSION_* DBUS_* GNOME_TERMINAL_* KONSOLE_* KITTY_* ALACRITTY_* WEZTERM_* GHOSTTY_* ITERM_* VSCODE_*',
  'STARSHIP_* DIRENV_* __CF*',
].flatMap((line) => line.split(' '));

/**
 * Variables that depend on how Redproof was started, such as by a package script or as an agent's
 * hook. They count for a test that reads one by name, but not for a test that lists all variables.
 */
const SET_BY_START = /^(?:_|OLDPWD|PWD|SHLVL|CLAUDE_PROJECT_DIR|CLAUDE_ENV_FILE|CLAUDE_PLUGIN_\w+)$/;

/** Variables that affect a test although nothing reads them by name. A final `*` makes a prefix. */
export const AMBIENT_VARIABLES = ['TZ', 'LANG', 'LC_*', 'NODE_ENV', 'NODE_OPTIONS', 'NODE_PATH', 'CI'];

/** What the digest of a variable depends on, beside its value. */
export interface VariableRules {
  root: string;
  nonInputs: readonly string[];
}

export function variableDigest(
  name: string,
  { root, nonInputs }: VariableRules,
  env: NodeJS.ProcessEnv = process.env,
): string {
  const value = valueBeforeLauncher(name, env);
  if (value === undefined) return 'unset';
  const matches = (pattern: string): boolean =>
    pattern.endsWith('*')
      ? hasPrefix(name, pattern.slice(0, -1))
      : variableKey(name) === variableKey(pattern);
  return BOOKKEEPING.some(matches) || nonInputs.some(matches)
    ? 'set'
    : digestOf(`${variableKey(name)}=${relativeTo(root, value)}`);
}

/** Variables that are handed to tests by a prefix count by value, whatever the settings say. */
export function variablesDigest(
  prefix: string,
  rules: VariableRules,
  env: NodeJS.ProcessEnv = process.env,
): string {
  const names = Object.keys(env).filter((name) =>
    prefix
      ? hasPrefix(name, prefix)
      : !SET_BY_START.test(name) && valueBeforeLauncher(name, env) !== undefined,
  );
  const valueOf = (name: string): string | undefined =>
    prefix ? relativeTo(rules.root, env[name] ?? '') : variableDigest(name, rules, env);
  const values = new Map(names.map((name) => [variableKey(name), valueOf(name)]));
  return digestOf(JSON.stringify([...values.keys()].toSorted().map((key) => [key, values.get(key)])));
}

function hasPrefix(name: string, prefix: string): boolean {
  return variableKey(name).startsWith(variableKey(prefix));
}

/** Writes each path inside the root without the root, so that another worktree has the same value. */
function relativeTo(root: string, value: string): string {
  return value.replaceAll(new RegExp(`(?<![\\w./\\\\-])${escapeRegex(root)}(?![^/\\\\:;"'])`, 'g'), '\0');
}
