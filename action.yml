name: sidelemma
description: Fail on any new sorry or axiom in a Lean 4 project, or fill its sorries with certified proofs
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: check, prove, repair, shorten, verify or merge
    default: check
  paths:
    description: Files or folders, one on each line; for merge, the shards' reports
    default: .
  arguments:
    description: >-
      More flags, separated by spaces. A model is used only with --model or --max-cost; a key in
      the environment is not enough
    default: ""
  working-directory:
    description: Where the paths start from
    default: .
  fail-on-findings:
    description: true or false; by default, true for check, verify and merge
    default: ""
  install:
    description: false to use the sidelemma that is on PATH
    default: "true"

outputs:
  exit-code:
    description: 0 if nothing remains, 1 for findings, 2 if the job could not run
    value: ${{ steps.run.outputs.exit-code }}
  json:
    description: The file with the results as JSON
    value: ${{ steps.run.outputs.json }}
  sarif:
    description: The file with the results as SARIF
    value: ${{ steps.run.outputs.sarif }}
  markdown:
    description: The file with the job summary
    value: ${{ steps.run.outputs.markdown }}
  patch:
    description: The file with the changes, for git apply (prove, repair, shorten and merge)
    value: ${{ steps.run.outputs.patch }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.install == 'true'
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install sidelemma
      if: inputs.install == 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/sidelemma-venv"
        "$RUNNER_TEMP/sidelemma-venv/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        mkdir -p "$RUNNER_TEMP/sidelemma-bin"
        ln -sf "$RUNNER_TEMP/sidelemma-venv/bin/sidelemma" "$RUNNER_TEMP/sidelemma-bin/"
        echo "$RUNNER_TEMP/sidelemma-bin" >> "$GITHUB_PATH"

    - name: Name the cache
      id: cache
      if: inputs.command != 'merge'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        digest=$({ lean --version; lean --print-prefix; sidelemma --version; } | cksum)
        worker=$(sidelemma --worker-version)
        echo "key=sidelemma-$RUNNER_OS-$RUNNER_ARCH-${digest%% *}-$worker" >> "$GITHUB_OUTPUT"

    - name: Keep the compiled worker and earlier results
      if: inputs.command != 'merge'
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/sidelemma-cache
        key: ${{ steps.cache.outputs.key }}-${{ inputs.command == 'prove' && github.run_id || 'worker' }}
        restore-keys: ${{ steps.cache.outputs.key }}-

    - name: Run sidelemma
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        ARGUMENTS: ${{ inputs.arguments }}
        FAIL: ${{ inputs.fail-on-findings }}
      run: |
        export SIDELEMMA_CACHE_DIR="${SIDELEMMA_CACHE_DIR:-$RUNNER_TEMP/sidelemma-cache}"
        out=$(mktemp -d "$RUNNER_TEMP/sidelemma-XXXXXX")
        formats=(json sarif markdown)
        flags=(--format text --report "github=$out/annotations")
        case "$COMMAND" in
          check | verify) flags+=(--build) ;;
          prove | repair | shorten) flags+=(--build --write); formats+=(patch); FAIL="${FAIL:-false}" ;;
          merge) formats+=(patch) ;;
          *) echo "::error::command must be check, prove, repair, shorten, verify or merge"; exit 2 ;;
        esac
        for format in "${formats[@]}"; do
          flags+=(--report "$format=$out/report.$format")
          echo "$format=$out/report.$format" >> "$GITHUB_OUTPUT"
        done
        while read -ra words; do
          for word in ${words[@]+"${words[@]}"}; do flags+=("$word"); done
        done <<< "$ARGUMENTS"
        flags+=(--)
        while read -r path; do
          if [ -n "$path" ]; then flags+=("$path"); fi
        done <<< "$PATHS"

        # Text from the Lean files must not be read as commands to the runner.
        pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$pause"
        code=0
        sidelemma "$COMMAND" "${flags[@]}" 2>&1 || code=$?
        echo "::$pause::"

        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        if [ ! -f "$out/report.markdown" ]; then
          echo "::error::sidelemma could not run; the log above says why"
          exit 2
        fi
        cat "$out/annotations"
        cat "$out/report.markdown" >> "$GITHUB_STEP_SUMMARY"
        if [ "$code" = 1 ] && [ "$FAIL" = false ]; then exit 0; fi
        exit "$code"
