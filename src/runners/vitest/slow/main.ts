// The entry of the process that loads the project's Vitest config for the slow way. It makes at most one run.
import { serveAsExecutor } from '../../shared/executor/serve.ts';
import { SlowVitestConfig } from './loaded-config.ts';

serveAsExecutor((request) => SlowVitestConfig.open(request));
