// The commands behind the lenses and code actions. The daemon does their work.
import type { Command, Connection } from 'vscode-languageserver';
import { Refusal } from '../model/refusal.ts';
import type { DaemonLink } from './daemon-link.ts';
import type { ProjectView } from './project-view.ts';
import type { Commands } from './protocol.ts';

export interface CommandParts {
  window: Connection['window'];
  link: DaemonLink;
  project: ProjectView;
}

/** Each gives a message for the user, or nothing. */
type Handlers = {
  [Name in keyof Commands]: (argument: Commands[Name], parts: CommandParts) => Promise<string | void>;
};

const NO_REASON = 'Marked as equivalent in the editor.';

const HANDLERS: Handlers = {
  'redproof.start': (_argument, { link }) => link.start(),
  async 'redproof.run'({ testFiles }, { link }) {
    await link.askApart('editor-run', { paths: testFiles });
  },
  async 'redproof.accept'({ id, test }, { link }) {
    const [one] = (await link.askApart('accept', { ids: [id], test })).accepted;
    return `${one?.added ? 'Wrote' : 'There is already'} the named defect ${one?.defect} in ${one?.file}.`;
  },
  async 'redproof.markEquivalent'({ id, reason }, { link }) {
    const [one] = (
      await link.askApart('accept', { ids: [id], equivalent: true, reason: reason ?? NO_REASON })
    ).accepted;
    return `Listed the mutant ${id} in ${one?.file}.${reason === undefined ? ' Say there why no test could tell.' : ''}`;
  },
  async 'redproof.repair'({ id }, { link }) {
    const repair = (await link.askApart('repair', { ids: [id] })).find((one) => one.id === id);
    if (!repair) return `There is nothing to repair in ${id}.`;
    return `${id} was ${repair.repaired ? '' : 'not '}repaired. ${repair.reason}`;
  },
  async 'redproof.goToTest'({ uri, line }, { link, project, window }) {
    const view = project.at(uri);
    const nearest = view && (await link.lineFacts(view, line))?.nearest;
    if (!nearest) return 'No test is known for this line.';
    const selection = project.locationOf({ file: nearest.file, line: nearest.line ?? 1 })?.range;
    await window.showDocument({ uri: project.uriOf(nearest.file), selection, takeFocus: true });
    return undefined;
  },
};

export const COMMAND_NAMES = Object.keys(HANDLERS);

export function commandOf<Name extends keyof Commands>(
  title: string,
  command: Name,
  argument: Commands[Name],
): Command {
  return { title, command, arguments: [argument] };
}

export async function execute(name: string, argument: unknown, parts: CommandParts): Promise<string | void> {
  if (!Object.hasOwn(HANDLERS, name))
    throw new Refusal(
      'usage',
      `There is no command ${name}.`,
      `The commands are ${COMMAND_NAMES.join(', ')}.`,
    );
  return HANDLERS[name as keyof Commands]((argument ?? {}) as never, parts);
}
