import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Session, SessionOptions } from '../contract.ts';
import { versionOf } from '../shared/packages.ts';
import { openReported, optionsAmong } from '../shared/reported/session.ts';

const KEPT =
  /^(?:-c|-r|-t|--config|--root|--dir|--mode|--project|--environment|--pool|--testTimeout|--testNamePattern)$/;
const DEFAULT_PATTERN = '**/*.{test,spec}.?(c|m)[jt]s?(x)';

export function openOld(options: SessionOptions): Promise<Session> {
  const { root, workspace, install, launch } = options;
  const folder = join(root, workspace.name);
  const bin = join(install.folder, 'vitest.mjs');
  const [major = 0, minor = 0] = versionOf(install.folder).split('.').map(Number);
  const recent = major > 2 || (major === 2 && minor >= 1);
  const kept = [
    ...optionsAmong(launch.args, KEPT),
    ...launch.args.filter((word) => word === '--globals' || word === '--dom'),
    ...(launch.config === undefined ? [] : [`--config=${launch.config}`]),
  ];
  return openReported(
    {
      async list(ask) {
        if (!recent || launch.patterns) {
          const found = globSync(launch.patterns ?? DEFAULT_PATTERN, {
            cwd: folder,
            ignore: '**/node_modules/**',
          });
          return found.map((file) => join(folder, file));
        }
        const lines = (await ask([bin, 'list', '--filesOnly', ...kept])).split(/\r?\n/);
        return lines.filter(Boolean).map((line) => join(folder, line.replace(/^\[.*?\] /, '')));
      },
      run: (path, report) => [
        bin,
        'run',
        path,
        ...kept,
        ...(recent ? ['--bail=0', '--retry=0'] : []),
        ...(major >= 3 ? ['--includeTaskLocation'] : []),
        '--coverage.enabled=false',
        '--reporter=json',
        `--outputFile=${report}`,
      ],
    },
    options,
  );
}
