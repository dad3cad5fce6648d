name: lensgate
description: Review the whole change through model lenses, and publish a status that a merge can rely on.
branding: {icon: eye, color: blue}

inputs:
  openai-api-key:
    description: The key for OpenAI or a compatible server. With no key of either kind, only the built-in rules run, and the gate holds.
  openai-base-url:
    description: The address of an OpenAI-compatible server.
  anthropic-api-key:
    description: The key for Anthropic. It is enough by itself.
  anthropic-base-url:
    description: The address of a server with Anthropic's API.
  api:
    description: chat, responses, anthropic or bedrock. By default, the key decides.
  headers:
    description: 'Headers for the model server, one on each line, as "Name: value".'
  model:
    description: The model's name, if not the one in config.
  execution:
    description: together, parallel or sequential, if not the one in config. With together, one call reads for all the lenses.
  import-sarif:
    description: SARIF files of linters, one a line or with commas between. Their results on changed lines join the review.
  overrides:
    description: Who may override the gate, as well as by review.overrides in config. Either not_author, code_owners, or both.
  github-token:
    description: The token for git and for GitHub's API.
    default: ${{ github.token }}
  gate:
    description: Set to never for a trial, which reports everything and holds nothing.
  max-spend:
    description: The spend cap of one review in US dollars, if not the one in config.
  store:
    description: s3://BUCKET/PREFIX, reached with the usual AWS credentials. By default, state travels in the cache and in artifacts.
  shared-config:
    description: An organisation's config, as OWNER/REPOSITORY/PATH@REF. The repository's own file overrides it.
  shared-config-token:
    description: A token that can read shared-config, if that is private.
  check-name:
    description: The name of the check run. The commit status is this name followed by /gate.
    default: lensgate
  comments:
    description: Post findings as threads with suggestions, keep one summary comment, and answer commands.
    default: "false"
  describe:
    description: Keep one delimited section of the pull request's description current.
    default: "false"
  approve:
    description: Approve a pull request that passes unaided, and withdraw that when it no longer does.
    default: "false"
  pull-request:
    description: On workflow_dispatch, the number of the pull request to review.
  build-only:
    description: Only build lensgate and cache it. On the default branch, that spares every pull request the build.
    default: "false"

outputs:
  decision:
    description: pass or hold; empty if the event called for no decision.
    value: ${{ steps.review.outputs.decision }}
  verdict:
    description: clean, needs_work, needs_human or failed; empty if there was no review.
    value: ${{ steps.review.outputs.verdict }}
  findings:
    description: The number of findings.
    value: ${{ steps.review.outputs.findings }}
  blockers:
    description: The number of findings that hold the gate.
    value: ${{ steps.review.outputs.blockers }}
  files-reviewed:
    description: The number of files that were read.
    value: ${{ steps.review.outputs.files-reviewed }}
  files-skipped:
    description: The number of files that a rule skipped.
    value: ${{ steps.review.outputs.files-skipped }}
  files-failed:
    description: The number of files that a lens failed to read.
    value: ${{ steps.review.outputs.files-failed }}
  cost-usd:
    description: What the review cost, with this run's summary and answers, in US dollars, leaving out any model whose price is not known.
    value: ${{ steps.review.outputs.cost-usd }}
  cost-unknown:
    description: '"true" if a model has no known price, so that cost-usd is too low.'
    value: ${{ steps.review.outputs.cost-unknown }}
  review-id:
    description: The review's id.
    value: ${{ steps.review.outputs.review-id }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.review.outputs.report }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.review.outputs.html }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Look for a release of lensgate
      id: release
      shell: bash
      env:
        LENSGATE_REPOSITORY: ${{ github.action_repository }}
        LENSGATE_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/scripts/action-binary" download'

    - name: Look for an earlier build
      id: built
      if: steps.release.outputs.found != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/lensgate-bin
        key: ${{ steps.release.outputs.key }}

    - name: Set up Go
      if: steps.release.outputs.go == 'missing' && steps.built.outputs.cache-hit != 'true'
      uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version: stable
        cache: false

    - name: Build lensgate
      id: build
      if: steps.release.outputs.found != 'true' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action-binary" build'

    # issue_comment and pull_request_target runs may not write the cache.
    - name: Keep the build
      if: steps.build.outcome == 'success' && github.event_name != 'issue_comment' && github.event_name != 'pull_request_target'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/lensgate-bin
        key: ${{ steps.release.outputs.key }}

    - name: Restore the change's state
      id: state
      if: inputs.store == '' && inputs.build-only != 'true' && github.event_name != 'issue_comment' && github.event_name != 'pull_request_target'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/lensgate/state
        key: ${{ steps.release.outputs.state-key }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.release.outputs.state-key }}

    - name: Review
      id: review
      shell: bash
      env:
        INPUT_OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        INPUT_OPENAI_BASE_URL: ${{ inputs.openai-base-url }}
        INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        INPUT_ANTHROPIC_BASE_URL: ${{ inputs.anthropic-base-url }}
        INPUT_API: ${{ inputs.api }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_EXECUTION: ${{ inputs.execution }}
        INPUT_IMPORT_SARIF: ${{ inputs.import-sarif }}
        INPUT_OVERRIDES: ${{ inputs.overrides }}
        INPUT_MAX_SPEND: ${{ inputs.max-spend }}
        INPUT_STORE: ${{ inputs.store }}
        INPUT_SHARED_CONFIG: ${{ inputs.shared-config }}
        INPUT_SHARED_CONFIG_TOKEN: ${{ inputs.shared-config-token }}
        INPUT_CHECK_NAME: ${{ inputs.check-name }}
        INPUT_COMMENTS: ${{ inputs.comments }}
        INPUT_BUILD_ONLY: ${{ inputs.build-only }}
        INPUT_DESCRIBE: ${{ inputs.describe }}
        INPUT_APPROVE: ${{ inputs.approve }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
      run: exec "$RUNNER_TEMP/lensgate-bin/action"

    # A held review fails the step above, and must still be kept.
    - name: Save the change's state
      if: always() && steps.review.outputs.state != '' && steps.state.outcome == 'success'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/lensgate/state
        key: ${{ steps.state.outputs.cache-primary-key }}

    - name: Upload the report and the state
      if: always() && steps.review.outputs.artifact != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.review.outputs.artifact }}
        path: ${{ runner.temp }}/lensgate
