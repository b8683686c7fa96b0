// The entry of the process that runs the module of `--test-global-setup`, as the parent process of `node --test` would.
import { pathToFileURL } from 'node:url';
import { openChannel } from '../../../process/channel.ts';
import { describeError } from '../../../runtime/errors.ts';
import type { GlobalSetupApi } from './protocol.ts';

type Hooks = Partial<Record<'globalSetup' | 'globalTeardown', () => unknown>>;

let hooks: Hooks = {};

process.on('disconnect', () => process.exit(1));
openChannel<object, GlobalSetupApi>(process, {
  async setUp(path) {
    try {
      const loaded = (await import(pathToFileURL(path).href)) as Hooks & { default?: Hooks };
      const given = { ...loaded.default, ...loaded };
      await given.globalSetup?.();
      hooks = given;
      return { env: { ...process.env } };
    } catch (error) {
      return { error: describeError(error, 'load') };
    }
  },
  async tearDown() {
    await hooks.globalTeardown?.();
  },
});
