name: A stand-in for actions/upload-artifact
description: Copies into $STAND_IN_DIR/artifacts.
inputs:
  name: {description: Its name.}
  path: {description: What to upload.}
runs:
  using: composite
  steps:
    - if: always()
      shell: bash
      env: {FROM: "${{ inputs.path }}", NAME: "${{ inputs.name }}"}
      run: mkdir -p "$STAND_IN_DIR/artifacts" && cp -R "$FROM" "$STAND_IN_DIR/artifacts/$NAME"
