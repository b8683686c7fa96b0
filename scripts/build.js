// Builds rolldown.config.ts. Rolldown's own command would list every chunk above the output of `npm start`.
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { loadConfig } from 'rolldown/config';
import { jsonSchemaOf } from './settings-schema.js';

for (const options of await loadConfig('rolldown.config.ts')) await build(options);
chmodSync('dist/bin.cjs', 0o755);

const hash = createHash('sha1');
for (const name of readdirSync('dist').toSorted()) hash.update(readFileSync(`dist/${name}`));
writeFileSync('dist/digest.txt', hash.digest('hex'));

const { settingsShape, shippedSchemas } = await import(new URL('../dist/schemas.js', import.meta.url).href);
mkdirSync('dist/schemas');
for (const [name, schema] of Object.entries(shippedSchemas(jsonSchemaOf(settingsShape('.')))))
  writeFileSync(`dist/schemas/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
