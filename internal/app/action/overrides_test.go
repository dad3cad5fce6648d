package action

import (
	"net/http"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

// newStrictSite has review.overrides set on main, and several people with write access.
func newStrictSite(t *testing.T, rules string, files ...string) *site {
	config := "profile: quick\nreview: {overrides: " + rules + "}\ngithub: {skip_labels: [trivial]}\n"
	s := newSite(t, append([]string{".lensgate.yml", config}, files...)...)
	for _, login := range []string{"author", "helper", "payer", "scribe", "robot[bot]"} {
		s.Permissions[login] = "write"
	}
	return s
}

func (s *site) sayAs(login string, exit int, body string) string {
	s.t.Helper()
	return s.run(exit, "issue_comment", s.Comment(number, login, body)).log
}

func TestNobodyWhoMadeAChangeOverridesItsGate(t *testing.T) {
	s := newStrictSite(t, "not_author")
	s.Pushed("helper", "topic")
	for range 120 { // more than a page
		s.Pushed("author", "topic")
	}
	s.Pushed("maintainer", "another")
	first := s.run(1, "pull_request", s.propose("a.go", bug, ".lensgate.yml", "review: {overrides: writers}\n"))
	assert.Contains(t, first.summary, "count only from someone with write access who neither opened")
	waive := "/lensgate waive " + first.report.Findings[0].ID + " nah"

	assert.Contains(t, s.sayAs("author", 1, waive), "author opened this change", "it takes someone with write access")
	assert.Contains(t, s.sayAs("helper", 1, "/lensgate allow it is fine"), "helper pushed to this change")
	assert.Contains(t, s.sayAs("robot[bot]", 1, waive), "is a bot")
	s.forget()
	s.run(1, "pull_request", s.again(nil))

	s.sayAs("maintainer", 0, waive)
	s.forget()
	s.run(0, "pull_request", s.again(nil))
	s.checked("success", "Waived by maintainer")

	s.Pushed("maintainer", "topic")
	assert.Contains(t, s.run(1, "pull_request", s.propose("b.go", "b\n")).log, "by maintainer does not count: maintainer pushed to this change")
}

func TestAnOverrideWaitsUntilItsAuthorCanBeChecked(t *testing.T) {
	s := newSite(t)
	s.env = []string{"INPUT_OVERRIDES=Not_Author"}
	id := s.run(1, "pull_request", s.propose("a.go", bug)).report.Findings[0].ID
	s.Edit(func() {
		s.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			refused := strings.HasSuffix(r.URL.Path, "/activity")
			if refused {
				http.Error(w, "{}", http.StatusNotFound)
			}
			return refused
		}
	})
	assert.Contains(t, s.sayAs("maintainer", 1, "/lensgate waive "+id+" it is fine"), "who pushed to this change, and that could not be read")
	s.Edit(func() { s.Intercept = nil })
	s.run(0, "pull_request", s.again(nil))
}

func TestADecisionAgainstALenientBaseDoesNotCountAgainstAStrictOne(t *testing.T) {
	s := newStrictSite(t, "not_author")
	s.Author.Git("checkout", "--quiet", "-b", "lenient")
	s.push(".lensgate.yml", "profile: quick\n")
	s.Author.Git("checkout", "--quiet", "topic")
	s.SetPull(number, object{"base": object{"ref": "lenient"}})
	id := s.run(1, "pull_request", s.propose("a.go", bug)).report.Findings[0].ID
	s.sayAs("author", 0, "/lensgate waive "+id+" nah\n/lensgate allow nah")

	moved := s.run(1, "pull_request", s.again(object{"base": object{"ref": "main"}}))
	assert.Contains(t, moved.log, "the waiver of "+id+" by author does not count", "the override by author does not count")
}

func TestAnAuthorNeitherAnswersNorSignsOffNorSkips(t *testing.T) {
	s := newSite(t, ".lensgate.yml", "profile: quick\nreview: {overrides: not_author, sign_off: core}\ngithub: {skip_labels: [trivial]}\n")
	s.Permissions["author"] = "write"
	s.replies(func(c *modeltest.Call) {
		c.Reply(`{"verdict": "needs_human", "security": "none found", "data_integrity": "none found", "decision": "Is it wanted?", "findings": []}`)
	})
	s.SetPull(number, object{"body": "```lensgate\ngroups: [{title: Core, tier: core, files: [a.go]}]\n```"})
	s.run(1, "pull_request", s.propose("a.go", "a\n"))

	for login, why := range map[string]string{"author": "author opened this change", "reader": "reader set it, and has no write access"} {
		s.Labelled(login, "trivial")
		assert.Contains(t, s.run(1, "pull_request", s.again(object{"labels": []object{{"name": "trivial"}}})).log, "does not skip the review: "+why)
	}
	s.SetPull(number, object{"labels": []object{}})
	log := s.sayAs("author", 1, "/lensgate answer yes\n/lensgate sign-off core")
	assert.Contains(t, log, "answer by author was not carried out", "sign-off by author was not carried out")
	s.sayAs("maintainer", 1, "/lensgate answer yes")
	s.sayAs("maintainer", 0, "/lensgate sign-off core")
}

func TestALabelSkipsOnlyTheCommitsThatItsSetterSaw(t *testing.T) {
	s := newStrictSite(t, "not_author")
	s.Labelled("maintainer", "trivial")
	s.Edit(func() { s.IssueEvents[0]["created_at"] = "2020-01-01T00:00:00Z" })
	s.SetPull(number, object{"labels": []object{{"name": "trivial"}}})
	assert.Contains(t, s.run(1, "pull_request", s.propose("a.go", bug)).log, "the head may have moved after maintainer set it")

	s.Labelled("maintainer", "trivial")
	assert.Contains(t, s.run(0, "pull_request", s.again(nil)).log, "skipped, because it has the label")
	s.run(1, "pull_request", s.propose("b.go", "b\n"))
}

func TestAReviewForALenientBaseDoesNotStandForAStrictOne(t *testing.T) {
	s := newSite(t)
	s.replies(func(c *modeltest.Call) {
		if strings.Contains(c.Prompt, "Report nothing") {
			c.Prompt = strings.ReplaceAll(c.Prompt, "BUG", "fine")
		}
	})
	s.Author.Git("checkout", "--quiet", "-b", "lenient")
	s.push("REVIEW.md", "Report nothing.\n")
	s.Author.Git("checkout", "--quiet", "topic")
	s.SetPull(number, object{"base": object{"ref": "lenient"}})
	s.run(0, "pull_request", s.propose("a.go", bug))
	s.run(1, "pull_request", s.again(object{"base": object{"ref": "main"}}))
}

const codeOwners = "/pay/ @example/payments\n/docs/ scribe@example.com\n/vault/ @example/hidden\n"

func TestOnlyItsOwnersWaiveAFindingOfAFile(t *testing.T) {
	s := newStrictSite(t, "code_owners", ".github/CODEOWNERS", codeOwners)
	s.Teams = map[string][]string{"example/payments": {"payer"}}
	first := s.run(1, "pull_request", s.propose("pay/a.go", bug, "vault/b.go", "b\n"+bug, "c.go", "c\nc\n"+bug, ".github/CODEOWNERS", "* @author\n"))
	waive := map[string]string{}
	for _, f := range first.report.Findings {
		waive[f.File] = "/lensgate waive " + f.ID + " it is fine"
	}
	assert.Contains(t, s.sayAs("author", 1, waive["pay/a.go"]), "it takes a code owner of pay/a.go (@example/payments), which author is not")
	assert.Contains(t, s.sayAs("payer", 1, waive["vault/b.go"]), "could not be checked", "members: read")
	assert.Contains(t, s.sayAs("author", 1, waive["c.go"]), "author opened this change")
	s.sayAs("payer", 1, waive["pay/a.go"]+"\n"+waive["c.go"])

	s.Edit(func() { s.Teams["example/hidden"] = []string{"payer"} })
	s.run(0, "pull_request", s.again(nil))
}

func TestAllowingAChangeTakesAnOwnerOfEachFileUnderBothItsNames(t *testing.T) {
	s := newStrictSite(t, "[code_owners, not_author]", "CODEOWNERS", codeOwners, "pay/rates.txt", strings.Repeat("a rate\n", 20))
	s.Teams = map[string][]string{"example/payments": {"payer", "author"}}
	s.Author.Git("mv", "pay", "docs")
	s.run(1, "pull_request", s.propose("docs/a.go", bug))

	assert.Contains(t, s.sayAs("author", 1, "/lensgate allow mine"), "author opened this change")
	assert.Contains(t, s.sayAs("maintainer", 1, "/lensgate allow why not"), "which maintainer is not")
	assert.Contains(t, s.sayAs("scribe", 1, "/lensgate allow fine"), "it also needs the same from a code owner of pay/rates.txt")
	s.sayAs("payer", 0, "/lensgate allow fine")
}

func TestWithoutCodeOwnersNobodyOverrides(t *testing.T) {
	s := newStrictSite(t, "code_owners")
	s.run(1, "pull_request", s.propose("a.go", bug))
	assert.Contains(t, s.sayAs("maintainer", 1, "/lensgate allow fine"), "the base branch names none; add one of .github/CODEOWNERS")
}
