// The entry of the process that holds a project's own TypeScript. Its argument is that package's folder.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Native from 'typescript/sync';
import { openChannel } from '../../process/channel.ts';
import { serviceCompiler, type ServiceApi } from './language-service.ts';
import type { Compiler } from './protocol.ts';
import { snapshotCompiler } from './snapshots.ts';

const [folder = ''] = process.argv.slice(2);
const require = createRequire(join(folder, 'package.json'));
const { version } = require('./package.json') as { version: string };
const compiler =
  Number.parseInt(version, 10) < 7
    ? serviceCompiler(require(folder) as ServiceApi)
    : snapshotCompiler(
        (await import(pathToFileURL(require.resolve('typescript/sync')).href)) as typeof Native,
      );

process.on('disconnect', () => process.exit(1));
openChannel<object, Compiler>(process, compiler);
