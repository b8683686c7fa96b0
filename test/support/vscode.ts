// VS Code for tests: code-server on the loopback address, with the packed extension, in a page of Chromium.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { chromium, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { spawnOwned } from '../../src/process/owned.ts';
import { usersEnvironment } from './child.ts';
import { folderWith } from './folder.ts';
import { chromiumProgram, codeServer } from './programs.ts';

const CHECKOUT = join(import.meta.dirname, '../..');
const WAIT_LIMIT_MS = 60_000;
const ADDRESS = /http:\/\/127\.0\.0\.1:\d+/;

const SETTINGS = {
  'redproof.nodePath': process.execPath,
  'redproof.packagePath': CHECKOUT,
  'security.workspace.trust.startupPrompt': 'always',
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'js/ts.tsserver.useSyntaxServer': 'always',
  'js/ts.tsserver.automaticTypeAcquisition.enabled': false,
  'git.enabled': false,
  'editor.autoClosingBrackets': 'never',
  'editor.autoSurround': 'never',
  'editor.quickSuggestions': false,
};

export class VsCode {
  readonly page: Page;

  /** Opens a folder that is not trusted yet. Everything ends with the test. */
  static async open(folder: string, variables: Record<string, string>): Promise<VsCode> {
    const [program, executablePath] = [codeServer(), chromiumProgram()];
    const home = folderWith({ 'data/User/settings.json': SETTINGS, 'config.yaml': 'auth: none\n' });
    const vsix = join(home, 'redproof.vsix');
    execFileSync(process.execPath, [join(CHECKOUT, 'scripts', 'pack-vscode.js'), vsix]);
    const flags = Object.entries({
      'user-data-dir': 'data',
      'extensions-dir': 'extensions',
      config: 'config.yaml',
    }).flatMap(([flag, name]) => [`--${flag}`, join(home, name)]);
    // code-server runs on the Node that was installed beside it.
    const PATH = dirname(program) + delimiter + process.env.PATH;
    const env = usersEnvironment({ ...variables, PATH, XDG_DATA_HOME: home, EXTENSIONS_GALLERY: '{}' });
    execFileSync(program, [...flags, '--install-extension', vsix], { env });

    const offline = ['--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check'];
    const server = spawnOwned(program, [...flags, ...offline], { env });
    onTestFinished(async () => {
      server.kill();
      await server.ended;
    });
    const browser = await chromium.launch({ executablePath, args: ['--no-sandbox'] });
    onTestFinished(() => browser.close());
    await expect.poll(() => server.output(), { timeout: WAIT_LIMIT_MS }).toMatch(ADDRESS);

    const page = await browser.newPage({ viewport: { width: 1100, height: 620 } });
    page.setDefaultTimeout(WAIT_LIMIT_MS);
    await page.route(
      ({ hostname }) => hostname !== '127.0.0.1',
      (route) => route.abort(),
    );
    await page.goto(`${ADDRESS.exec(server.output())?.[0]}/?folder=${encodeURIComponent(folder)}`);
    return new VsCode(page);
  }

  private constructor(page: Page) {
    this.page = page;
  }

  /** Resolves once an element of this kind shows the text. */
  async sees(selector: string, text?: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor().catch(async (error: unknown) => {
      await this.screenshot('failure');
      throw error;
    });
    return found;
  }

  async seesNo(selector: string): Promise<void> {
    await this.page.locator(selector).first().waitFor({ state: 'detached' });
  }

  status(text: string | RegExp): Promise<Locator> {
    return this.sees('.statusbar-item', text);
  }

  /** Types into the quick input, where `>` begins a command and `:` a line, and takes the row with this text. */
  async quickOpen(words: string, row: string): Promise<void> {
    await this.page.keyboard.press('ControlOrMeta+P');
    await (await this.sees('.quick-input-box input')).fill(words);
    await this.sees('.quick-input-list .monaco-list-row.focused', row);
    await this.page.keyboard.press('Enter');
  }

  async goTo(file: string, line: number): Promise<void> {
    const name = file.split('/').at(-1)!;
    await this.quickOpen(`${file}:${line}`, name);
    await this.sees('.tab.active', name);
    await this.status(`Ln ${line},`);
  }

  /** Replaces the code of a line, and saves. */
  async rewrite(file: string, line: number, code: string): Promise<void> {
    await this.goTo(file, line);
    for (const key of ['End', 'Shift+Home']) await this.page.keyboard.press(key);
    await this.page.keyboard.insertText(code);
    await this.page.keyboard.press('ControlOrMeta+S');
  }

  /** Chooses a code action on the cursor's line. */
  async choose(title: string | RegExp): Promise<void> {
    await this.page.keyboard.press('ControlOrMeta+.');
    const row = await this.sees('.action-widget .monaco-list-row', title);
    // The menu takes no click until the mouse has moved over it.
    await row.hover({ force: true });
    await row.click({ force: true });
  }

  /** Writes a picture of the window to `.redproof/screenshots` in the checkout. */
  async screenshot(name: string): Promise<void> {
    const folder = join(CHECKOUT, '.redproof', 'screenshots');
    mkdirSync(folder, { recursive: true });
    await this.page.screenshot({ path: join(folder, `${name}.png`) });
  }
}
