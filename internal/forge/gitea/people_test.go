package gitea

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/giteatest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func saysWhoPushedAndLabelled(t *testing.T, s *giteatest.Server) {
	r := s.NewRepo(t, "a.go", "one\n")
	pull, client := r.Propose("topic", "a.go", "two\n"), clientOf(r, giteatest.Bot)
	pushers := func() string {
		logins := must(client.Pushers(t.Context(), pull.Number))
		return strings.TrimSpace(strings.Join(slices.Compact(slices.Sorted(slices.Values(logins))), " "))
	}
	r.Author.Git("push", "--quiet", s.GitURL(giteatest.Owner, r.Name), "topic:another")
	assert.Equal(t, "at first", pushers(), "maintainer")

	r.Author.Commit("a.go", "three\n")
	r.Author.Git("push", "--quiet", s.GitURL(giteatest.Owner, r.Name), "topic")
	r.Await("the owner's push", func() bool { return pushers() == "acme maintainer" })
	r.Author.Git("commit", "--quiet", "--amend", "--message", "Reworded")
	pull.ForcePush()
	assert.Equal(t, "after another's force push", pushers(), "acme maintainer")

	var label struct{ ID int }
	r.Do(giteatest.Owner, "POST /labels", giteatest.Object{"name": "Trivial", "color": "#00aa00"}, &label)
	labels, body := fmt.Sprintf(" /issues/%d/labels", pull.Number), giteatest.Object{"labels": []int{label.ID}}
	r.Do(giteatest.Owner, "POST"+labels, body, nil)
	assert.Equal(t, "who set it", must(client.Labeller(t.Context(), pull.Number, "trivial")).Login, giteatest.Owner)
	assert.Equal(t, "has no time", must(client.Labeller(t.Context(), pull.Number, "trivial")).At.IsZero(), false)
	r.Do(giteatest.Writer, "DELETE"+labels, nil, nil)
	_, err := client.Labeller(t.Context(), pull.Number, "trivial")
	assert.Contains(t, fmt.Sprint(err), "does not say who set it")
	r.Do(giteatest.Writer, "POST"+labels, body, nil)
	assert.Equal(t, "who set it again", must(client.Labeller(t.Context(), pull.Number, "trivial")).Login, giteatest.Writer)
}

func saysWhoIsInATeam(t *testing.T, s *giteatest.Server) {
	s.Call(t, giteatest.Owner, "POST /orgs", giteatest.Object{"username": "bank"}, nil)
	var team struct{ ID int }
	s.Call(t, giteatest.Owner, "POST /orgs/bank/teams", giteatest.Object{
		"name": "payments", "permission": "write", "units_map": giteatest.Object{"repo.code": "write"},
	}, &team)
	join := func(login string) {
		s.Call(t, giteatest.Owner, fmt.Sprintf("PUT /teams/%d/members/%s", team.ID, login), nil, nil)
	}
	client := must(New(s.URL, s.Tokens[giteatest.Bot], "bank/shop"))
	isOwner := func(login, owner string) string { return fmt.Sprint(client.IsOwner(t.Context(), login, owner)) }

	join(giteatest.Writer)
	assert.Contains(t, isOwner(giteatest.Writer, "@bank/payments"), "false", "hidden from this token")
	join(giteatest.Bot)
	assert.Equal(t, "a member", isOwner(giteatest.Writer, "@bank/payments"), "true <nil>")
	assert.Equal(t, "a stranger", isOwner(giteatest.Reader, "@bank/payments"), "false <nil>")
	assert.Contains(t, isOwner(giteatest.Writer, "@bank/typo"), "false", "has no team typo")
	assert.Equal(t, "by name", isOwner(giteatest.Reader, "@Reader"), "true <nil>")
}

const ownersFile = `.*\\.go @go # but not @nobody
pay/.* @bank/payments	@go
!(pay|docs)/.* @rest
my\ \#1 @spaces
*.js @invalid
`

func TestCodeOwnersFollowGiteasRules(t *testing.T) {
	owners := new(Client).ParseOwners(ownersFile)
	for path, want := range map[string]string{
		"pay/a.go": "[[@bank/payments @go]]", "x/a.go": "[[@go @rest]]", "docs/ago": "[]", "docs/a.go.txt": "[]", "my #1": "[[@rest @spaces]]",
	} {
		assert.Equal(t, path, fmt.Sprint(owners(path)), want)
	}
}

func FuzzEveryLineOfCodeOwnersCounts(f *testing.F) {
	seeded.Corpus(f, ownersFile)
	f.Fuzz(func(t *testing.T, text string) {
		owners := new(Client).ParseOwners("pay/.* @first\n" + text)("pay/a.go")
		assert.Equal(t, "the first line counts", slices.Contains(owners[0], "@first"), true)
	})
}
