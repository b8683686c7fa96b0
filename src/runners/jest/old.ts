import { isAbsolute, join } from 'node:path';
import type { Session, SessionOptions } from '../contract.ts';
import { openReported, optionsAmong } from '../shared/reported/session.ts';

const KEPT =
  /^(?:-c|-t|--config|--env|--rootDir|--projects|--selectProjects|--setupFiles\w*|--test(?:Environment|Timeout|NamePattern|Match|Regex))$/;
const NOT_FOR_LISTING = /^(?:-o|-u|--(?:watch|watchAll|onlyChanged|lastCommit|updateSnapshot|json))(?:=|$)/;

export function openOld(options: SessionOptions): Promise<Session> {
  const { install, launch } = options;
  const bin = join(install.folder, 'bin', 'jest.js');
  const common = (cache: string): string[] => [
    ...(launch.config === undefined ? [] : [`--config=${launch.config}`]),
    `--cacheDirectory=${cache}`,
    '--no-watchman',
  ];
  return openReported(
    {
      async list(ask, cache) {
        const args = launch.args.filter((word) => !NOT_FOR_LISTING.test(word));
        return (await ask([bin, ...args, ...common(cache), '--listTests']))
          .split(/\r?\n/)
          .filter((line) => isAbsolute(line));
      },
      run: (path, report, cache) => [
        bin,
        ...optionsAmong(launch.args, KEPT),
        ...common(cache),
        ...'--ci --coverage=false --runInBand --forceExit --testLocationInResults --json'.split(' '),
        `--outputFile=${report}`,
        '--runTestsByPath',
        path,
      ],
    },
    options,
  );
}
