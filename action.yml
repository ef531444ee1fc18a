name: doxa audit
description: Fails a pull request that makes a line of CLAUDE.md, AGENTS.md or the like false.
branding:
  icon: anchor
  color: green

inputs:
  since:
    description: The commit to compare with. By default, the base of the pull request or the push.
    default: ""
  folder:
    description: The folder to audit.
    default: "."
  upload-sarif:
    description: Sends the findings to code scanning. The job then needs to write security-events.
    default: "false"

outputs:
  sarif:
    description: The path of the findings in SARIF.
    value: ${{ steps.audit.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build doxa, unless it is installed
      shell: bash
      run: |
        if ! command -v doxa >/dev/null; then
          "$GITHUB_ACTION_PATH/scripts/packages" build
          make --silent -C "$GITHUB_ACTION_PATH" -j"$(nproc)" CFLAGS=-O1 build/doxa build/doxa-full >/dev/null
          echo "$GITHUB_ACTION_PATH/build" >>"$GITHUB_PATH"
        fi
    - name: Audit
      id: audit
      shell: bash
      working-directory: ${{ inputs.folder }}
      env:
        SINCE: ${{ inputs.since }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PUSH_BASE: ${{ github.event.merge_group.base_sha || github.event.before }}
      run: '"$GITHUB_ACTION_PATH/scripts/github-gate"'
    - name: Upload the findings
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.audit.outputs.sarif }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.audit.outputs.sarif }}
        category: doxa
