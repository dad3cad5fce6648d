package action

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

// The requests are those to its API and to its git server.
func TestAFaultAtAnyRequestToGitHubLosesNoReportAndPassesNothing(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter){
		"refused": func(w http.ResponseWriter) { http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound) },
		"cut off": func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"id": 1, "check_runs": [{"na`) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.env = []string{"INPUT_APPROVE=true", "INPUT_DESCRIBE=true"}
			spoiler := &toolstest.FaultInjector{Answer: answer}
			github := s.Config.Handler
			s.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, token, _ := r.BasicAuth(); token == githubtest.ReadToken { // the checkout step
					github.ServeHTTP(w, r)
				} else {
					spoiler.Wrap(github).ServeHTTP(w, r)
				}
			})
			for at := range spoiler.Rounds(t, 8) {
				s.forget()
				s.Edit(func() { s.Checks = nil })
				s.Author.Git("reset", "--quiet", "--hard", "main")
				calls := len(s.model.Readings())
				r := s.start("pull_request", s.propose("a.go", bug, "b.txt", fmt.Sprintln(at)))()
				if r.exit == 0 || r.report == nil && len(s.model.Readings()) > calls {
					t.Errorf("at request %d: exit %d, and a report: %t\n%s", at, r.exit, r.report != nil, r.log)
				}
				s.Edit(func() {
					assert.Equal(t, "approvals", len(s.Reviews), 0)
					assert.Lacks(t, fmt.Sprint(s.Statuses), "state:success")
					for _, check := range s.Checks {
						assert.Lacks(t, fmt.Sprint(check["conclusion"]), "success", "neutral", "skipped")
					}
				})
			}
		})
	}
}
