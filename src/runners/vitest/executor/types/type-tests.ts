// Runs the type tests of one Vitest project. The checker's command judges the files on disk, and its API a variant.
import { readFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import type { TestProject, TestSpecification } from 'vitest/node';
import type { Ending, ErrorFacts, RunFacts } from '../../../../model/facts.ts';
import { plainTextOf } from '../../../../model/variant.ts';
import { digestOf, fileDigest } from '../../../../project/digests.ts';
import { rootRelative } from '../../../../project/paths.ts';
import { kindOf } from '../../../../project/real-file.ts';
import { madeUp, shorten } from '../../../../runtime/errors.ts';
import { parse } from '../../../../source/parse.ts';
import type { Texts } from '../../../../source/types/protocol.ts';
import { hasCompilerApi, TypeChecker } from '../../../../source/types/type-checker.ts';
import type { RunRequest } from '../../../contract.ts';
import { Collector } from '../../../shared/collector.ts';
import type { ExecutorRecorder } from '../../../shared/executor/recorder.ts';
import { findPackage, versionOf } from '../../../shared/packages.ts';
import { describeReported } from '../../worker/errors.ts';
import { checkProgram, configOf, type Checked } from './command.ts';
import { assignErrors, type TypecheckerClass } from './results.ts';

/** Checking a whole program is no step of one test, so a short limit for a step does not apply to it. */
const LEAST_LIMIT_MS = 180_000;
const JAVASCRIPT = /\.[cm]?jsx?$/;

export interface TypeTestParts {
  root: string;
  recorder: ExecutorRecorder;
  /** The project's files of type tests. */
  files: readonly TestSpecification[];
  /** Does work with Vitest's pools while no other does. */
  inTurn: <T>(work: () => Promise<T>) => Promise<T>;
}

export class TypeTests {
  readonly #project: TestProject;
  readonly #parts: TypeTestParts;
  #vitestsChecker: Promise<TypecheckerClass> | undefined;
  /** One check serves all the files, until something is edited. */
  #checked: Promise<Checked> | undefined;
  #api: TypeChecker | undefined;
  /** By test file: whether the API finds the errors that the command found. */
  readonly #agreement = new Map<string, Promise<boolean>>();

  constructor(project: TestProject, parts: TypeTestParts) {
    this.#project = project;
    this.#parts = parts;
  }

  async run(request: RunRequest, { moduleId }: TestSpecification): Promise<RunFacts> {
    const { root, recorder } = this.#parts;
    const collector = new Collector(root);
    const limitMs = Math.max(request.limit.stepMs, LEAST_LIMIT_MS);
    const checking = (this.#checked ??= recorder.unrecorded(() => checkProgram(this.#project, limitMs)));
    const checked = await checking;
    let ending: Ending = checked.ending;
    if (ending.kind === 'finished') {
      await this.#report(request, moduleId, checked, collector).catch((error: unknown) => {
        ending = { kind: 'crashed', step: 'load', detail: describeReported(error, 'load').message };
      });
    } else if (this.#checked === checking) {
      this.#checked = undefined;
    }
    collector.take({ type: 'inputs', inputs: [...checked.observations, ...recorder.sharedSoFar()] });
    // A checker keeps nothing of a text that it was given.
    collector.take({ type: 'done', clean: true, reuse: 'any-file' });
    const facts = collector.facts(request.file, ending, { setupFiles: [], runInProcess: 1 });
    return {
      ...facts,
      checksTypes: checked.files.includes(normalize(moduleId)) && this.#typescriptFor(moduleId) !== undefined,
    };
  }

  refresh(): void {
    this.close();
    this.#checked = undefined;
    this.#agreement.clear();
    for (const { moduleId } of this.#parts.files) this.#project.vitest.invalidateFile(moduleId);
  }

  close(): void {
    this.#api?.close();
    this.#api = undefined;
  }

  async #report(
    request: RunRequest,
    moduleId: string,
    checked: Checked,
    collector: Collector,
  ): Promise<void> {
    const { root } = this.#parts;
    const path = normalize(moduleId);
    const texts: Texts = request.variant
      .map((replaced) => [join(root, replaced.file), plainTextOf(replaced)] as const)
      .filter(([file]) => checked.files.includes(file));
    const changed = texts.filter(([file, text]) => digestOf(text) !== fileDigest(file));
    // A variant that the API cannot check is not applied, and so gets no verdict.
    const varied =
      changed.length === 0
        ? checked.output
        : await this.#varied(path, changed, checked).catch(() => undefined);
    for (const [file] of varied === undefined ? [] : texts) collector.take({ type: 'applied', path: file });
    const output = varied ?? checked.output;

    const Checker = await (this.#vitestsChecker ??= this.#findVitestsChecker());
    const reached = request.variant.flatMap(({ probe }) => probe ?? []);
    const assigned = await assignErrors(new Checker(this.#project), {
      moduleId,
      output,
      choice: request,
      reached,
    });
    for (const event of assigned.events) collector.take(event);
    if (changed.length > 0) return;

    const hasErrorHere = output.split('\n').some((line) => line.startsWith(this.#startOfErrorIn(path)));
    const isUnexplained = checked.hasFailed && !hasErrorHere && assigned.elsewhere.length === 0;
    // Vitest passes the tests then, which must not count as evidence in an experiment.
    const hasStopped = !request.plain && assigned.elsewhere.some(stopsTheChecker);
    if (isUnexplained || hasStopped) {
      const message = shorten(`The type checker did not check it: ${output.trim()}`);
      collector.take({ type: 'error', error: madeUp('unknown', 'load', message) });
    }
    if (request.plain)
      for (const error of this.#inSource(assigned.elsewhere)) collector.take({ type: 'error', error });
  }

  /** An error outside the files of type tests fails a plain run, though no test. */
  #inSource(errors: ErrorFacts[]): ErrorFacts[] {
    const { root, files } = this.#parts;
    if (this.#project.config.typecheck.ignoreSourceErrors) return [];
    const tests = new Set(files.map(({ moduleId }) => normalize(moduleId)));
    return errors.flatMap((error) => {
      const { file = '', line = 1 } = error.frames[0] ?? {};
      const message = `${rootRelative(root, file)}:${line} has a type error: ${error.message}`;
      return tests.has(file) ? [] : [{ ...error, message }];
    });
  }

  /** Vitest makes a checker for a project when it first collects its type tests. */
  async #findVitestsChecker(): Promise<TypecheckerClass> {
    const { recorder, files, inTurn } = this.#parts;
    const project = this.#project;
    const { unhandledErrors } = await inTurn(() =>
      recorder.sharing(() => project.vitest.collectTests(files.slice(0, 1))),
    );
    const checker: unknown = Reflect.get(project, 'typechecker');
    const [cause] = unhandledErrors;
    if (!checker) throw cause instanceof Error ? cause : new Error('Vitest did not collect its type tests.');
    return checker.constructor as TypecheckerClass;
  }

  /** The folder of a TypeScript whose API checks these files as the project's command does. */
  #typescriptFor(...paths: string[]): string | undefined {
    const { root, typecheck } = this.#project.config;
    // The API does not get the options with which Vitest has JavaScript checked.
    if (typecheck.checker !== 'tsc' || (typecheck.allowJs && paths.some((path) => JAVASCRIPT.test(path))))
      return undefined;
    const folder = findPackage('typescript', root);
    return folder && hasCompilerApi(versionOf(folder)) ? folder : undefined;
  }

  /**
   * What the command would print of one file under other texts. As a canary, the API must first agree with the
   * command on the files on disk.
   */
  async #varied(path: string, texts: Texts, { output, files }: Checked): Promise<string | undefined> {
    const typescript = this.#typescriptFor(path, ...texts.map(([file]) => file));
    if (!typescript) return undefined;
    // Vitest passes the tests of a file that the `tsconfig` leaves out, whatever the other files say.
    if (!files.includes(path)) return '';
    const api = (this.#api ??= new TypeChecker(typescript, this.#project.config.root));
    const placesIn = (text: string): string =>
      text
        .split('\n')
        .filter((line) => line.startsWith(this.#startOfErrorIn(path)))
        .map((line) => /^.*?: error TS\d+/.exec(line)?.[0] ?? line)
        .toSorted()
        .join();
    const agrees = async (): Promise<boolean> => {
      const program = new Set((await api.programOf(configOf(this.#project) ?? '')).files);
      return (
        files.every((file) => program.has(file)) &&
        placesIn(await this.#outputWith(api, path, [])) === placesIn(output)
      );
    };
    const agreement = this.#agreement.get(path) ?? agrees();
    this.#agreement.set(path, agreement);
    return (await agreement) ? this.#outputWith(api, path, texts) : undefined;
  }

  /** What the command would print of one file. */
  async #outputWith(api: TypeChecker, path: string, texts: Texts): Promise<string> {
    const errors = await api.errorsIn(configOf(this.#project) ?? '', [path], texts);
    const start = this.#startOfErrorIn(path);
    return errors
      .map(({ line, column, code, message }) => `${start}${line},${column}): error TS${code}: ${message}`)
      .join('\n');
  }

  #startOfErrorIn(path: string): string {
    return `${rootRelative(normalize(this.#project.config.root), path)}(`;
  }
}

/** After an error in its config or in the syntax of any file, the compiler looks at no types. */
function stopsTheChecker({ frames }: ErrorFacts): boolean {
  const file = frames[0]?.file ?? '';
  if (file.endsWith('.json')) return true;
  return kindOf(file) === 'file' && parse(file, readFileSync(file, 'utf8')).kind === 'syntax-error';
}
