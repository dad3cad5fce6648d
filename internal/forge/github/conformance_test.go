package github

import (
	"net/http"
	"slices"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/testkit/forgetest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
)

func TestConformance(t *testing.T) {
	forgetest.Conform(t, func(t *testing.T, before, after string) forgetest.Site {
		const number = 7
		s := githubtest.Start(t)
		s.Author.Commit(forgetest.File, before)
		s.Author.Git("checkout", "--quiet", "-b", "topic")
		head := s.Author.Commit(forgetest.File, after)
		s.Author.Git("push", "--quiet", "origin", "main", "topic")
		s.SetPull(number, githubtest.Object{"head": githubtest.Object{"sha": head}})
		open := func(token string) *Client {
			client, err := New(s.URL+"/api/v3", token, githubtest.Repository)
			if err != nil {
				t.Fatal(err)
			}
			return client
		}
		return forgetest.Site{
			Forge: open(githubtest.Token), ReadOnly: open(githubtest.ReadToken),
			Login: githubtest.Bot, Writer: "maintainer", Reader: "reader", Number: number, Branch: "topic", Head: head,
			Say: func(thread int64, body string) {
				if thread == 0 {
					s.Comment(number, "maintainer", body)
				} else {
					s.Reply(number, int(thread), "maintainer", body)
				}
			},
			State: func(name string) forge.State {
				states, _ := s.States(head, name)
				return forge.State(states[len(states)-1])
			},
			Resolved: func(thread int64) (resolved bool) {
				s.Edit(func() {
					resolved = slices.ContainsFunc(s.Remarks, func(r githubtest.Object) bool { return r["id"] == int(thread) && r["resolved"] == true })
				})
				return resolved
			},
			LoseNextAnswer: func() {
				s.Edit(func() {
					s.Lose = func(*http.Request) bool {
						s.Lose = nil
						return true
					}
				})
			},
		}
	})
}
