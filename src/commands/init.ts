// The `init` command: offers each integration, and writes the chosen ones into the project's files.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { errorCode, Mistake } from '../project/json/mistake.ts';
import { staysInside } from '../project/paths.ts';
import { realFile } from '../project/real-file.ts';
import { savedAs, savedText } from '../project/json/saved-text.ts';
import { lineChanges } from '../source/line-changes.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { BY_NAME, INTEGRATIONS, type Circumstances, type IntegrationName } from './shared/integrations.ts';

export interface Offer {
  name: IntegrationName;
  file: string;
  /**
   * The lines that the integration adds or rewrites. Empty if the file has the integration already.
   */
  lines: string[];
}

export interface InitOptions extends CommonOptions {
  /** The integrations to write, or a function that decides on seeing each. By default none is written. */
  write?: IntegrationName[] | ((offer: Offer) => boolean | Promise<boolean>);
  /** Have the hook block an agent from stopping while tests fail. */
  gate?: boolean;
}

export type InitAnswer = Answer<
  'init',
  { integrations: (Offer & { state: 'written' | 'present' | 'offered' })[] }
>;

/** Merges the chosen integrations into the project's files. If one of those files is broken, none is written. */
export async function init({ write = [], gate = false, ...options }: InitOptions = {}): Promise<InitAnswer> {
  const { root } = contextOf(options);
  const has = (file: string): boolean => existsSync(join(root, file));
  const packageManager = has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm';
  const names =
    Array.isArray(write) && write.length > 0
      ? INTEGRATIONS.filter((name) => write.includes(name))
      : INTEGRATIONS;
  const drafts = names.map((name) =>
    draftOf(root, name, { installed: has('node_modules/redproof'), packageManager, gate }),
  );

  const integrations: InitAnswer['integrations'] = [];
  for (const { offer, bytes } of drafts) {
    const isWanted =
      offer.lines.length > 0 && (Array.isArray(write) ? write.includes(offer.name) : await write(offer));
    if (isWanted) save(root, offer.file, bytes);
    integrations.push({
      ...offer,
      state: isWanted ? 'written' : offer.lines.length > 0 ? 'offered' : 'present',
    });
  }
  return answer('init', { integrations });
}

function draftOf(
  root: string,
  name: IntegrationName,
  circumstances: Circumstances,
): { offer: Offer; bytes: Buffer } {
  const integration = BY_NAME[name];
  const { file } = integration;
  try {
    const before = existsSync(join(root, file)) ? readFileSync(join(root, file)) : Buffer.alloc(0);
    const text = savedText(file, before);
    const merged = integration.merged(text, file, circumstances);
    return {
      offer: { name, file, lines: lineChanges(text, merged).flatMap(({ added }) => added) },
      bytes: savedAs(before, merged),
    };
  } catch (error) {
    if (error instanceof Mistake) throw new Refusal('cannot-save', error.message, error.next);
    throw new Refusal(
      'cannot-save',
      `${file} cannot be read (${errorCode(error)}).`,
      'Check that it is a file that you may read.',
    );
  }
}

function save(root: string, file: string, bytes: Buffer): void {
  let real: string | undefined;
  for (let at = file; real === undefined; at = posix.dirname(at)) real = realFile(root, at);
  if (!staysInside(real))
    throw new Refusal('cannot-save', `${file} leads outside the root.`, 'Add the lines there yourself.');
  try {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), bytes);
  } catch (error) {
    throw new Refusal(
      'cannot-save',
      `${file} cannot be written (${errorCode(error)}).`,
      'Check that you may write it.',
    );
  }
}
