import { spawnSync } from 'node:child_process';
import { rmdirSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { startOwnProcess } from './own-start.ts';

// The reaper keeps the last list that it was sent and acts on it when its input closes, which the
// kernel does however this process dies. The pause lets dying processes stop writing to the folder.
const REAPER = `
while IFS= read -r line; do
  case $line in g*) groups=\${line#g};; d*) folder=\${line#d};; j*) journals=\${line#j};; r*) recover=\${line#r};; esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
if [ -d "$journals" ]; then NODE_OPTIONS= "$0" "$recover" "$journals"; fi
if [ -d "$folder" ]; then sleep 0.2; rm -rf -- "$folder"; fi`;

export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

const trees = new Set<number>();
let folder: string | undefined;
let journals: string | undefined;
let reaper: Socket | undefined;
let watching = false;

/** Ends a process that leads a group, with all that it started. */
export function killTree(pid: number): void {
  if (!trees.delete(pid)) return;
  try {
    if (HAS_PROCESS_GROUPS) process.kill(-pid, 'SIGKILL');
    else spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore' });
  } catch {
    // The group has ended by itself.
  }
  tell(`g${[...trees].join(' ')}`);
}

/** Makes sure that the group which `pid` leads ends with this process, even if this one is killed outright. */
export function ownTree(pid: number): void {
  trees.add(pid);
  tell(`g${[...trees].join(' ')}`);
}

/** Likewise for this process's one scratch folder. */
export function ownFolder(path: string): void {
  folder = path;
  if (!path.includes('\n')) tell(`d${path}`);
}

/** Has Node run a script on the folder of this process's journals, unless this process leaves that folder empty. */
export function undoAfterDeath(path: string, script: string): void {
  journals = path;
  if (!`${path}${script}`.includes('\n')) tell(`r${script}\nj${path}`);
}

function tell(line: string): void {
  if (!watching) watch();
  reaper?.write(`${line}\n`);
}

function watch(): void {
  watching = true;
  process.once('exit', () => {
    for (const pid of trees) killTree(pid);
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    try {
      if (journals) rmdirSync(journals);
    } catch {
      // A run has not been undone yet, which is left to the reaper.
    }
  });
  if (!HAS_PROCESS_GROUPS) return;
  const child = startOwnProcess('/bin/sh', ['-c', REAPER, process.execPath], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a shell the exit handler above is all there is.
  child.on('error', () => (reaper = undefined));
  child.stdin?.on('error', () => (reaper = undefined));
  child.unref();
  reaper = (child.stdin as Socket).unref();
}
