// The project that release 0.1.0 wrote `store.sql` for. Its stored inputs are digests of these texts.
export const RELEASED_PROJECT = {
  'package.json': '{ "name": "tiny", "type": "module", "scripts": { "test": "node --test" } }\n',
  'redproof.json': '{ "assertionErrors": ["Breach"], "workspaces": { ".": { "jobs": 1 } } }\n',
  'src/fee.js': 'export function fee(n) {\n  return n > 10 ? 0 : 2 + 3;\n}\n',
  'test/fee.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fee } from '../src/fee.js';
test('ten pays', () => assert.ok(fee(10)));
test('twenty is free', () => assert.equal(fee(20), 0));
`,
  'test/fee.defects.json': `{ "defects": [{
  "id": "boundary", "defect": "Ten is free", "required": "Ten pays",
  "test": { "file": "test/fee.test.js", "name": "ten pays" },
  "mutation": { "file": "src/fee.js", "old": "n > 10", "new": "n >= 10" }
}] }
`,
};
