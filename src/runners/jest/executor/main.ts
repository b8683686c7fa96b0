// The entry of the process that holds the project's Jest config and starts its workers.
import { serveHost } from '../../shared/executor/serve.ts';
import { JestHost } from './host.ts';

serveHost((request) => JestHost.open(request));
