package github

import (
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func FuzzEvent(f *testing.F) {
	fill := strings.NewReplacer("SHA", `"`+strings.Repeat("ab", 20)+`"`, "REPO", `"repository": {"full_name": "acme/shop", "default_branch": "main"}`).Replace
	seeded.Corpus(f,
		fill(`{REPO, "ref": "refs/heads/topic", "before": SHA, "after": SHA, "commits": [{"id": SHA}]}`),
		fill(`{REPO, "action": "edited", "changes": {"body": {"from": "x"}}, "pull_request": {"number": 7, "head": {"sha": SHA}, "base": {"sha": SHA, "ref": "main"}}}`),
		fill(`{REPO, "action": "checks_requested", "merge_group": {"head_sha": SHA, "base_sha": SHA, "head_ref": "q/pr-7-ab", "base_ref": "refs/heads/main"}}`),
		fill(`{REPO, "action": "created", "issue": {"number": 7, "pull_request": {}}, "comment": {"id": 1, "body": "/lensgate waive ab12 safe", "user": {"login": "a"}}}`),
		fill(`{REPO, "action": "rerequested", "check_run": {"head_sha": SHA, "check_suite": {"head_branch": "main", "before": SHA}}}`),
		fill(`{REPO, "commits": [null], "pull_request": null, "comment": null}`))
	f.Fuzz(func(t *testing.T, payload string) {
		for _, name := range []string{
			"push", "pull_request", "merge_group", "workflow_dispatch", "issue_comment", "pull_request_review_comment", "check_run", "check_suite",
		} {
			e, err := ParseEvent(name, []byte(payload))
			if err != nil || e.Ignored != "" {
				continue
			}
			// These go on to git's command line.
			if e.Head != "" && !forge.IsCommit(e.Head) || e.Before != "" && !forge.IsCommit(e.Before) || e.FirstCommit != "" && !forge.IsCommit(e.FirstCommit) {
				t.Errorf("%s: accepted %+v", name, e)
			}
		}
	})
}
