// Builds rolldown.config.ts. Rolldown's own command would list every chunk above the output of `npm start`.
import { build } from 'rolldown';
import { loadConfig } from 'rolldown/config';

for (const options of await loadConfig('rolldown.config.ts')) await build(options);
