package gitlab

import (
	"fmt"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestPushersComeFromNotesAndFromEventsOfThisBranch(t *testing.T) {
	s := site{Server: gitlabtest.Start(t)}
	s.Author.Commit("a.go", "one\n")
	s.Author.Git("checkout", "--quiet", "-b", "topic")
	s.Author.Commit("a.go", "two\n")
	s.Pushed("former", "created", "topic")
	s.Pushed("former", "removed", "topic")
	s.Pushed("early", "created", "topic")
	s.Pushed("elsewhere", "pushed", "another")
	s.Propose(number, false)
	s.Say(number, 0, gitlabtest.Reader, "added 1 commit")
	note := s.Say(number, 0, gitlabtest.Writer, "added 2 commits\n\n<ul></ul>")
	s.Edit(func() { s.MergeRequests[number].Note(note.ID).System = true })

	assert.Equal(t, "pushers", fmt.Sprint(s.open(Token{Secret: gitlabtest.Token}).Pushers(t.Context(), number)), "[maintainer early] <nil>")
	_, err := s.open(Token{Secret: gitlabtest.JobToken, OfJob: true}).Pushers(t.Context(), number)
	assert.Equal(t, "a job's token is not told", err != nil, true)
}

func TestTheLastToAddALabelSetIt(t *testing.T) {
	s := smallSite(t)
	labeller := func() string {
		set, err := s.client.Labeller(t.Context(), number, "trivial")
		assert.Equal(t, "has no time", set.At.IsZero(), err != nil)
		return fmt.Sprint(set.Person, err)
	}
	s.Labelled(gitlabtest.Writer, "add", "Trivial")
	s.Labelled(gitlabtest.Reader, "add", "other")
	assert.Equal(t, "at first", labeller(), "{maintainer false} <nil>")
	s.Labelled(gitlabtest.Reader, "remove", "Trivial")
	assert.Contains(t, labeller(), "does not say")
	s.Labelled(gitlabtest.Reader, "add", "Trivial")
	assert.Equal(t, "at last", labeller(), "{reporter false} <nil>")
}

func TestOwnersAreUsersGroupsRolesAndAddresses(t *testing.T) {
	s := smallSite(t)
	for owner, want := range map[string]string{
		"@Maintainer": "true <nil>", "@reporter": "false <nil>", "@" + gitlabtest.Group: "true <nil>",
		"@@maintainers": "true <nil>", "@@developer": "false <nil>", "maintainer@example.com": "true <nil>", "other@example.com": "false <nil>",
		"@secret": "false the group @secret is unknown, or hidden from this token",
	} {
		assert.Equal(t, owner, fmt.Sprint(s.client.IsOwner(t.Context(), gitlabtest.Writer, owner)), want)
	}
	assert.Equal(t, "no member", fmt.Sprint(s.client.IsOwner(t.Context(), gitlabtest.Reader, "@"+gitlabtest.Group)), "false <nil>")
}

const ownersFile = `# A comment by @nobody
*.rb @ruby
!/vendor/
/vendor/keep.rb @late
/docs/* @docs # and @inline
api/README.md @readme
my\ files/ @spaces

[Payments][2] @example/payments
/pay/
/pay/rates.rb @rates

^[Optional] @curious
*.md

^[payments]
/bank/ @bank
`

func TestCodeOwnersFollowGitLabsRules(t *testing.T) {
	owners := new(Client).ParseOwners(ownersFile)
	for path, want := range map[string]string{
		"x/.a.rb": "[[@ruby]]", "vendor/keep.rb": "[]", "docs/a.txt": "[[@docs @inline]]", "docs/deep/a.md": "[]",
		"x/api/README.md": "[[@readme]]", "x/my files/y/a": "[[@spaces]]",
		"pay/x/a.rb": "[[@ruby] [@example/payments]]", "pay/rates.rb": "[[@ruby] [@rates]]", "x/pay/a": "[]", "bank/a": "[[@bank]]",
	} {
		assert.Equal(t, path, fmt.Sprint(owners(path)), want)
	}
}

func FuzzALaterSectionLeavesTheFirstAlone(f *testing.F) {
	seeded.Corpus(f, ownersFile)
	f.Fuzz(func(t *testing.T, text string) {
		owners := new(Client).ParseOwners("/pay/ @first\n[Rest]\n" + text)("pay/a.rb")
		assert.Equal(t, "the first group", fmt.Sprint(owners[0]), "[@first]")
	})
}
