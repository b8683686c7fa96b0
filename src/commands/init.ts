// The `init` command: offers each integration, and writes the chosen ones into the project's files.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { errorCode, Mistake } from '../project/json/mistake.ts';
import { rootRelative, staysInside } from '../project/paths.ts';
import { realFile } from '../project/real-file.ts';
import { SETTINGS_FILE } from '../project/root.ts';
import { savedAs, savedText } from '../project/json/saved-text.ts';
import { lineChanges } from '../source/line-changes.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { BY_NAME, INTEGRATIONS, type Circumstances, type IntegrationName } from './shared/integrations.ts';
import type { FailOnFinding } from './shared/fail-on.ts';
import { scriptsToOffer, withScript } from './shared/script-offers.ts';
import { checkoutLayoutOf } from './shared/workflow.ts';

export interface Offer {
  /** `scripts` adds one test script that is not followed to the settings, and comes once for each. */
  name: IntegrationName | 'scripts';
  file: string;
  /**
   * The lines that the integration adds or rewrites. Empty if the file has the integration already.
   */
  lines: string[];
}

export interface InitOptions extends CommonOptions {
  /** The integrations to write, or a function that decides on seeing each. By default none is written. */
  write?: Offer['name'][] | ((offer: Offer) => boolean | Promise<boolean>);
  /** Have the hook block an agent from stopping while tests fail. */
  gate?: boolean;
  /** The findings on which the gate blocks and the workflow fails, beside failing tests. */
  failOn?: readonly FailOnFinding[];
}

interface FileEdit extends Omit<Offer, 'lines'> {
  merged(text: string): string;
}

export type InitAnswer = Answer<
  'init',
  {
    integrations: (Offer & { state: 'written' | 'present' | 'offered' })[];
    /** Whether Redproof is among the project's packages, as the workflow needs it to be. */
    installed: boolean;
  }
>;

/** Merges the chosen integrations into the project's files. If one of those files is broken, none is written. */
export async function init({
  write = [],
  gate = false,
  failOn = [],
  ...options
}: InitOptions = {}): Promise<InitAnswer> {
  const context = contextOf(options);
  const { root } = context;
  const has = (file: string): boolean => existsSync(join(root, file));
  const checkout = checkoutLayoutOf(root);
  const installed = has('node_modules/redproof');
  const circumstances: Circumstances = { installed, hasClaudeFile: has('CLAUDE.md'), gate, failOn, checkout };
  const edits: FileEdit[] = [
    ...INTEGRATIONS.flatMap((name) =>
      BY_NAME[name].filesIn(circumstances).map((file) => ({
        name,
        file,
        merged: (text: string) => BY_NAME[name].merged(text, file, circumstances),
      })),
    ),
    ...(await scriptsToOffer(context)).map((script) => ({
      name: 'scripts' as const,
      file: SETTINGS_FILE,
      merged: (text: string) => withScript(text, SETTINGS_FILE, script),
    })),
  ].filter(({ name }) => !Array.isArray(write) || write.length === 0 || write.includes(name));
  for (const edit of edits) draftOf(root, edit);

  const integrations: InitAnswer['integrations'] = [];
  for (const edit of edits) {
    // Drafted again, as an earlier edit may have changed the same file.
    const { offer, bytes } = draftOf(root, edit);
    const isWanted =
      offer.lines.length > 0 && (Array.isArray(write) ? write.includes(offer.name) : await write(offer));
    if (isWanted) save(root, offer.file, bytes, offer.name === 'workflow' ? checkout.top : '.');
    integrations.push({
      ...offer,
      state: isWanted ? 'written' : offer.lines.length > 0 ? 'offered' : 'present',
    });
  }
  return answer('init', { integrations, installed: existsSync(join(root, checkout.top, checkout.action)) });
}

function draftOf(root: string, edit: FileEdit): { offer: Offer; bytes: Buffer } {
  const { name, file } = edit;
  try {
    const before = existsSync(join(root, file)) ? readFileSync(join(root, file)) : Buffer.alloc(0);
    const text = savedText(file, before);
    const merged = edit.merged(text);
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

/** `within` is the root-relative folder that the file may not lead out of. */
function save(root: string, file: string, bytes: Buffer, within: string): void {
  let real: string | undefined;
  for (let at = file; real === undefined; at = posix.dirname(at)) real = realFile(root, at);
  if (!staysInside(rootRelative(join(root, within), join(root, real))))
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
