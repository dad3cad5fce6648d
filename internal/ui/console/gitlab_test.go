package console

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/gitlab"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

func TestABatchReachesGitLabOnceAndRunsNoQuickAction(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	server := gitlabtest.Start(t)
	server.Author.Commit("list.txt", numbered(9, nil))
	server.Author.Git("checkout", "--quiet", "-b", "topic")
	server.Author.Commit("list.txt", numbered(9, map[int]string{5: "fifth"}))
	head := server.Propose(7, false)
	client, err := gitlab.New(server.URL, gitlab.Token{Secret: gitlabtest.Token}, gitlabtest.Project)
	if err == nil {
		remarks := []forge.LineRemark{{File: "list.txt", Line: 4, Body: "Right?"}}
		err = client.Review(t.Context(), 7, forge.Review{Commit: head, Remarks: remarks})
	}
	if err != nil {
		t.Fatal(err)
	}
	s := &site{Repo: server.Author, t: t}
	s.Env = append(s.Env, "GITLAB_SERVER_URL="+server.URL, "GITLAB_TOKEN="+gitlabtest.Token)
	s.Git("remote", "set-url", "origin", server.URL+"/"+gitlabtest.Project+".git")
	s.serve()
	s.draft(desk.Draft{File: "list.txt", Line: 5, Body: "/merge"})
	s.draft(desk.Draft{File: "list.txt", Line: 5, Old: true, Body: "This was fine"})
	s.draft(desk.Draft{ReplyTo: server.Notes(7)[0].ID, Body: "It is"})

	b.open(s.url + "changes")
	b.sees(`[data-new="4"] + .said`, "Right?")
	b.fillBox()
	b.click("#box .main")
	b.sees("#box .error", "cannot request changes")
	b.counts("#box .main:enabled", 1)
	server.Edit(func() { server.LoseWrite = 1 })
	b.click("#box [value=COMMENT]")
	b.counts("#box [value=COMMENT]:checked", 1)
	b.click("#box .main:enabled")
	b.sees("#box .error", "the rest are kept", "502")
	b.counts("#box .main:enabled", 1)
	b.click("#box .main:enabled")
	b.sees("#sent", "with 2 drafts")

	var notes []string
	for _, note := range server.Notes(7) {
		text, _, _ := strings.Cut(note.Body, "\n")
		notes = append(notes, text)
	}
	slices.Sort(notes)
	assert.Equal(t, "notes", strings.Join(notes, ", "), "It is, Not yet, Right?, This was fine, \u200B/merge")
	assert.Equal(t, "quick actions", fmt.Sprint(server.Ran), "[]")
}
