name: A stand-in for actions/setup-go
description: Fails, since a machine that runs these tests has Go.
runs:
  using: composite
  steps:
    - {shell: bash, run: exit 1}
