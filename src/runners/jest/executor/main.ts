// The entry of the process that holds the project's Jest config and starts its workers.
import { serveAsExecutor } from '../../shared/executor/serve.ts';
import { LoadedJestConfig } from './loaded-config.ts';

serveAsExecutor((request) => LoadedJestConfig.open(request));
