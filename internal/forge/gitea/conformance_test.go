package gitea

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/forgetest"
	"github.com/lensgate/lensgate/internal/testkit/giteatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func clientOf(r *giteatest.Repo, login string) *Client {
	return must(New(r.URL, r.Tokens[login], r.Name))
}

func TestARealServer(t *testing.T) {
	s := giteatest.Start(t)
	for name, test := range map[string]func(*testing.T, *giteatest.Server){
		"conforms":                        conforms,
		"names the merge base":            namesTheMergeBase,
		"keeps only our own records":      keepsOnlyOurOwnRecords,
		"says what came after a comment":  saysWhatCameAfterAComment,
		"tells readers from writers":      tellsReadersFromWriters,
		"says who pushed and labelled":    saysWhoPushedAndLabelled,
		"says who is in a team":           saysWhoIsInATeam,
		"keeps threads and drafts apart":  keepsThreadsAndDraftsApart,
		"signs the webhooks that we read": signsWebhooks,
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

// lossyProxy passes requests on. Once lose is set, it drops the answer to the next write.
func lossyProxy(t *testing.T, server string, lose *atomic.Bool) string {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method != http.MethodGet && lose.Swap(false) {
			response.StatusCode = http.StatusBadGateway
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return front.URL
}

func conforms(t *testing.T, s *giteatest.Server) {
	forgetest.Conform(t, func(t *testing.T, before, after string) forgetest.Site {
		t.Parallel() // most of the time is spent waiting for the server's queues
		p := s.NewRepo(t, forgetest.File, before).Propose("topic", forgetest.File, after)
		var lose atomic.Bool
		return forgetest.Site{
			Forge:    must(New(lossyProxy(t, s.URL, &lose), s.Tokens[giteatest.Bot], p.Name)),
			ReadOnly: must(New(s.URL+"/api/v1/", s.ReadToken, p.Name)),
			Login:    giteatest.Bot, Writer: giteatest.Writer, Reader: giteatest.Reader, Number: p.Number, Branch: p.Branch, Head: p.Head,
			Say: func(thread int64, body string) {
				if thread == 0 {
					p.Comment(giteatest.Writer, body)
				} else {
					p.Reply(giteatest.Writer, thread, body)
				}
			},
			State: func(name string) forge.State {
				state, _ := p.Status(name)
				return forge.State(state)
			},
			LoseNextAnswer: func() { lose.Store(true) },
			TrialsAreLocal: true,
		}
	})
}

func namesTheMergeBase(t *testing.T, s *giteatest.Server) {
	r := s.NewRepo(t, "a", "0")
	git := r.Author
	root := strings.TrimSpace(git.Git("rev-parse", "HEAD"))
	merged := git.Commit("a", "1")
	tip := git.Commit("a", "2")
	git.Git("checkout", "--quiet", "-b", "topic", root)
	plain := git.Commit("b", "1")
	git.Git("merge", "--quiet", "--no-edit", merged)
	head := git.Commit("b", "2")
	git.Git("checkout", "--quiet", "--orphan", "unrelated")
	unrelated := git.Commit("c", "1")
	git.Git("push", "--quiet", "origin", "main", "topic", "unrelated")

	for _, want := range []struct {
		what, head, fork string
		commits          int
	}{{"a branch", plain, root, 1}, {"one that merged its base", head, merged, 3}, {"an ancestor", merged, merged, 0}, {"no shared history", unrelated, "", 0}} {
		fork, commits, err := clientOf(r, giteatest.Bot).Compare(t.Context(), tip, want.head)
		assert.Equal(t, want.what, fmt.Sprint(fork, len(commits), err), fmt.Sprint(want.fork, want.commits, nil))
	}
	assert.Equal(t, "a file", string(must(clientOf(r, giteatest.Bot).File(t.Context(), "a", ""))), "2")
}

func keepsOnlyOurOwnRecords(t *testing.T, s *giteatest.Server) {
	ctx := t.Context()
	p := s.NewRepo(t, "a", "0").Propose("topic", "a", "1")
	first, longest := p.Head, strings.Repeat("x", maxText)
	ours := must(clientOf(p.Repo, giteatest.Bot).Keep(ctx, first, "record", longest))
	theirs := must(clientOf(p.Repo, giteatest.Writer).Keep(ctx, first, "record", "planted"))
	for range perPage {
		must(clientOf(p.Repo, giteatest.Bot).Keep(ctx, first, "record", "later"))
	}
	p.Author.Git("reset", "--quiet", "--hard", "main")
	p.Push("a", "2")

	client := clientOf(p.Repo, giteatest.Bot)
	assert.Equal(t, "the heads", fmt.Sprint(must(client.FormerHeads(ctx, p.Number))[:2]), fmt.Sprint([]string{p.Head, first}))
	assert.Equal(t, "our record", must(client.Kept(ctx, first, ours)), longest)
	_, err := client.Kept(ctx, first, theirs)
	assert.Equal(t, "another's", errors.Is(err, forge.ErrGone), true)
	statuses := must(client.OwnStatuses(ctx, first, "record"))
	assert.Equal(t, "our statuses", fmt.Sprint(len(statuses), statuses[0].Text == longest), fmt.Sprint(perPage+1, true))
}

func saysWhatCameAfterAComment(t *testing.T, s *giteatest.Server) {
	p := s.NewRepo(t, "a", "0").Propose("topic", "a", "1")
	p.Author.Git("push", "--quiet", "origin", "main:release")
	comment := func() forge.Moment {
		return forge.Moment{ID: int64(p.Comment(giteatest.Owner, "Fine.")["id"].(float64))}
	}
	moved := func(since forge.Moment) bool {
		return must(clientOf(p.Repo, giteatest.Bot).MovedSince(t.Context(), p.Number, since))
	}

	first := comment()
	p.Push("a", "2")
	second := comment()
	assert.Equal(t, "since the comments before and after a push", fmt.Sprint(moved(first), moved(second)), "true false")
	p.Do(giteatest.Writer, fmt.Sprint("PATCH /pulls/", p.Number), giteatest.Object{"base": "release"}, nil)
	assert.Equal(t, "with another base", moved(second), true)
}

// The server gives the permission "none" for a team that writes, and lets a team that reads be assigned.
func tellsReadersFromWriters(t *testing.T, s *giteatest.Server) {
	asOwner := func(route string, body any) { s.Call(t, giteatest.Owner, route, body, nil) }
	addTeam := func(permission, login string) (members string) {
		var team struct{ ID int }
		s.Call(t, giteatest.Owner, "POST /orgs/corp/teams", giteatest.Object{
			"name": permission, "permission": permission, "includes_all_repositories": true,
			"units_map": giteatest.Object{"repo.code": permission, "repo.pulls": permission},
		}, &team)
		members = fmt.Sprintf("PUT /teams/%d/members/", team.ID)
		asOwner(members+login, nil)
		return members
	}
	client := must(New(s.URL, s.Tokens[giteatest.Bot], "corp/shop"))
	writers := func() (answers string) {
		for _, login := range []string{giteatest.Owner, giteatest.Writer, giteatest.Reader, "nobody"} {
			allowed, err := client.CanWrite(t.Context(), login)
			answers += map[bool]string{true: "yes", false: "no"}[allowed] + map[bool]string{true: "? ", false: " "}[err != nil]
		}
		return answers
	}
	asOwner("POST /orgs", giteatest.Object{"username": "corp"})
	asOwner("POST /orgs/corp/repos", giteatest.Object{"name": "shop", "private": true, "auto_init": true})
	asOwner("PUT /repos/corp/shop/collaborators/"+giteatest.Bot, giteatest.Object{"permission": "write"})
	writing := addTeam("write", giteatest.Writer)
	assert.Equal(t, "while every team writes", writers(), "yes yes no no ")
	addTeam("read", giteatest.Reader)
	assert.Equal(t, "with a team that reads", writers(), "no? no? no? no ")
	asOwner(writing+giteatest.Bot, nil)
	assert.Equal(t, "as a member", writers(), "no? yes no? no ")
	asOwner("PUT /repos/corp/shop/collaborators/"+giteatest.Bot, giteatest.Object{"permission": "admin"})
	assert.Equal(t, "as an administrator too", writers(), "yes yes no no ")
}

func keepsThreadsAndDraftsApart(t *testing.T, s *giteatest.Server) {
	ctx := t.Context()
	p := s.NewRepo(t, "a", "0\n").Propose("topic", "a", "1\n")
	draft := func(login, body string) {
		remarks := []giteatest.Object{{"path": "a", "new_position": 1, "body": body}}
		p.Do(login, fmt.Sprintf("POST /pulls/%d/reviews", p.Number), giteatest.Object{"body": "Draft.", "comments": remarks}, nil)
	}
	finding := forge.LineRemark{File: "a", Line: 1, Body: findingMark + "-->"}
	review := forge.Review{Commit: p.Head, Kind: forge.Commenting, Remarks: []forge.LineRemark{finding, finding}}

	draft(giteatest.Writer, "Not yet.")
	err := clientOf(p.Repo, giteatest.Writer).Review(ctx, p.Number, review)
	assert.Equal(t, "a person's draft is not published", strings.Contains(fmt.Sprint(err), "pending review"), true)

	draft(giteatest.Bot, finding.Body)
	client := clientOf(p.Repo, giteatest.Bot)
	assert.Equal(t, "the error", client.Review(ctx, p.Number, review), nil)
	p.Reply(giteatest.Owner, must(client.Threads(ctx, p.Number))[0].ID, "/lensgate waive it is fine")
	var threads []string
	for _, thread := range must(client.Threads(ctx, p.Number)) {
		threads = append(threads, fmt.Sprint(thread.Remarks[0].Author, len(thread.Remarks)))
	}
	assert.Equal(t, "two findings on a line, and a reply to either", fmt.Sprint(threads), "[lensgate1 lensgate1 acme1]")
}
