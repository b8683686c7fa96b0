// Owns processes on Linux and macOS: each child leads a process group, and a shell ends the groups after a hard kill.
import { startReaper, type TellReaper } from './reaper.ts';
import type { EndTree, System } from './system.ts';

// The reaper keeps the last value that it was sent of each kind. The pause lets dying processes stop writing to the folder.
const REAPER = `
while IFS= read -r line; do
  case $line in g*) groups=\${line#g};; d*) folder=\${line#d};; j*) journals=\${line#j};; r*) recover=\${line#r};; esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
if [ -d "$journals" ]; then NODE_OPTIONS= "$0" "$recover" "$journals"; fi
if [ -d "$folder" ]; then sleep 0.2; rm -rf -- "$folder"; fi`;

const KILLING_SIGNALS = new Set(['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP']);

const groups = new Set<number>();
let tellReaper: TellReaper | undefined;

export const posix: System = {
  detachesChildren: true,
  ownChild: ownGroup,
  ownDetached: ownGroup,
  leave({ scratch = '', journals }) {
    const lines = [`d${scratch}`, `r${journals?.script ?? ''}`, `j${journals?.folder ?? ''}`];
    tell(lines.filter((line) => !line.includes('\n')).join('\n'));
  },
  looksKilled: ({ signalCode }) => KILLING_SIGNALS.has(signalCode ?? ''),
  beginAsOwned: () => undefined,
};

function ownGroup(pid: number): EndTree {
  // As a group, 1 would stand for every process of the user, and 0 for this one's own.
  if (!Number.isInteger(pid) || pid <= 1) return () => undefined;
  groups.add(pid);
  tellGroups();
  return () => {
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // The group has ended by itself.
    }
    groups.delete(pid);
    tellGroups();
  };
}

function tellGroups(): void {
  tell(`g${[...groups].join(' ')}`);
}

function tell(line: string): void {
  (tellReaper ??= startReaper('/bin/sh', ['-c', REAPER, process.execPath]))(line);
}
