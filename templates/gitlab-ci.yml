# lensgate for GitLab CI. docs/gitlab.md says how to include it, and which variables it reads.
spec:
  inputs:
    version:
      description: The tag or commit of lensgate to compile, unless the image has the program
      default: main
    options:
      description: Flags for lensgate ci, such as --comments
      default: ""
    image:
      description: An image with git, and with lensgate or else Go and a C compiler
      default: golang:1.26
    stage:
      default: test
---
lensgate:
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # The job has secrets, so none of the project's own scripts or services may run in it.
  inherit:
    default: [tags]
  variables:
    GIT_SUBMODULE_STRATEGY: none
    GIT_LFS_SKIP_SMUDGE: "1"
  script:
    # The change may have files of these names, which must not pass for our reports.
    - rm -rf gl-code-quality-report.json lensgate-report.html
    - '[ -d .lensgate-state ] && [ ! -L .lensgate-state ] || rm -f .lensgate-state'
    - |
      if ! command -v lensgate >/dev/null; then
        bin=$(mktemp -d)
        # Outside the checkout, so that its go.mod has no say.
        (cd "$bin" && GOBIN=$bin GOFLAGS='' GOTOOLCHAIN=auto go install "github.com/lensgate/lensgate/cmd/lensgate@$[[ inputs.version ]]")
        PATH=$bin:$PATH
      fi
    # For a server whose certificate only its runners trust.
    - if [ -f "${CI_SERVER_TLS_CA_FILE:-}" ]; then export GIT_SSL_CAINFO="${GIT_SSL_CAINFO:-$CI_SERVER_TLS_CA_FILE}"; fi
    - LENSGATE_STATE_DIR=$PWD/.lensgate-state lensgate ci $[[ inputs.options ]]
  # Anyone's job can write this cache. lensgate uses only what its own record vouches for.
  cache:
    key: lensgate-$CI_MERGE_REQUEST_IID
    paths: [.lensgate-state/]
    when: always
  artifacts:
    when: always
    expire_in: 30 days
    paths: [lensgate-report.html]
    reports:
      codequality: gl-code-quality-report.json

# GitLab shows a merge request's Code Quality only if the target branch has a report to compare it with.
lensgate-baseline:
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: none
  allow_failure: true
  script:
    - rm -rf gl-code-quality-report.json
    - echo '[]' >gl-code-quality-report.json
  artifacts:
    expire_in: 1 year
    reports:
      codequality: gl-code-quality-report.json
