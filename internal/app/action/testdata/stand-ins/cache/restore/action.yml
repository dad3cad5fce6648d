name: A stand-in for actions/cache/restore
description: Restores the newest entry under $STAND_IN_DIR/cache whose key fits.
inputs:
  path: {description: Where to.}
  key: {description: The exact key.}
  restore-keys: {description: One prefix.}
outputs:
  cache-hit: {description: The exact key was there., value: "${{ steps.restore.outputs.hit }}"}
  cache-primary-key: {description: The key., value: "${{ inputs.key }}"}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env: {TO: "${{ inputs.path }}", KEY: "${{ inputs.key }}", PREFIX: "${{ inputs.restore-keys }}"}
      run: |
        test -n "$KEY"
        [ ! -d "$STAND_IN_DIR/cache/$KEY" ] || echo hit=true >>"$GITHUB_OUTPUT"
        entry=$(ls -dt "$STAND_IN_DIR/cache/${PREFIX:-$KEY}"* 2>/dev/null | head -1) || true
        [ -z "$entry" ] || { mkdir -p "$TO" && cp -a "$entry/." "$TO"; }
