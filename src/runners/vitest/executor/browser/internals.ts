// The parts of Vitest's browser mode and of Playwright that Redproof relies on, beyond Vitest's public types.
import type { TestProject, TestSpecification } from 'vitest/node';

export interface DevToolsSession {
  send(method: string, parameters?: object): Promise<unknown>;
  on(event: 'Runtime.bindingCalled', listener: (call: { payload: string }) => void): void;
  on(event: 'Page.windowOpen', listener: () => void): void;
}

export interface PlaywrightPage {
  url(): string;
  context(): {
    newCDPSession(page: PlaywrightPage): Promise<DevToolsSession>;
    pages(): unknown[];
    close(): Promise<void>;
  };
  on(event: 'request' | 'websocket', listener: (made: { url(): string }) => void): void;
  on(event: 'worker' | 'crash' | 'close', listener: () => void): void;
  mouse: { move(x: number, y: number): Promise<void> };
}

/** Both maps are keyed by the id of a page's session. */
export interface Provider {
  pages: Map<string, PlaywrightPage>;
  contexts: Map<string, unknown>;
}

interface ProjectInternals {
  _initBrowserProvider(): Promise<void>;
  _openBrowserPage(sessionId: string, pool: { reject(error: Error): void; parallel: boolean }): Promise<void>;
  vitest: { initializeGlobalSetup(files: Pick<TestSpecification, 'project'>[]): Promise<void> };
}

export function internalsOf(project: TestProject): ProjectInternals {
  return project as unknown as ProjectInternals;
}

export function browserOf({ browser }: TestProject): NonNullable<TestProject['browser']> {
  if (!browser) throw new Error('Vitest did not start the server of the browser project.');
  return browser;
}

export function providerOf(project: TestProject): Provider {
  return browserOf(project).provider as unknown as Provider;
}
