package ci_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
)

// gitLabV1 is what `lensgate ci` left on GitLab, and is never rewritten. It reviewed storedMergeRequest,
// and then waived waived.go. Each record is an upload, and has the packed store in it.
const gitLabV1 = "testdata/gitlab-v1.json"

// leftOnGitLab is the content of that file.
type leftOnGitLab struct {
	Statuses, Replaced []api.CommitStatus
	Uploads            map[string]string
}

// storedMergeRequest has two blockers, and the commit ids that the fixture names.
func storedMergeRequest(t *testing.T) *project {
	t.Parallel()
	p := &project{Server: gitlabtest.Start(t), t: t, model: startModel(t)}
	p.env = append(p.model.env(), "OPENAI_API_KEY="+apiKey, "GITLAB_TOKEN="+gitlabtest.Token)
	p.Author.FixDates()
	p.Author.Commit(".lensgate.yml", "lenses: [correctness]\n")
	p.Author.Git("checkout", "--quiet", "-b", "topic")
	p.Author.Commit(
		"open.go", "a() // BUG correctness high: Still broken\n",
		"waived.go", "b() // BUG correctness high: Known flaw\n")
	p.Propose(mergeRequest, false)
	return p
}

// restoredMergeRequest gives its first pipeline the stored statuses, and then pushes some files.
func restoredMergeRequest(t *testing.T, files ...string) *project {
	p := storedMergeRequest(t)
	var left leftOnGitLab
	must(0, json.Unmarshal(must(os.ReadFile(gitLabV1)), &left))
	pipeline := p.pipeline(gitlabtest.Detached)
	p.Edit(func() {
		pipeline.Statuses, pipeline.Replaced = left.Statuses, left.Replaced
		for address, record := range left.Uploads {
			p.Uploads[address] = []byte(record)
		}
	})
	p.Author.Commit(files...)
	p.Propose(mergeRequest, false)
	return p
}

func TestAStoredRecordBehindAStatusStillHoldsItsBlocker(t *testing.T) {
	p := restoredMergeRequest(t, "more.txt", "more\n")
	p.model.blind.Store(true)
	r := p.job(p.pipeline(gitlabtest.Detached), 1)
	assert.Equal(t, "Code Quality", qualityIn(t, p.dir), "blocker open.go:1")
	assert.Equal(t, "the status", p.gate(), "failed")
	assert.Lacks(t, r.log, "state is of no use", "missing or altered")
}

func TestAStoredRecordBehindAStatusKeepsItsWaiver(t *testing.T) {
	p := restoredMergeRequest(t, "open.go", "fine()\n")
	r := p.job(p.pipeline(gitlabtest.Detached), 0)
	findings := r.report().Findings
	assert.Equal(t, "findings", fmt.Sprintln(len(findings), findings[0].Title, findings[0].Waived), "1 Known flaw true\n")
	assert.Equal(t, "the status", p.gate(), "success")
}
