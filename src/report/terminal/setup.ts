// The terminal reports of `doctor` and `init`.
import type { DoctorAnswer, ExaminedWorkspace } from '../../commands/doctor.ts';
import type { InitAnswer, Offer } from '../../commands/init.ts';
import { noteLines } from './notes.ts';
import type { Style } from './style.ts';
import { counted, indented, safeLine, paragraphs } from '../words.ts';

export function doctorText(
  { workspaces, problems, root, node, definitions, daemon }: DoctorAnswer,
  style: Style,
): string {
  const usable = workspaces.filter(({ commands }) => commands.length > 0).length;
  const lead =
    usable === 0
      ? 'Nothing can be measured here yet'
      : `Redproof can measure ${usable === workspaces.length ? '' : `${usable} of `}${counted(workspaces.length, 'workspace')}`;
  return paragraphs([
    [
      style.strong(
        `${lead}; ${problems.length === 0 ? 'there is nothing to mend' : `${counted(problems.length, 'thing needs', 'things need')} a look`}.`,
      ),
      style.dim(
        `${safeLine(root)}, Node ${node}, ${counted(definitions, 'named defect')}, ${daemon === null ? 'no daemon' : `a daemon as process ${daemon}`}`,
      ),
    ],
    ...workspaces.map((workspace) => workspaceLines(workspace, style)),
    noteLines('To mend:', problems, style),
    problems.length === 0 ? ['Next: Run `redproof check`.'] : [],
  ]);
}

function workspaceLines(
  { name, runner, install, configs, launches, canaries, testFiles, selection, commands }: ExaminedWorkspace,
  style: Style,
): string[] {
  const fact = (label: string, text: string | false | null): string[] =>
    text ? [style.dim(label.padEnd(12)) + safeLine(text)] : [];
  return [
    `${commands.length > 0 ? style.good('✓') : style.bad('✗')} ${style.strong(safeLine(name))} ${safeLine(install ?? runner)}`,
    ...indented([
      ...fact('config', configs.join(', ')),
      ...fact(
        'test files',
        commands.length > 0 &&
          `${testFiles}${launches > 1 ? `, over ${launches} launches of the test script` : ''}`,
      ),
      ...fact('canaries', canaries !== 'not-run' && canaries),
      ...fact(
        'selection',
        selection &&
          (selection === 'function'
            ? 'by function'
            : 'by module: any edit to a file reruns every test that loads it, because a plugin or transform may let one function’s code affect the rest of the file'),
      ),
      ...fact('commands', commands.join(', ') || 'none'),
    ]),
  ];
}

export function offerLines({ file, lines }: Offer, style: Style): string[] {
  return [style.strong(file), ...indented(lines.map((line) => style.good(`+ ${safeLine(line)}`)))];
}

export function initText({ integrations, installed }: InitAnswer, style: Style, shown: boolean): string {
  const named = (wanted: string): string[] => [
    ...new Set(integrations.filter(({ state }) => state === wanted).map(({ file }) => file)),
  ];
  const [written, offered, present] = [named('written'), named('offered'), named('present')];
  return paragraphs([
    [
      style.strong(written.length > 0 ? `Wrote ${written.join(', ')}.` : 'Nothing was written.'),
      ...(present.length > 0 ? [`Set up already: ${present.join(', ')}.`] : []),
    ],
    ...integrations
      .filter(({ lines }) => lines.length > 0 && !shown)
      .map((offer) => offerLines(offer, style)),
    offered.length > 0
      ? ['Next: Choose with --hook, --mcp, --workflow and --agents, or take all with --yes.']
      : [],
    integrations.some(({ name, state }) => name === 'scripts' && state === 'offered')
      ? ['Next: Add the test scripts with --scripts, which --yes does not include.']
      : [],
    !installed && integrations.some(({ name, state }) => name === 'workflow' && state === 'written')
      ? [
          'Next: Add Redproof to the project’s development packages. The workflow takes its Action from there.',
        ]
      : [],
    integrations.some(({ name, state }) => name === 'hook' && state === 'written')
      ? ['Next: Run `redproof start`. The hook reports only what the daemon finds.']
      : [],
  ]);
}
