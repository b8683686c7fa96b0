// A node:test reporter that prints the rows of a plain run.
export default async function* rows(events) {
  const found = [];
  const above = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') above[data.nesting] = data.name;
    if (!/^test:(?:pass|fail)$/.test(type) || data.details.type === 'suite') continue;
    const state = data.skip || data.todo ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
    // Node reports a file that has no tests, or that fails as a whole, as a test of its own.
    const isFile = data.file.endsWith(data.name);
    if (isFile && state === 'passed') continue;
    found.push({ file: data.file, name: isFile ? [] : [...above.slice(0, data.nesting), data.name], state });
  }
  yield JSON.stringify(found);
}
