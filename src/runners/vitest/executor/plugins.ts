import type { TestProject } from 'vitest/node';

/** Vite's and Vitest's own, and others that only resolve paths or compile one function at a time. */
const KNOWN = /^(?:vite:|vitest|builtin:|native:|alias$|vite-tsconfig-paths$|@tailwindcss\/vite)/;

/** Whether every plugin that sees a script's text is known to treat its types and function bodies as local. */
export function hasOnlyKnownPlugins({ config }: TestProject['vite']): boolean {
  return config.plugins.every((plugin) => KNOWN.test(plugin.name) || (!plugin.transform && !plugin.load));
}

/** Whether a plugin may keep what it read for one module and use it for another. Vite's own read anew, or with the config. */
export function mayKeepReads({ name }: { name: string }): boolean {
  return !KNOWN.test(name) || /^vite:(?:vue|react)/.test(name);
}
