package lambda

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// These folders are never rewritten.
const (
	// jobsV1 has the first release's store, and the bodies of the messages that it queued. Pull request 7
	// was reviewed, and the review of 9 ran out of time. The jobs "answered" and "refused" have ended.
	jobsV1 = "testdata/jobs-v1"
	// callsV1 is a store with one direct invocation under way. It began when a synctest clock does.
	callsV1 = "testdata/calls-v1"
)

// An upgrade is today's function, in this process, on a copy of jobsV1.
type upgrade struct {
	t     *testing.T
	store store.Store
	env   []string
}

func newUpgrade(t *testing.T) *upgrade {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(jobsV1+"/store")); err != nil {
		t.Fatal(err)
	}
	model := modeltest.Start(func(c *modeltest.Call) { c.Reply(modeltest.ByMarks(c.Lens, c.Prompt)) })
	t.Cleanup(model.Close)
	env := []string{
		"LENSGATE_STORE=" + dir, "OPENAI_BASE_URL=" + model.URL + "/v1", "OPENAI_API_KEY=test", "LENSGATE_MODEL=gpt-4.1",
	}
	return &upgrade{t: t, store: store.Disk(dir), env: env}
}

// startGitHub serves the commits that the jobs name, and returns them by the one file that each adds.
func (u *upgrade) startGitHub() (github *githubtest.Server, heads map[string]string) {
	const defect = "x // BUG correctness high: Broken\n"
	github = githubtest.Start(u.t)
	u.env = append(u.env, "GITHUB_API_URL="+github.URL+"/api/v3", "GITHUB_TOKEN="+githubtest.UserToken)
	author := github.Author
	author.FixDates()
	base := author.Commit(".lensgate.yml", "lenses: [correctness]\n")
	heads = map[string]string{}
	refs := []string{"main"}
	for file, ref := range map[string]string{
		"pull7.go": "pull/7/head", "pull8.go": "pull/8/head", "pull9.go": "pull/9/head", "pushed.go": "heads/release",
	} {
		author.Git("checkout", "--quiet", "--detach", "main")
		heads[file] = author.Commit(file, defect)
		refs = append(refs, heads[file]+":refs/"+ref)
	}
	author.Git(append([]string{"push", "--quiet", "origin"}, refs...)...)
	for _, number := range []int{7, 8, 9} {
		head := heads[fmt.Sprintf("pull%d.go", number)]
		github.SetPull(number, githubtest.Object{"head": githubtest.Object{"sha": head}, "base": githubtest.Object{"sha": base}})
	}
	return github, heads
}

// invoke passes an event to the handler, and reads the JSON of its result.
func (u *upgrade) invoke(event githubtest.Object, into any) (log string) {
	u.t.Helper()
	var out strings.Builder
	payload, _ := json.Marshal(event)
	result, err := handle(u.t.Context(), payload, u.env, u.t.TempDir(), &out)
	if err != nil {
		u.t.Fatal(err)
	}
	data, _ := json.Marshal(result)
	if err := json.Unmarshal(data, into); err != nil {
		u.t.Fatal(err)
	}
	return out.String()
}

// queued returns the body of a stored message, and its job.
func (u *upgrade) queued(name string) (body, job string) {
	u.t.Helper()
	var queued struct{ Job string }
	data, err := os.ReadFile(filepath.Join(jobsV1, "queue", name+".json"))
	if err == nil {
		err = json.Unmarshal(data, &queued)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return string(data), queued.Job
}

// work delivers a stored message, which must not fail.
func (u *upgrade) work(name string) {
	u.t.Helper()
	body, _ := u.queued(name)
	var response struct{ BatchItemFailures []any }
	log := u.invoke(githubtest.Object{"Records": []githubtest.Object{{"messageId": "1", "body": body}}}, &response)
	if len(response.BatchItemFailures) > 0 {
		u.t.Fatalf("the message failed:\n%s", log)
	}
}

// outcome asks about a stored message's job, and says what a caller learns from the answer and its report.
func (u *upgrade) outcome(name string) string {
	u.t.Helper()
	_, job := u.queued(name)
	var answered struct {
		Status, Error, ID string
		Gate              report.Gate
	}
	u.invoke(githubtest.Object{"status": job}, &answered)
	if answered.ID == "" {
		return strings.TrimSpace(answered.Status + " " + answered.Error)
	}
	data, err := u.store.Get(u.t.Context(), journal.ReportKey(answered.ID))
	if err != nil {
		u.t.Fatal(err)
	}
	r, err := report.Decode(data)
	if err != nil {
		u.t.Fatal(err)
	}
	text := fmt.Sprint(answered.Status, " ", answered.Gate.Decision)
	for _, f := range r.Findings {
		text += fmt.Sprintf(", %s in %s", f.Title, f.File)
	}
	return text
}

func TestJobsThatTheFirstReleaseEndedKeepTheirAnswers(t *testing.T) {
	u := newUpgrade(t)
	assert.Equal(t, "the reviewed patch", u.outcome("answered"), "done hold, Broken in a.go")
	assert.Contains(t, u.outcome("refused"), "refused", "not a patch")
}

func TestRequestsThatTheFirstReleaseQueuedAreAnswered(t *testing.T) {
	for name, want := range map[string]string{
		"patch":      "done hold, Broken in b.go", // The request's files leave out a defect in c.go.
		"comparison": "done hold, Broken in pushed.go",
		"paused":     "done hold, Broken in pull9.go",
	} {
		t.Run(name, func(t *testing.T) {
			u := newUpgrade(t)
			if name != "patch" {
				u.startGitHub()
			}
			assert.Equal(t, "before the work", u.outcome(name), "running")
			u.work(name)
			assert.Equal(t, "after the work", u.outcome(name), want)
		})
	}
}

func TestWebhooksThatTheFirstReleaseQueuedSetTheirStatuses(t *testing.T) {
	u := newUpgrade(t)
	github, heads := u.startGitHub()
	// A personal token cannot make a check run, so the first release set a status of the check's name.
	lastStatus := func(file string) string {
		states, _ := github.States(heads[file], "lensgate")
		return strings.Join(states[max(len(states)-1, 0):], "")
	}

	u.work("pull-request")
	assert.Equal(t, "the opened pull request", lastStatus("pull8.go"), "failure")
	u.work("push")
	assert.Equal(t, "the pushed branch", lastStatus("pushed.go"), "failure")
	u.work("comment")
	assert.Equal(t, "the pull request whose stored blocker was waived", lastStatus("pull7.go"), "success")
}

func TestARepeatedRequestJoinsAStoredCall(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(callsV1)); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		inv := &invocation{store: store.Disk(dir)}
		repeated := request{Repository: githubtest.Repository, PullRequest: 7, Fresh: true}
		time.Sleep(time.Minute)
		job, _ := inv.joinOrStartJob(t.Context(), repeated)
		assert.Equal(t, "the job, a minute later", job, "20000101-000000-h3rbsz")

		time.Sleep(time.Hour)
		later, _ := inv.joinOrStartJob(t.Context(), repeated)
		assert.Equal(t, "it is joined an hour later", later == job, false)
	})
}
