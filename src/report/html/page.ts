// Assembles the HTML report.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { auditHeadline } from '../audit-words.ts';
import { checkHeadline } from '../terminal/check.ts';
import { defectsHeadline } from '../terminal/defects.ts';
import { mutantsHeadline } from '../terminal/mutants.ts';
import { mutationReport } from '../formats/renderers/mutation-report.ts';
import { sectionsOf, type ReportSections, type Reportable } from '../sections.ts';
import { resultsHeadline } from '../terminal/results.ts';
import { bar, html, Html, table, type Content } from './markup.ts';
import { auditSection, defectsSection, verifySection } from './proofs.ts';
import { resultsSection } from './results.ts';
import { STYLE } from './style.ts';

/** A content security policy under which the page can load nothing and send nothing. */
const POLICY = `default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:`;
const SHOW_MUTANTS = `document.querySelector('mutation-test-report-app').report = JSON.parse(document.getElementById('mutant-data').textContent);`;

/** One file that works offline. `sources` has the text of each mutated file. */
export function htmlPage(answer: Reportable, sources: ReadonlyMap<string, string>): string {
  const { results, defects, verify, audit, mutate } = sectionsOf(answer);
  const sections = [
    results && { title: 'Tests', lead: resultsHeadline(results), body: resultsSection(results) },
    defects && { title: 'Named defects', lead: defectsHeadline(defects), body: defectsSection(defects) },
    verify && { title: 'The change', lead: verify.reason, body: verifySection(verify) },
    audit && { title: 'Past fixes', lead: auditHeadline(audit), body: auditSection(audit) },
    mutate && { title: 'Mutants', lead: mutantsHeadline(mutate), body: mutantsSection(mutate, sources) },
  ].filter((section) => !!section);
  const pressing = results?.passing && defects && !defects.verified ? sections[1] : sections[0];
  const headline = answer.command === 'check' ? checkHeadline(answer) : (pressing?.lead ?? '');
  // The links scroll by script instead of using `#anchors`, because the mutant viewer keeps its own
  // state in the URL's fragment.
  const links = sections.map(
    ({ title }, at) =>
      html`<a
        href="#"
        onclick="document.querySelectorAll('body > section')[${at}].scrollIntoView(); return false"
        >${title}</a
      >`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <title>Redproof report</title>
        <style>${new Html(STYLE)}</style>
      </head>
      <body>
        <header>
          <span class="brand">Redproof</span>
          <h1>${headline}</h1>
          ${sections.length > 1 && html`<nav>${links}</nav>`}
        </header>
        ${sections.map(
          ({ title, lead, body }) =>
            html`<section>
              <h2>${title}</h2>
              ${lead === headline ? html`<p></p>` : html`<p class="lead">${lead}</p>`}${body}
            </section> `,
        )}
      </body>
    </html>`.markup;
}

function mutantsSection(
  { counts, mutants, red }: NonNullable<ReportSections['mutate']>,
  sources: ReadonlyMap<string, string>,
): Content {
  if (mutants.length === 0) return null;
  const viewer = join(
    dirname(createRequire(import.meta.url).resolve('mutation-testing-elements')),
    'mutation-test-elements.js',
  );
  const script = readFileSync(viewer, 'utf8').replaceAll(/<(?=\/?script|!--)/gi, '\\x3C');
  const data = JSON.stringify(mutationReport(mutants, sources)).replaceAll('<', '\\u003c');
  return [
    bar([
      ['killed or timed out', counts.killed + counts.timeout, 'good'],
      ['survived', counts.survived, 'bad'],
      ['not reached', counts['not-reached'], 'warn'],
      ['ignored or without a verdict', counts.ignored + counts.error, 'dim'],
    ]),
    table(
      ['Red without any mutant', 'Error'],
      red.map(({ file, name, message }) => [[file, ...name].join(' › '), message]),
    ),
    new Html(`<mutation-test-report-app title-postfix="Redproof"></mutation-test-report-app>
<script type="application/json" id="mutant-data">${data}</script><script>${script}</script><script>${SHOW_MUTANTS}</script>`),
  ];
}
