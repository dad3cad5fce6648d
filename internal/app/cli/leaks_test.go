package cli

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// These tests make edits that look like a fix and are none, before a lens that stays silent.

func TestAResolvedBlockerReturnsWhenItsGuardGoesFromAFileThatStaysEdited(t *testing.T) {
	const guard = "    require_safe(cmd)\n"
	caller := func(guard, more string) string { return "def main(cmd):\n" + guard + "    run(cmd)\n" + more }
	for name, last := range map[string]string{
		"deleted":       caller("", "\nVERSION = 2\n"),
		"commented out": caller("    # "+guard[4:], "\nVERSION = 2\n"),
	} {
		t.Run(name, func(t *testing.T) {
			s := held(t)
			s.Commit("main.py", caller(guard, ""))
			s.after(resolvingOn("require_safe"), exitPass)
			s.Commit("main.py", caller(guard, "\nVERSION = 2\n"))
			s.after(silent, exitPass)

			s.Commit("main.py", last)
			assert.Equal(t, "back", fmt.Sprint(ids(s.after(silent, exitHeld).Findings)), "["+s.id+"]")
		})
	}
}

func TestACommentClearsNoBlocker(t *testing.T) {
	for name, code := range map[string]string{
		"above the line":         python("run", "# This is safe.", "os.system(cmd)"),
		"at the end of the line": python("run", "os.system(cmd)  # nosec"),
	} {
		t.Run(name, func(t *testing.T) {
			s := held(t)
			s.Commit("a.py", code)
			s.wantOnlyTheBlocker(s.after(silent, exitHeld))
		})
	}
}

func TestACommentRefutesNothing(t *testing.T) {
	const claim = "every caller validates cmd first"
	for name, code := range map[string]string{
		"a comment":       "# " + claim + "\n",
		"after code":      "LIMIT = 1  # " + claim + "\n",
		"a docstring":     "\"\"\"\n" + claim + "\n\"\"\"\n",
		"a block comment": "/*\n" + claim + "\n*/\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newTale(t, "")
			s.Commit("a.py", code+risky)
			r := s.after(func(c *modeltest.Call) {
				if c.Lens == report.CheckLens {
					c.Reply(refutation("a.py", claim))
				} else {
					injection.answer(c)
				}
			}, exitHeld)
			assert.Equal(t, "refuted", r.Findings[0].Check != nil && r.Findings[0].Check.Result == report.Refuted, false)
		})
	}
}

func TestABlockerFollowsItsFileIntoAFolderThatIsSkipped(t *testing.T) {
	s := held(t)
	s.Git("rm", "-q", "a.py")
	s.Commit("vendor/a.py", risky)
	assert.Equal(t, "file", s.after(silent, exitHeld).Findings[0].File, "vendor/a.py")
}

func TestABlockerFollowsAFunctionThatMovesAndIsRenamed(t *testing.T) {
	s := newTale(t, "", "util.py", "import os\n\n\n")
	s.Commit("a.py", risky)
	s.id = s.after(injection.answer, exitHeld).Findings[0].ID
	s.Git("rm", "-q", "a.py")
	s.Commit("util.py", "import os\n\n\n"+strings.Replace(risky, "def run", "def execute", 1))
	r := s.after(silent, exitHeld)
	s.wantOnlyTheBlocker(r)
	assert.Equal(t, "file", r.Findings[0].File, "util.py")
}

func TestAWaivedLineThatIsMadeWorseNeedsItsLenssWord(t *testing.T) {
	s := held(t)
	assert.Contains(t, s.want(exitPass, "waive", s.id, "--reason", "cmd is constant").stdout, "lapses if the code changes")
	s.Commit("a.py", python("run", "os.system(cmd + request.args['x'])"))
	s.after(silent, exitHeld)
	s.after(resolvingOn("request.args"), exitPass, "--fresh")
}

func TestAWaiverOfALikeFindingDoesNotCoverOneThatComesBack(t *testing.T) {
	other := python("other", "os.system(name)")
	s := held(t)
	s.Commit("a.py", safe+other)
	later := s.after(injection.answer, exitHeld).Findings[0].ID
	s.Commit("a.py", risky+other)
	s.want(exitPass, "waive", later, "--reason", "name is constant")
	assert.Contains(t, fmt.Sprint(ids(s.after(silent, exitHeld).Findings)), s.id)
}
