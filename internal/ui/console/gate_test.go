package console

import (
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

// newCleanSite is a site whose branch has no blocker.
func newCleanSite(t testing.TB) *site {
	s := newSite(t, "")
	s.Commit("till.go", "package shop\n\nfunc Total(prices []int, tax int) int {\n\treturn tax\n}\n")
	s.unnamed = true
	return s
}

// seesNoGreen waits for the gate's heading and chip, and checks that nothing on the page is green.
func (b *browser) seesNoGreen(heading, chip string) {
	b.t.Helper()
	b.sees(".gate h2", heading)
	b.sees("#state .chip", chip)
	assert.Equal(b.t, "good news outside the history", b.text(".good:not(.rounds *)"), "")
}

func TestAPassIsGreenOnlyForAllOfTheWorkReadWhole(t *testing.T) {
	t.Parallel()
	s := newCleanSite(t).serve()
	ctx, e := t.Context(), s.desk.Engine()
	narrowed, err := e.Review(ctx, app.Job{Target: s.target(), Paths: []string{"pay.go"}})
	s.must(err)
	b := newBrowser(t)
	b.openStored(s, narrowed)
	b.sees("h1", "Clean in the part that it read")
	b.sees(".gate.warn", "read only part")
	b.open(s.url + "reviews")
	b.seesNoGreen("read only part", "Partly read")

	b.click(startReview)
	b.sees("#run .good", "Clean")
	b.sees(".gate.good", "The gate passes")

	// The outcome of that review goes with the content that it was of.
	s.Commit("after.txt", "after\n")
	b.seesNoGreen("The gate holds", "Gate holds")
	b.sees(".gate code", "...topic")
	b.open(s.url)
	b.sees(".tiles", "Clean, but of other content")

	s.must(e.Allow(ctx, s.target(), "Ann", "it is urgent"))
	b.seesNoGreen("a person's override", "Overridden")

	s.Write("idle.txt", "edited\n")
	s.must(s.desk.Choose(ctx, desk.Unstaged))
	s.review()
	b.seesNoGreen("What is shown passes", "This part passes")
}

func TestTheFailureOfAPatchIsNotTheBranchs(t *testing.T) {
	t.Parallel()
	s := newCleanSite(t).serve()
	r := s.review()
	s.answer(func(c *modeltest.Call) { c.Fail(401, "invalid_api_key", "That key is unknown") })
	patch := "--- a/x.txt\n+++ b/x.txt\n@@ -1 +1 @@\n-a\n+b\n"
	_, err := s.desk.Engine().Review(t.Context(), app.Job{Target: app.Patch("a patch", strings.NewReader(patch), nil)})
	s.must(err)
	b := newBrowser(t)
	b.open(s.url + "reviews")
	b.sees(".rounds", "Failed", "a patch")
	b.sees(".facts", r.ID)
	assert.Equal(t, "the failure", b.text("#failure"), "")
}

func TestAGateThatCannotBeKnownIsTakenOffThePage(t *testing.T) {
	t.Parallel()
	s := newCleanSite(t).serve()
	s.review()
	b := newBrowser(t)
	b.open(s.url + "reviews")
	b.sees(".gate.good", "The gate passes")

	b.eval(`window.workingFetch = fetch; window.fetch = () => Promise.reject(new TypeError("no connection")); 0`)
	b.sees("#silent", "does not answer")
	b.sees("#state .chip", "Gate unknown")
	assert.Equal(t, "the gate", b.text(".gate"), "")
	b.eval(`window.fetch = workingFetch; 0`)
	b.sees(".gate.good", "The gate passes")
	b.sees("#state .chip", "Gate passes")
	assert.Equal(t, "the warning", b.text("#silent"), "")

	s.Write(".lensgate.yml", "review: {block_at: low}\n")
	b.seesNoGreen("not known", "Gate unknown")
	b.sees("#outdated", "config has changed")
	b.click(startReview)
	b.sees(".error", "start lensgate serve again")
}
