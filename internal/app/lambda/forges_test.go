//go:build linux

package lambda

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/giteatest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
)

const gitLabSecret, giteaSecret = "gitlab-hook-secret", "gitea-hook-secret"

// post delivers a request to the function's URL.
func (fn *function) post(headers object, body []byte) (status int, text string, err error) {
	var response struct {
		StatusCode int
		Body       string
	}
	err = fn.invoke(object{"requestContext": object{}, "body": string(body), "headers": headers}, &response)
	return response.StatusCode, response.Body, err
}

func (fn *function) answerTo(headers object, body []byte) string {
	fn.t.Helper()
	status, text, err := fn.post(headers, body)
	fn.must(err)
	return fmt.Sprint(status, " ", text)
}

func fromGitLab(hook string) object {
	return object{"x-gitlab-event": hook + " Hook", "x-gitlab-token": gitLabSecret}
}

func gitLabWithADefect(t *testing.T) (s *gitlabtest.Server, env []string) {
	s = gitlabtest.Start(t)
	s.Author.Commit(".lensgate.yml", quick)
	s.Author.Git("checkout", "--quiet", "-b", "topic")
	s.Author.Commit("a.go", bug)
	s.Propose(7, false)
	return s, []string{"GITLAB_SERVER_URL=" + s.URL, "GITLAB_TOKEN=" + gitlabtest.Token, "GITLAB_WEBHOOK_SECRET=" + gitLabSecret}
}

func TestGitLabsWebhooksGateAMergeRequest(t *testing.T) {
	f := newFleet(t, byMarks)
	s, env := gitLabWithADefect(t)
	fn := f.function(append(env, "LENSGATE_COMMENTS=true", "LENSGATE_REPOSITORIES=gitlab:example/**")...)
	serve := func(hook string, body []byte, want string) {
		t.Helper()
		assert.Contains(t, fn.answerTo(fromGitLab(hook), body), "202 queued")
		assert.Equal(t, "messages", fn.drain(), 1)
		assert.Equal(t, "the status after the "+hook, s.Status(7, "lensgate/gate").Status, want)
	}
	s.StartPipeline(7, gitlabtest.MergedResult, gitlabtest.ProjectID)
	serve("Merge Request", s.MergeRequestHook(7), "failed")
	thread := s.Notes(7)[0]
	assert.Equal(t, "the thread", fmt.Sprintln(thread.Position.NewPath, thread.Position.NewLine), "a.go 1\n")

	calls, notes := len(f.model.Of("correctness")), len(s.Notes(7))
	serve("Pipeline", s.PipelineHook(s.StartPipeline(7, gitlabtest.MergedResult, gitlabtest.ProjectID)), "failed")
	assert.Equal(t, "a new pipeline's calls and notes", fmt.Sprint(len(f.model.Of("correctness")), len(s.Notes(7))), fmt.Sprint(calls, notes))

	serve("Note", s.NoteHook(7, s.Say(7, thread.ID, gitlabtest.Reader, "/lensgate waive it is fine")), "failed")
	serve("Note", s.NoteHook(7, s.Say(7, thread.ID, gitlabtest.Writer, "/lensgate waive it is test data")), "success")
	assert.Contains(t, s.Notes(7)[0].Body, "**Waived** by maintainer")

	s.Author.Commit("b.go", "y // BUG correctness high: Also broken\n")
	s.Propose(7, false)
	serve("Merge Request", s.MergeRequestHook(7), "failed")
	serve("Pipeline", s.PipelineHook(s.StartBranchPipeline(7)), "failed")
	serve("Note", s.NoteHook(7, s.Say(7, 0, gitlabtest.Writer, "/lensgate allow it is urgent")), "success")

	project := "gitlab:" + gitlabtest.Project
	assert.Equal(t, "on demand", fn.ask(object{"repository": project, "base": "main", "head": "topic"}).Verdict, "needs_work")
	assert.Lacks(t, fn.logged(), gitlabtest.Token, gitLabSecret)
}

func TestEachForgeHasItsOwnSecretAllowListAndState(t *testing.T) {
	f := newFleet(t, byMarks)
	f.repository(shop, quick)
	s, env := gitLabWithADefect(t)
	fn := f.function(append(env, "LENSGATE_REPOSITORIES=example/**,gitlab:other/*,gitea:example/*")...)
	opened, onGitHub := s.MergeRequestHook(7), f.propose(shop, 7, "a.go", bug)
	borrowed := bytes.ReplaceAll(onGitHub, []byte(`"`+shop+`"`), []byte(`"gitlab:other/shop"`))
	for i, test := range []struct {
		headers object
		body    []byte
		want    string
	}{
		{object{"x-gitlab-event": "Merge Request Hook"}, opened, "401 "},
		{object{"x-gitlab-event": "Merge Request Hook", "x-gitlab-token": hookSecret}, opened, "401 "},
		{object{"x-gitea-event": "pull_request", "x-github-event": "pull_request", "x-hub-signature-256": signature(onGitHub)}, onGitHub, "401 "},
		{object{"x-github-event": "pull_request", "x-hub-signature-256": signature(borrowed)}, borrowed, "403 "},
		// GitLab would switch the webhook off after a few errors.
		{fromGitLab("Merge Request"), opened, "200 refused: gitlab:" + gitlabtest.Project + " is not served here"},
		{fromGitLab("Merge Request"), []byte("{"), "200 refused"},
		{fromGitLab("Issue"), []byte("{}"), "200 nothing to do"},
	} {
		assert.Contains(t, fmt.Sprint("delivery ", i, ": ", fn.answerTo(test.headers, test.body)), test.want)
	}
	assert.Equal(t, "messages", fn.drain(), 0)
	assert.Contains(t, fmt.Sprint(fn.invoke(object{"repository": "gitea:" + shop, "pull_request": 7}, new(answer))), "GITEA_SERVER_URL")

	// This is a message as releases that knew only GitHub queued it.
	queued := fmt.Sprintf(`{"version":1,"job":"0123456789ab","event":{"name":"pull_request","repository":%q,"number":7,"head":%q}}`,
		githubtest.Repository, f.head(7))
	_, err := f.sqs.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: f.queue, MessageBody: aws.String(queued)})
	f.must(err)
	fn.drain()
	f.checked("failure", "Broken")
	assert.Equal(t, "reviews under each name", fmt.Sprint(len(f.state(shop, 7).Reviews), len(f.state("gitlab:"+shop, 7).Reviews)), "1 0")
}

func TestARealGiteaDeliversItsWebhooks(t *testing.T) {
	f := newFleet(t, byMarks)
	repo := giteatest.Start(t).NewRepo(t, ".lensgate.yml", quick)
	fn := f.function("GITEA_SERVER_URL="+repo.URL, "GITEA_TOKEN="+repo.Tokens[giteatest.Bot], "GITEA_WEBHOOK_SECRET="+giteaSecret,
		"LENSGATE_COMMENTS=true", "LENSGATE_REPOSITORIES=gitea:acme/*")
	var turn sync.Mutex // the emulator takes one invocation at a time
	var queued []string
	// This does what a function's URL does.
	door := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		headers := object{}
		for name := range r.Header {
			headers[strings.ToLower(name)] = r.Header.Get(name)
		}
		turn.Lock()
		defer turn.Unlock()
		status, text, err := fn.post(headers, body)
		if err != nil || status >= http.StatusMultipleChoices {
			t.Errorf("the %s delivery: %d %s %v", headers["x-gitea-event"], status, text, err)
		}
		var payload struct{ Action string }
		if json.Unmarshal(body, &payload) == nil && status == http.StatusAccepted {
			queued = append(queued, payload.Action)
		}
		w.WriteHeader(max(status, http.StatusOK))
	}))
	defer door.Close()
	serve := func(action string) {
		t.Helper()
		repo.Await("the delivery of "+action, func() bool {
			turn.Lock()
			defer turn.Unlock()
			if !slices.Contains(queued, action) {
				return false
			}
			queued = nil
			return fn.drain() > 0
		})
	}
	repo.Hook(door.URL, giteaSecret)
	repo.Protect("lensgate/gate")

	pull := repo.Propose("topic", "a.go", bug)
	serve("opened")
	state, _ := pull.Status("lensgate/gate")
	assert.Equal(t, "status, refused, threads", fmt.Sprintln(state, pull.Merge() != "", len(pull.Remarks())), "failure true 1\n")

	pull.Reply(giteatest.Writer, pull.Remarks()[0].ID, "/lensgate waive it is test data")
	serve("created")
	state, _ = pull.Status("lensgate/gate")
	assert.Equal(t, "after a waiver in the thread", state, "success")

	pull.Push("a.go", "fixed\n")
	serve("synchronized")
	assert.Equal(t, "the merge's refusal", pull.Merge(), "")
	reviews := func(name string) int { return len(f.state(name, pull.Number).Reviews) }
	assert.Equal(t, "reviews under its own name, and under GitHub's", fmt.Sprint(reviews("gitea:"+repo.Name) > 0, reviews(repo.Name)), "true 0")
}
