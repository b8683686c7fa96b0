// Started by the reaper once a command has died with runs that were not undone. Its argument is their folder.
import { recoverAtOnce } from './recovery.ts';

recoverAtOnce(process.argv[2] ?? '');
