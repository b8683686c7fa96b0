// The entry of the process that holds the project's Vitest config and starts its workers.
import { serveAsExecutor } from '../../shared/executor/serve.ts';
import { LoadedVitestConfig } from './loaded-config.ts';

serveAsExecutor((request) => LoadedVitestConfig.open(request));
