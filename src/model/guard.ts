// What the engine tells the guard about a run, and what the guard reports back.
import type { TestName } from './identity.ts';

/** One start of a program other than Node. */
export interface ProgramStart {
  /** The program, its arguments, folder and added variables, with the run's own paths and ports left out. */
  key: string;
  /** All that was written to the program's standard input. */
  input: string;
}

/** What the unmutated runs of a test file did outside their processes, which changed code may do too. */
export interface Permits {
  /** Paths that existed and were changed. Those inside the root are relative to it, with `/`. */
  paths: string[];
  /** Files that were only appended to and never read, and that git does not track. Spelt like `paths`. */
  logs: string[];
  programs: ProgramStart[];
}

export const NO_PERMITS: Permits = { paths: [], logs: [], programs: [] };

/** The rules of one guarded run. */
export interface GuardRules {
  /** The real path of the tree that the run belongs to. */
  root: string;
  /** The folder in which the guard notes each change before it happens. The guard makes it at the first one. */
  journal: string;
  /** When the run began, in epoch milliseconds. */
  began: number;
  /** No other guarded run is under way. If one is, a run stops before it touches anything that runs could share. */
  alone: boolean;
  /** Absent for the unmutated run from which the permits are learnt. That run may do anything. */
  permits?: Permits;
  allowPrograms: string[];
}

/** Something that the guard did not let changed code do. */
export interface Refused {
  action: 'delete' | 'overwrite' | 'move' | 'alter' | 'start' | 'signal' | 'call';
  /** A path, a command line, a process id or the name of a function. */
  subject: string;
  /** The test that was running, if that is known. */
  test?: TestName;
}

/** What a guarded run did outside its process. The changes to files have been undone. */
export interface SideEffects {
  permits: Permits;
  /** The run used a fixed path, a fixed port, a connection, another program or a native addon. */
  shares: boolean;
  /**
   * The run used a connection, another program or a native addon, any of which may keep what the guard
   * cannot undo.
   */
  usesOutsideState: boolean;
  refused?: Refused;
}

const ACTIONS: Record<Refused['action'], string> = {
  delete: 'delete',
  overwrite: 'write to',
  move: 'move',
  alter: 'change the mode, owner or times of',
  start: 'start',
  signal: 'send a signal to the process',
  call: 'call a function of Node that the guard does not know,',
};

/** A whole sentence on what changed code tried, for a report. */
export function refusedInWords({ action, subject }: Refused): string {
  const remedy =
    action === 'start' ? ' If that program is harmless, name it in the setting "allowPrograms".' : '';
  return `It tried to ${ACTIONS[action]} ${subject}, which the unmutated run does not do.${remedy}`;
}
