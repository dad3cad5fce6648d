//go:build unix

package ci_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

// standInGo takes the place of go install, which would fetch a published version and not this source.
const standInGo = `#!/bin/sh
[ "$*" = "install github.com/lensgate/lensgate/cmd/lensgate@main" ] && [ ! -e .git ] && ln -s %q "$GOBIN/lensgate"
`

func TestTheManualsIncludeRunsUnderGitLabCILocal(t *testing.T) {
	node := toolstest.Path(t, "gitlab/bin/node")
	runner := toolstest.Path(t, "gitlab/runner/node_modules/gitlab-ci-local/dist/index.js")
	program, bin := must(toolstest.Build(t.TempDir(), "lensgate", "lensgate")), t.TempDir()
	must(0, os.WriteFile(filepath.Join(bin, "go"), fmt.Appendf(nil, standInGo, program), 0o777))
	source := httptest.NewServer(http.FileServer(http.Dir("../../..")))
	defer source.Close()
	const published = "https://raw.githubusercontent.com/lensgate/lensgate/main"
	include := string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(must(os.ReadFile("../../../docs/gitlab.md")))[1])
	if strings.Count(include, "\n") > 5 || !strings.Contains(include, published) {
		t.Fatalf("want five lines that include from %s:\n%s", published, include)
	}

	p := newProject(t, false, "")
	const ownDefaults = "default: {before_script: [echo the project$(true) ran]}\n"
	p.Author.Commit(".gitlab-ci.yml", strings.Replace(include, published, source.URL, 1)+ownDefaults)
	p.Propose(mergeRequest, false)
	pipeline, dir := p.pipeline(gitlabtest.MergedResult), t.TempDir()
	p.Checkout(pipeline, dir)
	// Beside an image, gitlab-ci-local names the container's folder even to the shell executor.
	build := filepath.Join(dir, ".gitlab-ci-local", "builds", "lensgate")
	p.env = append(p.env, "CI_PROJECT_DIR="+build)
	p.env = append(p.env, behindPrivateTLS(t, p.URL)...)
	run := func() (string, error) {
		args := []string{runner, "--force-shell-executor", "--shell-isolation", "--no-color"}
		for _, variable := range slices.Concat(p.Variables(pipeline), []string{"CI_COMMIT_BRANCH="}, p.env) {
			args = append(args, "--variable", variable)
		}
		cmd := exec.Command(node, args...)
		cmd.Dir = dir
		cmd.Env = append(gittest.Identity(), "HOME="+t.TempDir(), "PATH="+bin+":"+filepath.Dir(node)+":/usr/bin:/bin")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	log, err := run()
	assert.Contains(t, log, "The total is always zero")
	assert.Lacks(t, log, "the project ran", "not all of the result", "lensgate-baseline")
	assert.Equal(t, "failed, and the status", fmt.Sprintln(err != nil, p.gate()), "true failed\n")
	artifacts := filepath.Join(dir, ".gitlab-ci-local", "artifacts", "lensgate")
	assert.Contains(t, string(must(os.ReadFile(filepath.Join(artifacts, "lensgate-report.html")))), "The total is always zero")
	assert.Equal(t, "Code Quality", qualityIn(t, build), "blocker pay.go:4")

	p.say(p.Notes(mergeRequest)[0].ID, "/lensgate waive it is test data")
	if log, err := run(); err != nil {
		t.Errorf("the retry: %v\n%s", err, log)
	}
	assert.Equal(t, "the status after a retry", p.gate(), "success")

	p.env = append(p.env, "CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH=main")
	if log, err := run(); err != nil {
		t.Errorf("on the default branch: %v\n%s", err, log)
	}
	assert.Equal(t, "the report to compare with", qualityIn(t, build+"-baseline"), "")
}

// behindPrivateTLS serves a GitLab under a certificate that no system trusts, and returns what its runner would tell a job.
func behindPrivateTLS(t *testing.T, address string) []string {
	server := must(url.Parse(address))
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: server.Scheme, Host: server.Host}))
	t.Cleanup(proxy.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	must(0, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o666))
	address = proxy.URL + server.Path
	return []string{"CI_SERVER_URL=" + address, "CI_API_V4_URL=" + address + "/api/v4", "CI_SERVER_TLS_CA_FILE=" + authority}
}
