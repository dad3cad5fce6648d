package action

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

func (s *site) description() string { return fmt.Sprint(s.SetPull(number, nil)["body"]) }

func (s *site) approvals() (states string) {
	s.Edit(func() {
		for _, review := range s.Reviews {
			states += fmt.Sprint(review["state"], " ")
		}
	})
	return strings.TrimSpace(states)
}

func TestManyFindingsArePublishedWithinTheLimitsBlockersFirst(t *testing.T) {
	s := newSite(t, "gone.go", "checkPassword()\n", ".lensgate.yml", "profile: quick\nmodel: {answer_tokens: 30000}")
	var code strings.Builder
	for i := range 120 {
		fmt.Fprintf(&code, "x // BUG correctness %s: Defect %d %s\n", map[bool]string{true: "high", false: "medium"}[i >= 105], i, strings.Repeat("größe, ", 40))
	}
	s.replies(func(c *modeltest.Call) {
		c.Prompt += "\n### gone.go (deleted)\n1+checkPassword() // BUG correctness critical: The check is gone\n"
	})
	s.Author.Git("rm", "--quiet", "gone.go")
	r := s.run(1, "pull_request", s.propose("a,b:c.go", code.String()))
	assert.Equal(t, "annotations", len(s.LastCheck()["annotations"].([]any)), 120)
	s.checked("failure", "### critical: The check is gone", "### high: Defect 119", "less severe findings are left to the stored report", "1 finding(s) have no annotation")
	assert.Equal(t, "findings in the job summary", strings.Count(r.summary, "\n### medium")+strings.Count(r.summary, "\n### high"), 120)

	r = s.run(1, "pull_request", s.again(nil), "INPUT_GITHUB_TOKEN="+githubtest.ReadToken)
	assert.Equal(t, "without a check run", fmt.Sprint(strings.Count(r.log, "\n::error "), strings.Count(r.log, "\n::warning ")), "10 10")
	assert.Contains(t, r.log, "::error file=a%2Cb%3Ac.go,line=106,endLine=106,title=high%3A Defect 105 größe%2C", "::Scripted.%0A[", "100 more annotations")
}

func TestTheDescriptionKeepsTheAuthorsText(t *testing.T) {
	s := newSite(t)
	s.SetPull(number, object{"body": nil})
	s.run(1, "pull_request", s.propose("a.go", bug))
	assert.Equal(t, "unless asked", s.description(), "<nil>")

	s.env = []string{"INPUT_DESCRIBE=true"}
	s.run(1, "pull_request", s.again(nil))
	section := s.description()
	assert.Contains(t, section, "Gate: hold", "Broken")

	// It is edited, on both sides of our section, while the review runs.
	const before, after = "Fixes it.\r\n\r\n<!-- lensgate:start -->\r\nA stray mark.\r\n", "\r\nAnd a $1 footnote.  "
	s.replies(func(*modeltest.Call) {
		s.SetPull(number, object{"body": before + strings.ReplaceAll(section, "\n", "\r\n") + after})
	})
	s.run(0, "pull_request", s.propose("a.go", "fine\n"))
	assert.Lacks(t, s.lastPrompt(), "Gate: hold")
	body := s.description()
	assert.Equal(t, "the author's text", strings.HasPrefix(body, before+"<!-- lensgate:start -->\n") && strings.HasSuffix(body, "<!-- lensgate:end -->"+after), true)
	assert.Contains(t, body, "Gate: pass")
	assert.Lacks(t, body, "Broken")

	full := strings.Repeat("x", 65500)
	assert.Contains(t, s.run(0, "pull_request", s.again(object{"body": full})).log, "no room")
	assert.Equal(t, "a full one", s.description(), full)
}

func TestAnApprovalIsEarnedAndWithdrawn(t *testing.T) {
	s := newSite(t)
	s.run(0, "pull_request", s.propose("a.go", "fine\n"))
	s.env = []string{"INPUT_APPROVE=true"}
	for _, author := range []string{githubtest.Bot, "ghost"} {
		assert.Contains(t, s.run(0, "pull_request", s.again(object{"user": object{"login": author}})).log, "not approved")
	}
	assert.Equal(t, "so far", s.approvals(), "")

	s.run(0, "pull_request", s.again(object{"user": object{"login": "author"}}))
	s.run(0, "pull_request", s.again(nil))
	assert.Equal(t, "on a pass", s.approvals(), "APPROVED")
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.say(0, "/lensgate allow I say so")
	assert.Equal(t, "after a hold", s.approvals(), "DISMISSED")
}

func TestAnOlderRunThatFinishesLastChangesNothing(t *testing.T) {
	s := newSite(t)
	s.env = []string{"INPUT_APPROVE=true", "INPUT_DESCRIBE=true"}
	release := s.hold()
	first := s.propose("a.go", "fine\n")
	older := s.start("pull_request", first)
	assert.Equal(t, "the older run is under way", assert.Eventually(func() bool { return len(s.model.Readings()) == 1 }), true)
	s.run(1, "pull_request", s.propose("a.go", bug))
	release()
	assert.Contains(t, older().log, "has moved on")
	assert.Contains(t, s.run(3, "pull_request", first).log, "superseded")

	s.checked("failure")
	assert.Contains(t, s.description(), "Gate: hold")
	assert.Equal(t, "approvals", s.approvals(), "")
	s.calls(2)
}

func TestTroubleAtGitHubNeverChangesTheVerdict(t *testing.T) {
	s := newSite(t)
	s.env = []string{"INPUT_APPROVE=true", "INPUT_DESCRIBE=true"}
	var limited atomic.Bool
	s.Edit(func() {
		s.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodPost || limited.Swap(true) {
				return false
			}
			w.Header().Set("Retry-After", "1")
			http.Error(w, `{"message": "You have exceeded a secondary rate limit"}`, http.StatusForbidden)
			return true
		}
	})
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.checked("failure")

	s.Edit(func() {
		s.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			http.Error(w, "down", http.StatusBadGateway)
			return true
		}
	})
	r := s.run(1, "pull_request", s.propose("b.go", "b\n"))
	assert.Contains(t, r.log, "::error file=a.go", "no check run was made")
	r = s.run(0, "pull_request", s.propose("a.go", "fine\n"), "GITHUB_STEP_SUMMARY=/no/such/place")
	assert.Equal(t, "kept", fmt.Sprint(r.report.Verdict, r.outputs["state"] != ""), "cleantrue")
}
