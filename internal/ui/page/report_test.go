package page

import (
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/gate"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAFixOfSeveralLinesIsAnInertBlockOfCode(t *testing.T) {
	r := &report.Report{Findings: []report.Finding{
		{ID: "a", Suggestion: "  if a:\n    run(</pre><script>)"},
		{ID: "b", Suggestion: "Check <b>it</b>."},
	}}
	var out strings.Builder
	assert.Equal(t, "error", Report(&out, r, nil, nil), nil)
	assert.Contains(t, out.String(),
		"<p><b>Fix:</b></p><pre class=\"quote\">  if a:\n    run(&lt;/pre&gt;&lt;script&gt;)</pre>",
		"<p><b>Fix:</b> Check &lt;b&gt;it&lt;/b&gt;.</p>")
}

func TestAReviewThatLeftLensesOutIsNotGreen(t *testing.T) {
	const partly, wholly = "Clean in the part that it read: no findings", "Clean: no findings"
	for name, c := range map[string]struct {
		policy         gate.Policy
		headline, tone string
	}{
		"every lens read it":           {gate.Policy{Lenses: []string{"security"}}, wholly, "good"},
		"a lens was left out":          {gate.Policy{Lenses: []string{"security", "tests"}}, partly, "warn"},
		"a required lens was left out": {gate.Policy{Lenses: []string{"security", "tests"}, Mode: gate.Separate}, partly, "bad"},
	} {
		t.Run(name, func(t *testing.T) {
			r := &report.Report{
				ID: "r1", Model: "m", Verdict: report.Clean, Change: report.Change{Content: "c"},
				Files:  []report.File{{Path: "a.go", Digest: "d", Status: report.FileReviewed, ReadBy: []string{"security"}}},
				Lenses: []report.Lens{{ID: "security"}},
			}
			subject := gate.Subject{Content: "c", Files: r.Files}
			r.Gate = gate.Decide(c.policy, subject, gate.History{Reviews: []*report.Report{r}}, time.Now())
			var out strings.Builder
			assert.Equal(t, "error", Report(&out, r, nil, nil), nil)
			assert.Contains(t, out.String(), ">"+c.headline+"</h1>", `class="card gate `+c.tone+`"`)
		})
	}
}

func TestTheWordsOfAWaiverDoNotMakeAReviewPartial(t *testing.T) {
	note := "high finding 1a2b3c in a.go:3: Dead flag. Waived by Ann: it was not read by anything"
	assert.Equal(t, "partial", isPartial(&report.Report{Gate: report.Gate{Notes: []string{note}}}), false)
}
