// The entry of the process that holds the project's Jest config for the slow way.
import { serveAsExecutor } from '../../shared/executor/serve.ts';
import { SlowJestConfig } from './loaded-config.ts';

serveAsExecutor((request) => SlowJestConfig.open(request));
