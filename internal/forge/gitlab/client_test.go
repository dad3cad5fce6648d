package gitlab

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/forgetest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
)

const number = 7

// A site is a stand-in with one merge request, and a client with every right.
type site struct {
	*gitlabtest.Server
	client *Client
	head   string
}

// newSite takes pairs of a path and its content, for the base and for the head.
func newSite(t *testing.T, before, after []string) site {
	s := site{Server: gitlabtest.Start(t)}
	s.Author.Commit(before...)
	s.Author.Git("checkout", "--quiet", "-b", "topic")
	s.Author.Commit(after...)
	s.head = s.Propose(number, false)
	s.client = s.open(Token{Secret: gitlabtest.Token})
	return s
}

func smallSite(t *testing.T) site {
	return newSite(t, []string{"a.go", "one\ntwo\n"}, []string{"a.go", "one\n2\n"})
}

func (s site) open(token Token) *Client {
	return must(New(s.URL+"/api/v4/", token, gitlabtest.Project))
}

func (s site) review(remarks ...forge.LineRemark) forge.Review {
	return forge.Review{Commit: s.head, Kind: forge.Commenting, Body: "A review.", Remarks: remarks}
}

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func TestConformance(t *testing.T) {
	forgetest.Conform(t, func(t *testing.T, before, after string) forgetest.Site {
		s := newSite(t, []string{forgetest.File, before}, []string{forgetest.File, after})
		return forgetest.Site{
			Forge: s.client, ReadOnly: s.open(Token{Secret: gitlabtest.ReadToken}),
			Login: gitlabtest.Bot, Writer: gitlabtest.Writer, Reader: gitlabtest.Reader, Number: number, Branch: "topic", Head: s.head,
			Say: func(thread int64, body string) { s.Say(number, thread, gitlabtest.Writer, body) },
			State: func(name string) forge.State {
				return map[string]forge.State{"running": forge.Pending, "success": forge.Passed, "failed": forge.Failed}[s.Status(number, name).Status]
			},
			Resolved: func(thread int64) (resolved bool) {
				s.Edit(func() { resolved = s.MergeRequests[number].Note(thread).Resolved })
				return resolved
			},
			LoseNextAnswer: func() { s.Edit(func() { s.LoseWrite = 1 }) },
			TrialsAreLocal: true,
		}
	})
}

func TestAddressesAndNames(t *testing.T) {
	for address, want := range map[string]string{
		"": DefaultServer, "https://example.com/gitlab/\n": "https://example.com/gitlab", "http://h:8080/api/v4/": "http://h:8080",
		"example.com": "", "ftp://example.com": "", "https://me:hunter2@example.com": "", "https://example.com/?a": "",
	} {
		got, err := Server(address)
		assert.Equal(t, address, fmt.Sprint(got, err == nil), fmt.Sprint(want, want != ""))
		assert.Lacks(t, fmt.Sprint(err), "hunter2")
	}
	for name, want := range map[string]bool{
		"a/b": true, "a/b/c/d.e": true, "_a/.b": true, "a": false, "a//b": false, "a/../b": false, "a/-/b": false, "a/b?c": false, "a/b\n": false,
	} {
		assert.Equal(t, name, CheckName(name) == nil, want)
	}
}

func TestATokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("followed, with %v", r.Header) }))
	defer other.Close()
	s := smallSite(t)
	target := other.URL
	s.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, target, http.StatusFound)
		return true
	}
	for _, token := range []Token{{Secret: gitlabtest.Token}, {Secret: gitlabtest.JobToken, OfJob: true}} {
		_, err := s.open(token).Pull(t.Context(), number)
		assert.Equal(t, "a read", errors.Is(err, errRedirected), true)
	}
	target = s.URL + "/api/v4/user"
	assert.Equal(t, "a write, even on one host", errors.Is(s.client.AddComment(t.Context(), number, "Hi."), errRedirected), true)
}

func TestARateLimitIsWaitedOutOrReported(t *testing.T) {
	s := smallSite(t)
	waits := []string{"0", "", "3600"}
	s.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		wait := waits[0]
		waits = waits[1:]
		if wait != "" {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return wait != ""
	}
	succeed(s.client.AddComment(t.Context(), number, "First."))
	err := s.client.AddComment(t.Context(), number, "Second.")
	got := fmt.Sprint(err != nil, forge.IsRefusal(err), s.client.LimitedFor() > 50*time.Minute, len(s.Notes(number)))
	assert.Equal(t, "failed, for good, limited, notes", got, "true false true 1")
}

func TestAJobsTokenReadsTheMergeRequestAndWritesNothing(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	s.MergeRequests[number].Labels = api.Labels{"a, b", "c"}
	s.Say(number, 0, gitlabtest.Writer, "/lensgate allow it is fine")
	job := s.open(Token{Secret: gitlabtest.JobToken, OfJob: true})
	pull := must(job.Pull(ctx, number))
	assert.Equal(t, "what it reads", fmt.Sprint(pull.Head, len(pull.Labels), len(must(job.Comments(ctx, number)))), s.head+"2 1")
	_, err := job.CanWrite(ctx, gitlabtest.Writer)
	for _, err := range []error{err, job.AddComment(ctx, number, "Hi."), job.SetStatus(ctx, s.head, forge.Status{Name: "a", State: forge.Passed})} {
		assert.Equal(t, fmt.Sprint(err), errors.Is(err, forge.ErrForbidden), true)
	}
}

func TestABlockedDeveloperMayNotWrite(t *testing.T) {
	s := smallSite(t)
	for login, want := range map[string]bool{gitlabtest.Blocked: false, "stranger": false, "": false, "MAINTAINER": true} {
		assert.Equal(t, login, must(s.client.CanWrite(t.Context(), login)), want)
	}
}

func TestOnlyAChangeOfWordsMakesACommandEdited(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	succeed(s.client.Review(ctx, number, s.review(forge.LineRemark{File: "a.go", Line: 2, Body: "A finding."})))
	thread := s.Notes(number)[0].ID
	reply := s.Say(number, thread, gitlabtest.Writer, "/lensgate waive it is fine")
	succeed(s.client.React(ctx, number, forge.Ref{ID: reply.ID, InThread: true}, forge.Done))
	succeed(s.client.Resolve(ctx, number, thread, true))
	read := func() string {
		remark := must(s.client.Threads(ctx, number))[0].Remarks[1]
		return fmt.Sprint(remark.Edited, remark.Acknowledged)
	}
	assert.Equal(t, "after a reaction and resolving", read(), "false true")
	s.Edit(func() { reply.Edited = true })
	assert.Equal(t, "after an edit", read(), "true true")
}

func TestTheHeadIsAsOldAsItsPush(t *testing.T) {
	s := smallSite(t)
	at := *s.Say(number, 0, gitlabtest.Writer, "/lensgate allow it is fine").CreatedAt
	assert.Equal(t, "pushed after the comment", must(s.client.Pull(t.Context(), number)).HeadRepoPushed.After(at), false)
	s.Author.Commit("b.go", "b\n")
	s.Propose(number, false)
	assert.Equal(t, "once it has moved", must(s.client.Pull(t.Context(), number)).HeadRepoPushed.After(at), true)
}

func TestComparingAndReadingFiles(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	base := strings.TrimSpace(s.Author.Git("rev-parse", "main"))
	second := s.Author.Commit("dir/b.yml", "b\n")
	s.Propose(number, false)
	fork, commits, err := s.client.Compare(ctx, base, second)
	assert.Equal(t, "the comparison", fmt.Sprintln(fork, len(commits), commits[0].ID, err), fmt.Sprintln(base, 2, s.head, nil))
	assert.Equal(t, "a file", string(must(s.client.File(ctx, "dir/b.yml", "topic"))), "b\n")

	s.Author.Git("checkout", "--quiet", "--orphan", "apart")
	apart := s.Author.Commit("c.go", "c\n")
	s.Author.Git("push", "--quiet", "origin", "apart")
	fork, _, err = s.client.Compare(ctx, base, apart)
	assert.Equal(t, "with no common commit", fmt.Sprint(fork, err), "<nil>")
	_, _, err = s.client.Compare(ctx, base, strings.Repeat("1", 40))
	assert.Equal(t, "an unknown commit is an error", err != nil, true)
}
