// The entry of the process that holds the project's Vitest config and starts its workers.
import { serveHost } from '../../shared/executor/serve.ts';
import { VitestHost } from './host.ts';

serveHost((request) => VitestHost.open(request));
