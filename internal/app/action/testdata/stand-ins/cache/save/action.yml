name: A stand-in for actions/cache/save
description: Saves under $STAND_IN_DIR/cache. Like the real one, it never overwrites.
inputs:
  path: {description: What to save.}
  key: {description: Its key.}
runs:
  using: composite
  steps:
    - if: always()
      shell: bash
      env: {FROM: "${{ inputs.path }}", KEY: "${{ inputs.key }}"}
      run: mkdir -p "$STAND_IN_DIR/cache" && mkdir "$STAND_IN_DIR/cache/$KEY" && cp -R "$FROM/." "$STAND_IN_DIR/cache/$KEY"
