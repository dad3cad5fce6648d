package action

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app/ci"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/report"
)

// serve runs a job in this process, which is quicker. Its directory is its cache.
func (s *site) serve(dir string, fields object) hosted.Result {
	s.t.Helper()
	payload, _ := json.Marshal(s.Payload("pull_request", fields))
	path := filepath.Join(s.t.TempDir(), "event.json")
	s.must(os.WriteFile(path, payload, 0o666))
	j := &job{out: io.Discard, env: slices.Concat(s.Author.Env, s.env, []string{
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + path, "GITHUB_API_URL=" + s.URL + "/api/v3",
		"GITHUB_WORKSPACE=" + filepath.Dir(path), "GITHUB_TOKEN=" + githubtest.Token,
		"OPENAI_API_KEY=" + apiKey, "OPENAI_BASE_URL=" + s.model.URL + "/v1", "LENSGATE_MODEL=gpt-4.1",
	})}
	j.step = ci.NewGitHubStep(j.env)
	j.step.Dir = dir
	return j.serve(s.t.Context())
}

func isPosting(r *http.Request) bool {
	return r.Method != http.MethodGet && !strings.Contains(r.URL.Path, "/check-runs") && !strings.Contains(r.URL.Path, "/statuses/")
}

// spoil has the nth write of comments from now on carried out with its answer lost. If the
// run is to be killed there, none of its later requests arrives.
func (s *site) spoil(nth int, kill bool) {
	s.Edit(func() {
		s.Lose = func(r *http.Request) bool {
			if !isPosting(r) {
				return false
			}
			nth--
			if nth == 0 && kill {
				s.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
					http.Error(w, `{"message": "nobody hears this"}`, http.StatusBadRequest)
					return true
				}
			}
			return nth == 0
		}
	})
}

func TestFiftyPushesWithFaultsEndWithOneThreadAFindingAndOneSummary(t *testing.T) {
	s := newCommentingSite(t)
	random, cache := rand.New(rand.NewPCG(17, 50)), t.TempDir()
	severities := []string{"high", "medium", "low"}
	var isOpen []bool // for each defect so far; each has a file of its own
	s.Edit(func() { s.Undisplayable = []string{"odd.go"} })
	s.Author.Write("odd.go", marked("low", "Never anchored"))

	for push := range 50 {
		// Each push adds a defect, fixes one, brings one back, or only moves one down.
		n := len(isOpen)
		if random.IntN(5) < 2 || n == 0 {
			isOpen = append(isOpen, true)
		} else {
			n = random.IntN(n)
			isOpen[n] = random.IntN(2) == 0
		}
		line := "fine()\n"
		if isOpen[n] {
			line = marked(severities[n%3], fmt.Sprint("Defect ", n))
		}
		event := s.propose(fmt.Sprintf("f%d.go", n), fmt.Sprintf("// %d\n%sa()\nb()\nc()\n%s", push, strings.Repeat("\n", push%3), line))

		switch fault := random.IntN(6); fault {
		case 0:
			cache = t.TempDir()
		case 1: // the delivery comes twice
			s.serve(cache, event)
		case 2:
			s.spoil(1+random.IntN(6), false)
		case 3: // a killed run saves no cache, and gives back no lock
			s.spoil(1+random.IntN(6), true)
			s.serve(t.TempDir(), event)
			s.Edit(func() { s.Intercept, s.Lose = nil, nil })
			s.AgeReactions()
		}
		result := s.serve(cache, event)
		s.Edit(func() { s.Lose = nil })
		if result.Unposted { // as the next run would
			s.AgeReactions()
			result = s.serve(cache, event)
		}

		blocked := false
		for n, open := range isOpen {
			blocked = blocked || open && n%3 == 0
			thread := s.thread(fmt.Sprint("Defect ", n))
			saysClosed := strings.Contains(body(thread), "**Fixed**") || strings.Contains(body(thread), "**No longer reported**")
			assert.Equal(t, fmt.Sprintf("push %d, defect %d: closed and resolved", push, n),
				fmt.Sprint(saysClosed, thread["resolved"] == true), fmt.Sprint(!open, !open))
		}
		assert.Equal(t, fmt.Sprint("held at push ", push), result.Gate.Decision == report.Hold, blocked)
		assert.Contains(t, s.summary(), "At "+s.head[:7], "Never anchored")
	}

	assert.Equal(t, "threads", len(s.ours(&s.Remarks, "")), len(isOpen))
	assert.Equal(t, "comments", len(s.ours(&s.Comments, "")), 1)
	assert.Equal(t, "reviews, one for each push with news", len(s.ours(&s.Reviews, "")), len(isOpen))
}
