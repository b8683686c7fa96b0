// Finds installed packages under Yarn's Plug'n'Play. Only a process that has loaded Yarn's file can read them.
import { join, resolve } from 'node:path';
import { runOwnProcess } from '../../process/own-start.ts';
import { PNP_FILE, pnpFolderOf } from '../../project/plug-and-play.ts';
import type { RunnerInstall } from '../contract.ts';

export interface PnpPackage {
  /** It may lie inside an archive. */
  folder: string;
  version: string;
  /** The folder of the project that has it installed. */
  pnpFolder: string;
}

/** Prints the folder and the version of the package that the first argument names, as the second one finds it. */
const LOOK_UP = `const [name, from] = process.argv.slice(1);
const folder = require('module').findPnpApi(from).resolveToUnqualified(name, from);
const { version } = JSON.parse(require('fs').readFileSync(folder + '/package.json', 'utf8'));
console.log(JSON.stringify([folder, version]));`;

/** By folder. */
const found = new Map<string, PnpPackage>();

/** Nothing if `from` is no folder of such a project or of a package found here, or it lacks the package. */
export function findPnpPackage(name: string, from: string): PnpPackage | undefined {
  const pnpFolder = found.get(from)?.pnpFolder ?? pnpFolderOf(from);
  if (pnpFolder === undefined) return undefined;
  const args = ['--require', join(pnpFolder, PNP_FILE), '--eval', LOOK_UP, name, join(from, '/')];
  const { status, stdout } = runOwnProcess(process.execPath, args, { encoding: 'utf8' });
  if (status !== 0) return undefined;
  const [folder, version] = JSON.parse(String(stdout)) as [string, string];
  const one = { folder: resolve(folder), version, pnpFolder };
  found.set(one.folder, one);
  return one;
}

/** The package in a folder that `findPnpPackage` gave. */
export function pnpPackageAt(folder: string): PnpPackage | undefined {
  return found.get(folder);
}

/** The install as the engine must see it if Plug'n'Play provides it. Yarn's file stands for its contents. */
export function asPnpInstall(install: Omit<RunnerInstall, 'contents'>): RunnerInstall | undefined {
  const pnpFolder = found.get(install.folder)?.pnpFolder;
  return pnpFolder === undefined
    ? undefined
    : { ...install, pnpFolder, contents: () => [join(pnpFolder, PNP_FILE)] };
}
