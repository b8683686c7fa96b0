import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isObject } from './json/shape.ts';
import { readManifest } from './manifest.ts';

export const PNPM_MANIFEST = 'pnpm-workspace.yaml';

/** The packages that a folder's npm, Yarn, Bun or pnpm manifest declares, as patterns relative to that folder. */
export interface Members {
  include: string[];
  exclude: string[];
  /** True if the pnpm manifest cannot be read, so that the patterns may be incomplete. */
  broken: boolean;
}

export async function membersOf(folder: string, hasPnpmManifest: boolean): Promise<Members> {
  const fromPnpm = hasPnpmManifest ? await pnpmPatterns(folder) : [];
  const patterns = [...readManifest(folder).packages, ...(fromPnpm ?? [])];
  return {
    include: patterns.filter((pattern) => !pattern.startsWith('!')).map(normalised),
    exclude: patterns
      .filter((pattern) => pattern.startsWith('!'))
      .map((pattern) => normalised(pattern.slice(1))),
    broken: fromPnpm === undefined,
  };
}

async function pnpmPatterns(folder: string): Promise<string[] | undefined> {
  const { parse } = await import('yaml');
  try {
    const manifest: unknown = parse(readFileSync(join(folder, PNPM_MANIFEST), 'utf8'), { logLevel: 'error' });
    const packages = isObject(manifest) ? manifest.packages : undefined;
    return Array.isArray(packages) ? packages.filter((pattern) => typeof pattern === 'string') : [];
  } catch {
    return undefined;
  }
}

function normalised(pattern: string): string {
  return posix.normalize(pattern.replaceAll('\\', '/')).replace(/(?<=.)\/(?:package\.json)?$/, '');
}
