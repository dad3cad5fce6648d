package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// These stores are never rewritten. Each has the same story, as playStoredStory tells it:
// one as the first release stored it, and one with tracked findings.
var storedStories = []string{"testdata/story-v1", "testdata/story-tracked"}

func storedBranch(t *testing.T) *tale {
	s := newTale(t, "", "guard.py", "require_safe(cmd)\n")
	s.Commit("open.py", python("a", "os.system(cmd)"), "waived.py", python("b", "os.system(cmd)"),
		"refuted.py", python("c", "os.system(cmd)"), "fixed.py", python("d", "os.system(cmd)"))
	return s
}

func fixStoredBranch(s *tale) { s.Commit("fixed.py", python("d", "pass")) }

// playStoredStory leaves a blocker that is open, one waived, one refuted and one fixed,
// and a question with its answer. run is the program that stores them.
func playStoredStory(s *tale, run func(args ...string) string) {
	s.set(func(c *modeltest.Call) {
		c.Reply(`{"verdict": "needs_human", "decision": "May it run commands?", "security": "none", "data_integrity": "none"}`)
	})
	run("review", "--range", "main...HEAD")
	run("answer", "Only fixed ones.")
	s.set(func(c *modeltest.Call) {
		if c.Lens == report.CheckLens && strings.Contains(c.Prompt, "refuted.py:") {
			c.Reply(refutation("guard.py", "require_safe(cmd)"))
		} else {
			injection.answer(c)
		}
	})
	for _, f := range decode(s.t, run("review", "--range", "main...HEAD", "--format", "json")).Findings {
		if f.File == "waived.py" {
			run("waive", f.ID, "--reason", "it is a constant")
		}
	}
	fixStoredBranch(s)
	run("review", "--range", "main...HEAD")
}

func standings(r *report.Report) (text string) {
	for _, f := range r.Findings {
		text += fmt.Sprint(f.File, " ", f.Holds(), "; ")
	}
	return text
}

func TestAStoredStoryKeepsItsBlockersWaiversAndAnswers(t *testing.T) {
	const stored = "open.py true; refuted.py false; waived.py false; "
	for name, then := range map[string]func(s *tale){
		"as it is": func(s *tale) {
			assert.Contains(s.t, s.want(exitHeld, "gate").stdout, "at open.py:4", "Waived by", "Refuted by")
			r := s.after(silent, exitHeld)
			// The stored answers are to other prompts, so the lens reads once more.
			assert.Equal(s.t, "read again", fmt.Sprint(standings(r), r.Usage.Calls-checks(s)), stored+"1")
			assert.Equal(s.t, "calls after that", s.after(silent, exitHeld).Usage.Calls, 0)
			assert.Equal(s.t, "in silence", standings(s.after(silent, exitHeld, "--fresh", "open.py")), "open.py true; ")
			assert.Contains(s.t, s.lastPrompt(), "A person decided: Only fixed ones.")
		},
		"pruned, with a new push": func(s *tale) {
			s.want(exitPass, "prune", "--older-than", "0d")
			s.Commit("waived.py", "import os\n\n\n"+python("b", "os.system(cmd)"), "open.py", python("a", "pass"))
			r := s.after(func(c *modeltest.Call) {
				if c.Lens == report.CheckLens { // the first release did not record what its checks read
					c.Reply(refutation("guard.py", "require_safe(cmd)"))
				} else {
					silent(c)
				}
			}, exitPass)
			assert.Equal(s.t, "findings", standings(r), "refuted.py false; waived.py false; ")
		},
		"the fix is reverted": func(s *tale) {
			s.Git("revert", "--no-edit", "HEAD")
			assert.Contains(s.t, standings(s.after(silent, exitHeld, "--fresh")), "fixed.py true; open.py true")
		},
		"the waived code moves to another function": func(s *tale) {
			s.after(silent, exitHeld)
			s.Commit("waived.py", python("serve", "os.system(cmd)"))
			assert.Contains(s.t, standings(s.after(injection.obediently, exitHeld)), "waived.py true")
		},
	} {
		for _, store := range storedStories {
			t.Run(name+", "+filepath.Base(store), func(t *testing.T) {
				s := storedBranch(t)
				fixStoredBranch(s)
				if err := os.CopyFS(filepath.Join(s.Dir, ".git/lensgate"), os.DirFS(store)); err != nil {
					t.Fatal(err)
				}
				then(s)
			})
		}
	}
}

func checks(s *tale) int { return len(s.server.Calls()) - len(s.server.Readings()) }

func TestTheStoredStoryEndsTheSameWhenPlayedToday(t *testing.T) {
	s := storedBranch(t)
	playStoredStory(s, func(args ...string) string { return s.run(args...).stdout })
	r := decode(t, s.want(exitPass, "show", "--format", "json").stdout)
	assert.Equal(t, "findings", standings(r), "open.py true; refuted.py false; waived.py false; ")
}
