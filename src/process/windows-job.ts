// Job objects, by which Windows ends a tree of processes without any process id. Node has no API for them.
import { createRequire } from 'node:module';
import type * as Koffi from 'koffi';
import type { EndTree } from './system.ts';

/** The rights `PROCESS_SET_QUOTA` and `PROCESS_TERMINATE`. */
const MAY_PUT_INTO_JOB = 0x0101;
const EXTENDED_LIMITS = 9;
/** The size of `JOBOBJECT_EXTENDED_LIMIT_INFORMATION`, and the place of its flags. */
const [LIMITS_BYTES, FLAGS_AT] = [process.arch === 'ia32' ? 112 : 144, 16];
const KILL_ON_JOB_CLOSE = 0x2000;

type Handle = object | bigint | null;

interface Kernel {
  createJob(security: null, name: null): Handle;
  setLimits(job: Handle, kind: number, limits: Buffer, bytes: number): number;
  openProcess(rights: number, inherit: number, pid: number): Handle;
  assign(job: Handle, process: Handle): number;
  endProcess(process: Handle, exitCode: number): number;
  endJob(job: Handle, exitCode: number): number;
  close(handle: Handle): number;
}

let kernel: Kernel | undefined;

/** Call this right after `spawn`. Node then holds the child open, so its id cannot mean another process. */
export function putIntoJob(pid: number): EndTree {
  const calls = (kernel ??= loadKernel());
  const job = calls.createJob(null, null);
  const limits = Buffer.alloc(LIMITS_BYTES);
  limits.writeUInt32LE(KILL_ON_JOB_CLOSE, FLAGS_AT);
  calls.setLimits(job, EXTENDED_LIMITS, limits, LIMITS_BYTES);
  const child = calls.openProcess(MAY_PUT_INTO_JOB, 0, pid);
  calls.assign(job, child);
  return () => {
    // The child is ended by itself too, since Windows may have refused to put it into the job.
    calls.endProcess(child, 1);
    calls.endJob(job, 1);
    for (const handle of [child, job]) calls.close(handle);
  };
}

function loadKernel(): Kernel {
  const library = (createRequire(import.meta.url)('koffi') as typeof Koffi).load('kernel32.dll');
  return {
    createJob: library.func('void * __stdcall CreateJobObjectW(void *, void *)'),
    setLimits: library.func('int __stdcall SetInformationJobObject(void *, int, void *, uint32_t)'),
    openProcess: library.func('void * __stdcall OpenProcess(uint32_t, int, uint32_t)'),
    assign: library.func('int __stdcall AssignProcessToJobObject(void *, void *)'),
    endProcess: library.func('int __stdcall TerminateProcess(void *, uint32_t)'),
    endJob: library.func('int __stdcall TerminateJobObject(void *, uint32_t)'),
    close: library.func('int __stdcall CloseHandle(void *)'),
  };
}
