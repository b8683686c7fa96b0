// Vitest's browser mode as a subject of the cross-runner tests. Their few calls of Node become requests to the server.
import { usable } from '../support/installs.ts';
import { chromiumProgram } from '../support/programs.ts';
import { subjectOf, type Subject } from '../support/subjects.ts';

export const CHROMIUM = chromiumProgram();

/** Vitest 4 with TypeScript 5 runs where Vitest 5 with TypeScript 7 cannot, so two versions of Node cover both. */
export const INSTALL = usable('browser5') ? 'browser5' : 'browser4';

export const IMPORTS = `import { playwright } from '@vitest/browser-playwright';
import * as fs from 'node:fs';
import { runInNewContext } from 'node:vm';`;

/** The text of a project's `browser` option. */
export const browserWith = (more = '', executablePath = CHROMIUM): string =>
  `{ enabled: true, headless: true, instances: [{ browser: 'chromium' }], provider: playwright({ launchOptions: ${JSON.stringify({ executablePath })} }), ${more} }`;

const FOR_NODE = `import { chai } from 'vitest';
globalThis.process ??= { env: {} };
const ask = (url) => { const request = new XMLHttpRequest(); request.open('GET', url, false); request.send(); return request; };
export default { ok: chai.assert.ok, equal: chai.assert.strictEqual, deepEqual: chai.assert.deepEqual };
export const appendFileSync = (_, text) => ask('/witness?' + encodeURIComponent(text));
export const readFileSync = (path) => ask('/' + path).responseText;
export const existsSync = (path) => ask('/' + path).status === 200;
export const execFileSync = (_, [script]) => ask('/execute?' + script).responseText;
`;

const CONFIG = `${IMPORTS}
const ANSWERS = {
  '/witness': (text) => fs.appendFileSync(process.env.SCRATCH + '/executed', text),
  '/execute': (script) => runInNewContext(fs.readFileSync(script, 'utf8'), { process: { stdout: { write: String } } }),
};
const answer = (request, response, next) => {
  const [path, given] = request.url.split('?');
  if (path in ANSWERS) response.end(ANSWERS[path](decodeURIComponent(given)));
  else next();
};
export default {
  plugins: [{ name: 'answers', configureServer: (server) => void server.middlewares.use(answer) }],
  define: { __VIEW_SETTINGS__: { a: 1 } },
  resolve: { alias: [{ find: /^node:(?:assert.*|fs|child_process)$/, replacement: '/test/for-node.js' }] },
  test: { browser: ${browserWith('screenshotFailures: false')} },
};`;

export const BROWSER: Subject = {
  ...subjectOf(INSTALL === 'browser5' ? 'vitest5' : 'vitest4'),
  title: INSTALL,
  install: INSTALL,
  files: { 'vitest.config.js': CONFIG, 'test/for-node.js': FOR_NODE },
};
