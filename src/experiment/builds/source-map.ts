// Reads the source map of a built script, and finds the nodes of the build that came from a place in a source.
import { SourceMap, type SourceMapPayload } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Node } from 'oxc-parser';
import { textOf } from '../../project/files.ts';
import { rootRelative } from '../../project/paths.ts';
import type { MappedBuild } from '../../source/built/mapped-build.ts';
import { scriptOf, walk } from '../../source/nodes.ts';

const MAP_COMMENT = /^\/\/[#@] sourceMappingURL=(\S+)\s*$/m;
const LINE_END = /\r\n?|[\n\u2028\u2029]/g;
const MINIFIED = /^(?!\/\/).{500}/m;

export interface BuildMap {
  payload: SourceMapPayload;
  /** The root-relative path of each of the payload's sources. */
  files: string[];
}

/** The map that a script names or has beside it. Undefined if there is none that can be read. */
export function mapOf(root: string, output: string): BuildMap | undefined {
  const path = join(root, output);
  const url = MAP_COMMENT.exec(textOf(path))?.[1];
  try {
    const inline = /^data:.*?;base64,(.*)$/.exec(url ?? '')?.[1];
    const mapPath = url === undefined || inline ? `${path}.map` : resolve(dirname(path), decodeURI(url));
    const text = inline ? Buffer.from(inline, 'base64').toString() : textOf(mapPath);
    if (text === '') return undefined;
    const payload = JSON.parse(text) as SourceMapPayload;
    const pathOf = (source: string): string =>
      source.startsWith('file:')
        ? fileURLToPath(source)
        : resolve(dirname(mapPath), payload.sourceRoot || '.', source);
    return { payload, files: payload.sources.map((source) => rootRelative(root, pathOf(source))) };
  } catch {
    return undefined;
  }
}

/** The text that a source had when it was built, if the map holds it. */
export function textBuiltFrom({ payload, files }: BuildMap, source: string): string | undefined {
  return payload.sourcesContent?.[files.indexOf(source)] ?? undefined;
}

/** Undefined if the build does not parse. */
export function mappedBuild(
  output: { file: string; text: string },
  source: { file: string; text: string },
  { payload, files }: BuildMap,
): MappedBuild | undefined {
  const script = scriptOf(output.file, output.text);
  if (!script) return undefined;
  const map = new SourceMap(payload);
  const [builtLines, sourceLines] = [lineStartsOf(output.text), lineStartsOf(source.text)];
  const parents = new Map<Node, Node | undefined>();
  walk(script.program, (node, parent) => void parents.set(node, parent));

  const byOffset = new Map<number, Node[]>();
  let line = 0;
  for (const node of [...parents.keys()].toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    while ((builtLines[line + 1] ?? Infinity) <= node.start) line++;
    const column = node.start - (builtLines[line] ?? 0);
    const entry = map.findEntry(line, column);
    // The map answers with the nearest entry before a place that has none.
    if (!('originalSource' in entry) || entry.generatedLine !== line || entry.generatedColumn !== column)
      continue;
    if (entry.originalSource !== payload.sources[files.indexOf(source.file)]) continue;
    const offset = (sourceLines[entry.originalLine] ?? NaN) + entry.originalColumn;
    byOffset.set(offset, [...(byOffset.get(offset) ?? []), node]);
  }
  return {
    ...script,
    nodesAt: (offset) => byOffset.get(offset) ?? [],
    parentOf: (node) => parents.get(node),
    mayInline: files.length > 1 || MINIFIED.test(output.text),
  };
}

function lineStartsOf(text: string): number[] {
  return [0, ...Array.from(text.matchAll(LINE_END), ({ index, 0: end }) => index + end.length)];
}
