// Bundles the VS Code extension and packs it as a .vsix, at the path given or in the working folder.
// A .vsix is a zip with two manifests. VS Code's own packer, vsce, needs Node 22.
import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { build } from 'rolldown';
import { ZipFile } from 'yazl';

const root = join(import.meta.dirname, '..');
const folder = join(root, 'editors', 'vscode');
const { name, displayName, description, version, publisher, engines, main } = JSON.parse(
  readFileSync(join(folder, 'package.json'), 'utf8'),
);
const { output } = await build({
  input: join(folder, 'src', 'extension.ts'),
  platform: 'node',
  external: ['vscode'],
  write: false,
  output: { format: 'cjs', codeSplitting: false, minify: true },
});

const manifest = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${name}" Version="${version}" Publisher="${publisher}" />
    <DisplayName>${displayName}</DisplayName>
    <Description xml:space="preserve">${description}</Description>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value="${engines.vscode}" />
    </Properties>
  </Metadata>
  <Installation>
    <InstallationTarget Id="Microsoft.VisualStudio.Code" />
  </Installation>
  <Dependencies />
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true" />
    <Asset Type="Microsoft.VisualStudio.Services.Content.Details" Path="extension/README.md" Addressable="true" />
  </Assets>
</PackageManifest>
`;
const contentTypes = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".vsixmanifest" ContentType="text/xml" />
  <Default Extension=".json" ContentType="application/json" />
  <Default Extension=".cjs" ContentType="application/javascript" />
  <Default Extension=".md" ContentType="text/markdown" />
  <Default Extension=".txt" ContentType="text/plain" />
</Types>
`;

const zip = new ZipFile();
zip.addBuffer(Buffer.from(manifest), 'extension.vsixmanifest');
zip.addBuffer(Buffer.from(contentTypes), '[Content_Types].xml');
zip.addBuffer(Buffer.from(output[0].code), `extension/${main.replace('./', '')}`);
zip.addFile(join(folder, 'package.json'), 'extension/package.json');
zip.addFile(join(folder, 'README.md'), 'extension/README.md');
zip.addFile(join(root, 'LICENSE'), 'extension/LICENSE.txt');
zip.end();

const path = process.argv[2] ?? `${name}-${version}.vsix`;
await pipeline(zip.outputStream, createWriteStream(path));
console.log(`Packed ${path}. Install it with: code --install-extension ${path}`);
