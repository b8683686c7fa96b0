// Builds rolldown.config.ts. Rolldown's own command would list every chunk above the output of `npm start`.
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { loadConfig } from 'rolldown/config';

for (const options of await loadConfig('rolldown.config.ts')) await build(options);
chmodSync('dist/bin.cjs', 0o755);

const hash = createHash('sha1');
for (const name of readdirSync('dist').toSorted()) hash.update(readFileSync(`dist/${name}`));
writeFileSync('dist/digest.txt', hash.digest('hex'));
