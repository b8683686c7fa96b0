// What a client with views of its own is told beyond the protocol: every test, and the marks for the gutter.
import type { ShownTest } from '../daemon/editors/view.ts';
import type { FileView, ProjectView } from './project-view.ts';
import type { GutterMark, PlacedTest, TestFileResults } from './protocol.ts';

export function testFileResults(file: string, project: ProjectView): TestFileResults {
  const { tests, isRunning } = project.tests.get(file) ?? {};
  const placedTest = ({ line, failure, ...test }: ShownTest): PlacedTest => {
    const place = failure?.calledFrom ?? failure?.place;
    return {
      ...test,
      line: line === undefined ? undefined : project.locationOf({ file, line })?.range.start.line,
      failure: failure && {
        message: failure.message,
        expected: failure.expected,
        actual: failure.actual,
        output: failure.output ?? failure.fileOutput,
        location: place && project.locationOf(place),
      },
    };
  };
  return { file, uri: project.uriOf(file), isRunning, tests: tests?.map(placedTest) };
}

export function gutterMarks({ evidence }: FileView): [line: number, mark: GutterMark][] {
  const { lines = [], mutants = [] } = evidence?.source ?? {};
  const marks = new Map<number, GutterMark>(lines);
  for (const { state, line } of mutants) if (state === 'survived') marks.set(line, 'has-survivor');
  return [...marks].flatMap(([seen, mark]): [number, GutterMark][] => {
    const line = evidence?.placement.editorLine(seen);
    return line === undefined ? [] : [[line, mark]];
  });
}
