// Adds function probes to a project module, so that a run can record which functions it executed.
import type { ModuleStamp } from '../model/inputs.ts';
import { isTestSide } from '../model/test-side.ts';
import { digestOf } from '../project/digests.ts';
import { probeFunctions } from '../source/function-probes.ts';
import { parser } from '../source/parse.ts';

export interface Instrumented {
  text: string;
  stamp: ModuleStamp;
}

/** Code that talks to a runner, which hoists its mocks out of functions and reads its functions' text. */
const RUNNER_CODE =
  /\b(?:vi|vitest|jest)\s*\.\s*(?:mock|hoisted)|import\.meta\.vitest|['"](?:vitest|@jest\/globals)['"]/;

// Load the parser now, so that loading it is never taken for an input of a test.
parser();

/**
 * A project module, by its root-relative path, as a recording run should load it. The caller
 * must know that the transforms which follow treat each function body as local.
 */
export function instrument(file: string, bytes: Buffer): Instrumented {
  const [text, digest] = [bytes.toString(), digestOf(bytes)];
  const probed = mayHaveProbes(file, text) ? probeFunctions(file, text, digest) : undefined;
  return { text: probed ?? text, stamp: { digest, probed: probed !== undefined } };
}

export function mayHaveProbes(file: string, text: string): boolean {
  return !isTestSide(file) && !RUNNER_CODE.test(text);
}
