// Finishes the description of an error from a page, whose stack names URLs and transformed code.
import { SourceMap, type SourceMapPayload } from 'node:module';
import { basename, dirname, join, normalize, resolve } from 'node:path';
import type { ErrorFacts } from '../../../../model/facts.ts';
import { comparedValues, describeThrown } from '../../../../runtime/errors.ts';
import { isRecord } from '../../../../runtime/intercept.ts';
import type { PageError } from '../../worker/page-protocol.ts';
import { RUNNER_FILES } from '../../worker/protocol.ts';

const FRAME = /(https?:\/\/.*?):(\d+):(\d+)(?=\)?$)/gm;
/** The errors of a locator that finds no element, and of a matcher that is given none. */
const FOUND_NOTHING = ['VitestBrowserElementError', 'GenericTypeError'];

/** Both count from 1. */
interface Position {
  line: number;
  column: number;
}

export interface Place extends Position {
  file: string;
}

const sourceMaps = new WeakMap<object, SourceMap>();

/** The place in the text from which a map's code was made. Nothing if the map does not tell. */
export function originIn(map: unknown, { line, column }: Position): Place | undefined {
  if (!isRecord(map) || !map['mappings']) return undefined;
  const parsed = sourceMaps.get(map) ?? new SourceMap(map as unknown as SourceMapPayload);
  sourceMaps.set(map, parsed);
  const origin = parsed.findOrigin(line, column);
  return 'fileName' in origin
    ? { file: origin.fileName, line: origin.lineNumber, column: origin.columnNumber }
    : undefined;
}

export function placeInModule({ file, map }: { file: string; map?: unknown }, position: Position): Place {
  const origin = originIn(map, position);
  if (!origin) return { ...position, file: normalize(file) };
  return {
    ...origin,
    file: basename(origin.file) === basename(file) ? normalize(file) : resolve(dirname(file), origin.file),
  };
}

/** Vitest's own code is never shown, so it needs no source map. */
export function placeInRunner(install: string, position: Position): Place {
  return { ...position, file: join(dirname(install), 'vitest', 'dist', 'index.js') };
}

export function completed(
  { thrown, ...error }: PageError,
  placeOf: (url: string, position: Position) => Place | undefined,
): ErrorFacts {
  // Vitest says only that it failed to import the file.
  const cause = error.phase === 'load' ? thrown?.cause : undefined;
  const { message, stack = '' } = cause ?? { ...error, ...thrown };
  const mapped = stack.replace(FRAME, (frame: string, url: string, line: string, column: string) => {
    const place = placeOf(url, { line: Number(line), column: Number(column) });
    return place ? `${place.file}:${place.line}:${place.column}` : frame;
  });
  const [name, ...classes] = error.names;
  const prototype = classes.reduceRight<object | null>(
    (above, className) => Object.assign(Object.create(above) as object, { constructor: { name: className } }),
    null,
  );
  const members = {
    name,
    message,
    code: error.code,
    stack: mapped,
    ...(thrown?.showDiff && { showDiff: true }),
  };
  const described = describeThrown(Object.assign(Object.create(prototype) as object, members), RUNNER_FILES);
  const isQuery =
    described.frames[0]?.owner === 'runner' && error.names.some((one) => FOUND_NOTHING.includes(one));
  const { expected, actual } = error;
  return {
    ...described,
    ...(expected !== undefined && actual !== undefined && comparedValues(expected, actual)),
    phase: error.phase,
    kind: error.kind !== 'thrown' ? error.kind : isQuery ? 'query' : described.kind,
  };
}
