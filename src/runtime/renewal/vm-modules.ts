// The parts of Node that evaluate an ES module afresh. They need flags, which the tests must not notice.
import { syncBuiltinESMExports } from 'node:module';
import vm from 'node:vm';
import { RENEWAL_FLAGS } from './flags.ts';

export const { SourceTextModule, SyntheticModule } = vm;

/** Makes the process look as if it had been started without those flags. */
export function hideRenewalFlags(): void {
  process.execArgv.splice(-RENEWAL_FLAGS.length);
  const given = [...process.execArgv, process.env['NODE_OPTIONS']].join(' ');
  if (given.includes('--experimental-vm-modules')) return;
  // Node warns once that the classes are experimental.
  const warning = Object.getOwnPropertyDescriptors(process).emitWarning;
  process.emitWarning = () => undefined;
  Reflect.construct(SyntheticModule, [[], () => undefined]);
  Object.defineProperty(process, 'emitWarning', warning);
  for (const name of ['Module', 'SourceTextModule', 'SyntheticModule']) Reflect.deleteProperty(vm, name);
  syncBuiltinESMExports();
}
