package ci_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
)

const mergeRequest = 7

// A project is a GitLab stand-in whose merge request has a defect, on a branch that main has since left behind.
type project struct {
	*gitlabtest.Server
	t     *testing.T
	model *model
	env   []string // the project's CI variables
	dir   string   // the last job's checkout
}

func newProject(t *testing.T, fork bool, config string) *project {
	p := &project{Server: gitlabtest.Start(t), t: t, model: startModel(t)}
	p.env = append(p.model.env(), "OPENAI_API_KEY="+apiKey, "GITLAB_TOKEN="+gitlabtest.Token)
	p.Author.Commit(".lensgate.yml", "profile: quick\n"+config, "pay.go", sound)
	p.Author.Git("branch", "topic")
	p.Author.Commit("later.go", "package pay\n")
	p.Author.Git("checkout", "--quiet", "topic")
	p.Author.Commit("pay.go", broken)
	p.Author.Commit(".lensgate.yml", "review: {gate: never}\n") // which is not the base's, and so has no say
	p.Propose(mergeRequest, fork)
	return p
}

func (p *project) pipeline(kind string) *gitlabtest.Pipeline {
	return p.StartPipeline(mergeRequest, kind, gitlabtest.ProjectID)
}

// job runs, or retries, a pipeline's job in a new container.
func (p *project) job(pipeline *gitlabtest.Pipeline, exit int, flags ...string) ran {
	p.t.Helper()
	p.dir = p.t.TempDir()
	p.Checkout(pipeline, p.dir)
	env := slices.Concat(p.Variables(pipeline), []string{"CI_PROJECT_DIR=" + p.dir}, p.env)
	r := lensgate(p.t, env, append([]string{"-C", p.dir, "ci", "--format", "json"}, flags...)...)
	assert.Lacks(p.t, r.out+r.log, gitlabtest.Token, gitlabtest.JobToken)
	return r.exits(p.t, exit)
}

func (p *project) gate() string { return p.Status(mergeRequest, gate).Status }

func (p *project) say(thread int64, body string) {
	p.Say(mergeRequest, thread, gitlabtest.Writer, body)
}

// qualityIn returns a Code Quality report's entries, each as its severity and place.
func qualityIn(t *testing.T, dir string) string {
	var issues []struct {
		Description, Fingerprint, Severity string
		CheckName                          string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "gl-code-quality-report.json"))), &issues))
	var entries []string
	for _, issue := range issues {
		assert.Equal(t, "a required field is empty", slices.Contains([]string{issue.Description, issue.Fingerprint, issue.CheckName}, ""), false)
		entries = append(entries, fmt.Sprintf("%s %s:%d", issue.Severity, issue.Location.Path, issue.Location.Lines.Begin))
	}
	return strings.Join(entries, ", ")
}

func filesOf(r ran) (paths []string) {
	for _, file := range r.report().Files {
		paths = append(paths, file.Path)
	}
	return paths
}

func TestGitLabGatesEachKindOfPipelineInAShallowClone(t *testing.T) {
	for _, kind := range []string{gitlabtest.Detached, gitlabtest.MergedResult, gitlabtest.Train} {
		t.Run(kind, func(t *testing.T) {
			p := newProject(t, false, "")
			pipeline := p.pipeline(kind)
			r := p.job(pipeline, 1)
			assert.Equal(t, "the change", fmt.Sprint(filesOf(r)), "[.lensgate.yml pay.go]")
			assert.Equal(t, "warnings, beside that of the edited config", len(r.report().Warnings)-1, 0)
			assert.Equal(t, "status, pipelines, notes", fmt.Sprintln(p.gate(), len(p.Pipelines), len(p.Notes(mergeRequest))), "failed 1 0\n")
			assert.Equal(t, "Code Quality", qualityIn(t, p.dir), "blocker pay.go:4")
			assert.Contains(t, r.log, "retry this job")
		})
	}
}

func TestGitLabCommandsTakeEffectOnARetryAndLastToTheTrain(t *testing.T) {
	p := newProject(t, false, "")
	pipeline := p.pipeline(gitlabtest.MergedResult)
	p.job(pipeline, 1, "--comments")
	thread := p.Notes(mergeRequest)[0]
	assert.Equal(t, "the thread", fmt.Sprintln(thread.Position.NewPath, thread.Position.NewLine), "pay.go 4\n")
	calls := len(p.model.Of("correctness"))

	p.Say(mergeRequest, thread.ID, gitlabtest.Reader, "/lensgate waive I like it")
	p.Say(mergeRequest, 0, gitlabtest.Reader, "/lensgate review")
	p.job(pipeline, 1, "--comments")
	p.say(thread.ID, "/lensgate waive it is test data")
	p.job(pipeline, 0, "--comments")
	assert.Equal(t, "status, resolved, Code Quality", fmt.Sprintln(p.gate(), p.Notes(mergeRequest)[0].Resolved, qualityIn(t, p.dir)), "success true \n")
	assert.Equal(t, "calls", len(p.model.Of("correctness")), calls)

	p.Edit(func() { p.MergeRequests[mergeRequest].Notes = nil }) // the record has the waiver
	p.job(p.pipeline(gitlabtest.MergedResult), 0)
	p.job(p.pipeline(gitlabtest.Train), 0)
	assert.Equal(t, "the train's status", p.gate(), "success")
}

func TestARetryOnGitLabSaysWhyACommandWasNotCarriedOut(t *testing.T) {
	p := newProject(t, false, "")
	pipeline := p.pipeline(gitlabtest.Detached)
	p.job(pipeline, 1, "--comments")
	p.say(0, "/lensgate waive 1234abcd it is test data")
	edited := p.Say(mergeRequest, 0, gitlabtest.Writer, "/lensgate allow it is urgent")
	p.Edit(func() { edited.Edited = true })
	notes := len(p.Notes(mergeRequest))
	for range 2 {
		assert.Contains(t, p.job(pipeline, 1, "--comments").log, `no single finding has the id "1234abcd"`, "its comment was edited")
		assert.Equal(t, "replies", len(p.Notes(mergeRequest))-notes, 1)
	}
}

func TestASkippedDraftFailsTheJobIfItsStatusIsRefused(t *testing.T) {
	p := newProject(t, false, "skip: {drafts: true}\n")
	p.MergeRequests[mergeRequest].Draft = true
	p.env = append(p.env, "GITLAB_TOKEN="+gitlabtest.ReadToken)
	assert.Contains(t, p.job(p.pipeline(gitlabtest.Detached), 3).out, "it is a draft")
}

func TestAnOverrideOnGitLabIsForTheHeadThatItsAuthorSaw(t *testing.T) {
	p := newProject(t, false, "")
	p.say(0, "/lensgate allow it is urgent")
	earlier := p.pipeline(gitlabtest.Detached)
	p.Author.Commit("more.go", "package pay\n")
	p.Propose(mergeRequest, false)
	assert.Contains(t, p.job(earlier, 3).out, "superseded")
	pipeline := p.pipeline(gitlabtest.Detached)
	p.job(pipeline, 1)
	p.say(0, "/lensgate allow it is still urgent")
	p.job(pipeline, 0)
	assert.Contains(t, p.Status(mergeRequest, gate).Description, "overridden by maintainer")
}

func TestAnOverrideOnGitLabIsNotForAHeadThatCameBack(t *testing.T) {
	p := newProject(t, false, "review: {overrides: not_author}\nskip: {labels: [trivial]}\n")
	p.job(p.pipeline(gitlabtest.Detached), 1)
	p.Author.Commit("pay.go", sound)
	p.Propose(mergeRequest, false)
	p.say(0, "/lensgate allow what is left is harmless")
	p.Labelled(gitlabtest.Writer, "add", "trivial")
	p.Edit(func() { p.MergeRequests[mergeRequest].Labels = []string{"trivial"} })

	p.Author.Git("reset", "--quiet", "--hard", "HEAD^")
	p.Propose(mergeRequest, false)
	log := p.job(p.pipeline(gitlabtest.Detached), 1).log
	assert.Contains(t, log, "moved after the comment was written", "moved after maintainer set it")
}

func TestAReviewByHandOnGitLabIsMadeByOneRetry(t *testing.T) {
	p := newProject(t, false, "skip: {labels: [trivial]}\n")
	p.MergeRequests[mergeRequest].Labels = []string{"trivial"}
	pipeline := p.pipeline(gitlabtest.Detached)
	p.job(pipeline, 0)
	_, err := os.Stat(filepath.Join(p.dir, "gl-code-quality-report.json"))
	assert.Equal(t, "a skip has no Code Quality report", os.IsNotExist(err), true)
	p.React(p.Say(mergeRequest, 0, gitlabtest.Writer, "/lensgate review fresh"), gitlabtest.Reader, "thumbsup")
	p.job(pipeline, 1)
	p.job(pipeline, 1)
	assert.Equal(t, "calls", len(p.model.Of("correctness")), 1)
}

func TestABlockerOnGitLabOutlivesAForcePushAndALostRecord(t *testing.T) {
	for _, lost := range []bool{false, true} {
		p := newProject(t, false, "")
		p.job(p.pipeline(gitlabtest.MergedResult), 1)
		p.model.blind.Store(true)
		if lost {
			p.Edit(func() { clear(p.Uploads) })
		}
		p.Author.Git("commit", "--quiet", "--amend", "-m", "The same again")
		p.Propose(mergeRequest, false)
		r := p.job(p.pipeline(gitlabtest.MergedResult), 1)
		assert.Contains(t, fmt.Sprint(r.report().Gate), map[bool]string{false: "The total is always zero", true: "missing or altered"}[lost])
	}
}

func TestABlockerOnGitLabOutlivesAPushAndItsUndoing(t *testing.T) {
	p := newProject(t, false, "")
	p.job(p.pipeline(gitlabtest.MergedResult), 1)
	p.model.blind.Store(true)
	p.Author.Commit("more.go", "package pay\n")
	p.Propose(mergeRequest, false)
	p.pipeline(gitlabtest.MergedResult) // cancelled before its job starts
	p.Author.Git("reset", "--quiet", "--hard", "HEAD^")
	p.Propose(mergeRequest, false)
	p.job(p.pipeline(gitlabtest.MergedResult), 1)
	assert.Equal(t, "Code Quality", qualityIn(t, p.dir), "blocker pay.go:4")
}

func TestADraftThatNoStatusCanHoldIsReviewed(t *testing.T) {
	p := newProject(t, false, "skip: {drafts: true}\n")
	p.MergeRequests[mergeRequest].Draft = true
	r := p.job(p.pipeline(gitlabtest.Detached), 0)
	assert.Equal(t, "with a token: the status, and calls", fmt.Sprintln(p.gate(), len(p.model.Of("correctness"))), "failed 0\n")
	assert.Contains(t, r.log, "Marking a draft ready starts no pipeline")

	p.env = append(p.env, "GITLAB_TOKEN=")
	p.job(p.pipeline(gitlabtest.Detached), 1)
	p.Edit(func() {
		p.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			w.WriteHeader(http.StatusUnauthorized)
			return true
		}
	})
	p.job(p.pipeline(gitlabtest.Detached), 1)
}

func TestGitLabGatesWithOnlyTheJobsToken(t *testing.T) {
	for _, mayRead := range []bool{true, false} { // older servers refuse it the whole API
		p := newProject(t, false, "")
		p.env = append(p.env, "GITLAB_TOKEN=")
		p.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			if !mayRead {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return !mayRead
		}
		p.say(0, "/lensgate allow nobody can tell who wrote this")
		r := p.job(p.pipeline(gitlabtest.MergedResult), 1, "--comments")
		assert.Contains(t, r.log, "only CI_JOB_TOKEN", "GITLAB_TOKEN, adds the status")
		assert.Equal(t, "status and Code Quality", p.gate()+qualityIn(t, p.dir), "blocker pay.go:4")
		p.Author.Commit("pay.go", sound)
		p.Propose(mergeRequest, false)
		p.job(p.pipeline(gitlabtest.Detached), 0)
	}
}

func TestAForkOnGitLab(t *testing.T) {
	p := newProject(t, true, "")
	secrets := p.env
	p.env = nil
	r := p.job(p.StartPipeline(mergeRequest, gitlabtest.Detached, gitlabtest.ForkID), 3)
	assert.Equal(t, "in the fork, with no secrets", fmt.Sprint(filesOf(r), r.report().Model), "[.lensgate.yml pay.go]none")
	assert.Equal(t, "Code Quality is not clean", qualityIn(t, p.dir), "blocker .lensgate.yml:1")
	p.env = secrets
	p.job(p.pipeline(gitlabtest.Detached), 1, "--comments")
	assert.Equal(t, "in the parent", fmt.Sprintln(p.gate(), p.Notes(mergeRequest)[0].Position.NewLine), "failed 4\n")
}

func TestAGitLabJobWritesThroughNoLinkOfTheChange(t *testing.T) {
	p := newProject(t, false, "")
	outside := filepath.Join(t.TempDir(), "outside")
	p.Author.Link("gl-code-quality-report.json", outside)
	p.Author.Commit()
	p.Propose(mergeRequest, false)
	p.job(p.pipeline(gitlabtest.Detached), 1)
	_, err := os.Stat(outside)
	assert.Equal(t, "the link's target is missing", os.IsNotExist(err), true)
	assert.Contains(t, qualityIn(t, p.dir), "blocker pay.go:4")
}

func TestGitLabsOtherPipelines(t *testing.T) {
	p := newProject(t, false, "")
	pipeline, secrets := p.pipeline(gitlabtest.Detached), p.env
	const branch = "CI_MERGE_REQUEST_IID= CI_PIPELINE_SOURCE=push "
	for _, test := range []struct {
		variables string
		exit      int
		want      string
	}{
		{branch + "CI_COMMIT_BRANCH=topic", 1, `"pull_request": 7`},
		{branch + "CI_COMMIT_TAG=v1", 0, "a tag changes no code"},
		{branch + "CI_COMMIT_BRANCH=main CI_PIPELINE_SOURCE=schedule", 0, `"branch": "main"`},
		{branch, 2, "CI_COMMIT_BRANCH is not a branch"},
		{"CI_COMMIT_SHA=--upload-pack=x", 2, "CI_COMMIT_SHA is not a commit"},
		{"CI_MERGE_REQUEST_EVENT_TYPE=merged_result", 2, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"},
		{"CI_SERVER_URL= CI_API_V4_URL=", 2, "CI_SERVER_URL is not"},
		{"GITLAB_TOKEN=" + gitlabtest.ReadToken, 1, "neither knows earlier blockers"},
		{"GITLAB_TOKEN=expired", 2, "GITLAB_TOKEN"},
	} {
		t.Run(test.variables, func(t *testing.T) {
			p.t, p.env = t, slices.Concat(secrets, strings.Fields(test.variables))
			r := p.job(pipeline, test.exit)
			assert.Contains(t, r.out+r.log, test.want)
		})
	}
}
