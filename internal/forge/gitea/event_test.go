package gitea

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/giteatest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func signsWebhooks(t *testing.T, s *giteatest.Server) {
	const secret = "s3cret"
	events := make(chan forge.Event, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asForgejo := func(name string) string {
			return r.Header.Get(strings.NewReplacer("Forgejo", "Gitea", "Gitea", "None").Replace(name))
		}
		got := fmt.Sprint(ValidSignature(r.Header.Get, body, secret), ValidSignature(asForgejo, body, secret),
			ValidSignature(r.Header.Get, append(body, ' '), secret), ValidSignature(r.Header.Get, body, "other"))
		event, err := ParseEvent(EventName(r.Header.Get), body)
		if got != "true true false false" || err != nil {
			t.Errorf("signatures %s, error %v", got, err)
		}
		if event.Ignored == "" && event.Kind != forge.Pushed {
			events <- event
		}
	}))
	defer receiver.Close()
	next := func() forge.Event {
		select {
		case event := <-events:
			return event
		case <-time.After(2 * time.Minute):
			panic("no webhook came")
		}
	}
	r := s.NewRepo(t, "a", "0")
	r.Hook(receiver.URL, secret)
	p := r.ProposeFromFork("topic", "a", "1")
	e := next()
	assert.Equal(t, "opened", fmt.Sprintln(e.Kind, e.Repository, e.Number, e.Head, e.NoSecrets, e.Pull.Branch),
		fmt.Sprintln(forge.Proposed, r.Name, p.Number, p.Head, true, "topic"))
	p.Push("a", "2")
	assert.Equal(t, "the new head", next().Head, p.Head)

	edit := fmt.Sprint("PATCH /pulls/", p.Number)
	r.Do(giteatest.Writer, edit, giteatest.Object{"body": "Only prose."}, nil)
	p.Comment(giteatest.Writer, "No command.")
	r.Do(giteatest.Writer, edit, giteatest.Object{"title": "WIP: change"}, nil)
	assert.Equal(t, "a draft", next().Pull.Draft, true)
	p.Comment(giteatest.Writer, "/lensgate allow it is fine")
	e = next()
	assert.Equal(t, "a command", fmt.Sprintln(e.Number, e.Comment.Author, e.Comment.Commands), "1 maintainer [{allow it is fine}]\n")
}

func TestAnEmptySecretOrSignatureIsNeverValid(t *testing.T) {
	const ofNothing = "b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad"
	assert.Equal(t, "no secret", ValidSignature(func(string) string { return ofNothing }, nil, ""), false)
	assert.Equal(t, "no signature", ValidSignature(func(string) string { return "" }, nil, "s3cret"), false)
}

func TestARedirectToAnotherHostIsNotFollowed(t *testing.T) {
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	_, err := must(New(server.URL, "token", "acme/shop")).Pull(t.Context(), 1)
	assert.Equal(t, "reached, and told", fmt.Sprint(reached.Load(), strings.Contains(fmt.Sprint(err), "gets no token")), "false true")
}

func FuzzParseEvent(f *testing.F) {
	head := strings.Repeat("a", 40)
	seeded.Corpus(f,
		`{"ref":"refs/heads/main","before":"`+head+`","after":"`+head+`","commits":[{"id":"`+head+`"}],"total_commits":1}`,
		`{"action":"edited","changes":{"body":{"from":"x"}},"pull_request":{"number":1,"labels":[null],"head":{"sha":"`+head+`"}}}`,
		`{"action":"created","is_pull":true,"issue":{"number":1},"comment":{"id":2,"body":"/lensgate review","user":null}}`)
	f.Fuzz(func(t *testing.T, data string) {
		for _, name := range []string{"push", "pull_request", "issue_comment"} {
			e, err := ParseEvent(name, []byte(data))
			if err == nil && e.Ignored == "" && !forge.IsCommit(e.Head) && (e.Comment == nil || e.Number <= 0) {
				t.Errorf("read %+v", e)
			}
		}
	})
}
