// Says which browser projects Redproof can run, and keeps those from writing into the project.
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { isAtLeast } from '../../../shared/packages.ts';

/** What a browser project needs that Redproof lacks, if anything. */
export function needOfBrowser({ config: { browser }, vite, vitest }: TestProject): string | undefined {
  if (!isAtLeast(vitest.version, '4.1')) return 'browser mode before Vitest 4.1';
  const { name = 'preview', options = {} } = browser.provider ?? {};
  if (name !== 'playwright') return `browser mode with the provider ${name}`;
  if (browser.name !== 'chromium') return `browser mode in ${browser.name}`;
  if ('connectOptions' in options && options.connectOptions) return 'browser mode in a remote browser';
  return vite.config.server.https ? 'browser mode over HTTPS' : undefined;
}

/** Call this before the project's server listens. Whatever Vitest and Vite write for themselves then goes to `folder`. */
export function keepOutOfProject({ config, vite }: TestProject, folder: string): void {
  // Bundled packages count as installed ones by this name.
  Object.assign(vite.config, { cacheDir: join(folder, 'node_modules', '.vite') });
  config.attachmentsDir = join(folder, 'attachments');
  config.isolate = true;
  const { browser } = config;
  Object.assign(browser, {
    isolate: true,
    headless: true,
    ui: false,
    screenshotFailures: false,
    trace: { mode: 'off' },
    ...('traceView' in browser && { traceView: { enabled: false } }),
  });
}
