package action

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	assert "github.com/lensgate/lensgate/internal/asserttest"
)

// Every push adds a file to a change that has a blocker.
func TestAFaultAtAnyRequestToGitHubLosesNoReportAndPassesNothing(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter){
		"refused": func(w http.ResponseWriter) { http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound) },
		"cut off": func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"id": 1, "check_runs": [{"na`) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.env = []string{"INPUT_APPROVE=true", "INPUT_DESCRIBE=true"}
			var since atomic.Int64
			s.Edit(func() {
				s.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
					hit := since.Add(1) == 1
					if hit {
						answer(w)
					}
					return hit
				}
			})
			for at := int64(0); ; at++ {
				since.Store(-at)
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
					for _, check := range s.Checks {
						assert.Lacks(t, fmt.Sprint(check["conclusion"]), "success", "neutral", "skipped")
					}
				})
				if since.Load() <= 0 {
					assert.Equal(t, "there were requests to spoil", at > 5, true)
					return
				}
			}
		})
	}
}
