name: Redproof
description: Checks that the tests of a pull request can fail, and says so in the job summary and in one comment.

inputs:
  base:
    description: >-
      The ref that the change is compared with. In a pull request, the default is the first parent of the
      merge commit that was checked out. The checkout needs `fetch-depth` 0.
    default: ''
  command:
    description: '`check` for the tests, the named defects, the change and its mutants, or `verify` for the change alone.'
    default: check
  comment:
    description: Keep one comment of the pull request up to date.
    default: 'true'
  fail-on:
    description: >-
      Any of red, blind, inconclusive, survived, loose, unexecuted, kills-nothing and lost-kill, with commas
      between them. Each includes red, which is failing tests, an undetected named defect or a refusal.
      By default nothing fails the job.
    default: ''
  key:
    description: Gives this step a comment of its own, as each job of a matrix needs.
    default: ''
  timeout:
    description: How many milliseconds a test file may report nothing.
    default: '180000'
  working-directory:
    description: A folder of the project.
    default: .
  token:
    description: The token that posts the comment. The tests never get it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: caught, blind, flaky, inconclusive or skipped; or refused, if Redproof could not answer.
    value: ${{ steps.redproof.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Run Redproof
      id: redproof
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        REDPROOF_BASE: ${{ inputs.base }}
        REDPROOF_PULL_BASE: ${{ github.event.pull_request.base.sha }}
        REDPROOF_PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        REDPROOF_COMMAND: ${{ inputs.command }}
        REDPROOF_FAIL_ON: ${{ inputs.fail-on }}
        REDPROOF_TIMEOUT: ${{ inputs.timeout }}
      run: |
        cli="$GITHUB_ACTION_PATH/dist/bin.cjs"
        [ -f "$cli" ] || npm ci --prefix "$GITHUB_ACTION_PATH" --include=dev --no-audit --no-fund
        case "$REDPROOF_COMMAND" in
          check | verify) ;;
          *) echo '::error::The input "command" must be check or verify.'; exit 1 ;;
        esac
        if [ -z "$REDPROOF_BASE" ] && [ -n "$REDPROOF_PULL_BASE$GITHUB_BASE_REF" ]; then
          # The event's base.sha can be older than the merge, and a later commit's test would then get the credit.
          # The commit itself names its parents, in a shallow clone too.
          read -r first second _ <<< "$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')"
          merged=false
          if [ -n "$second" ]; then
            [ "$GITHUB_EVENT_NAME" = pull_request_target ] || [ "$(git rev-parse HEAD)" = "$REDPROOF_PULL_HEAD" ] || merged=true
            [ "$second" != "$REDPROOF_PULL_HEAD" ] || merged=true
          fi
          if "$merged"; then
            REDPROOF_BASE="$first"
          else
            REDPROOF_BASE="$(git rev-parse --quiet --verify "refs/remotes/origin/$GITHUB_BASE_REF" || echo "$REDPROOF_PULL_BASE")"
          fi
        fi
        out="$(mktemp -d "$RUNNER_TEMP/redproof.XXXXXX")"
        words=("$REDPROOF_COMMAND" "--timeout=$REDPROOF_TIMEOUT" --format=github "--out=$out/report.md" "--out=$out/report.json")
        [ -z "$REDPROOF_BASE" ] || words+=("--against=$REDPROOF_BASE")
        [ -z "$REDPROOF_FAIL_ON" ] || words+=("--fail-on=$REDPROOF_FAIL_ON")
        code=0
        node "$cli" "${words[@]}" || code=$?
        [ "$code" != 2 ] || exit 2
        cat "$out/report.md" >> "$GITHUB_STEP_SUMMARY"
        verdict="$(node -p 'const a = require(process.argv[1]); a.ok ? ((a.verify ?? a).verdict ?? "skipped") : "refused"' "$out/report.json")"
        printf 'verdict=%s\ncode=%s\nreport=%s\n' "$verdict" "$code" "$out/report.md" >> "$GITHUB_OUTPUT"

    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REPORT: ${{ steps.redproof.outputs.report }}
        KEY: ${{ inputs.key }}
      run: node "$GITHUB_ACTION_PATH/dist/bin.cjs" comment "$REPORT" "--key=$KEY" || echo '::warning::Redproof could not post its comment.'

    - name: Fail on request
      if: inputs.fail-on != '' && steps.redproof.outputs.code != '0'
      shell: bash
      run: exit 1
