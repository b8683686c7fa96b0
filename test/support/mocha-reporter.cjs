// A reporter for plain runs of Mocha. It writes the state of every test, also of those that never had their turn.
const { writeFileSync } = require('node:fs');
const path = require('node:path');

module.exports = function report(runner) {
  const root = runner.suite;
  runner.on('end', () => {
    const rows = [];
    root.eachTest((test) => {
      const state = test.state === 'passed' || test.state === 'failed' ? test.state : 'skipped';
      rows.push({ file: path.relative('.', test.file), name: test.titlePath(), state });
    });
    writeFileSync(path.join(process.env.SCRATCH, 'plain.json'), JSON.stringify(rows));
  });
};
