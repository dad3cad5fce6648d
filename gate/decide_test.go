package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func required() Policy  { return Policy{Mode: Separate, Lenses: allLenses} }
func onRequest() Policy { return Policy{Mode: LowHigh, Lenses: allLenses} }

// readWhole makes the report of every lens reading every file.
func (c content) readWhole(findings ...report.Finding) *report.Report {
	r := c.read(allPaths, allLenses, "")
	r.Findings = findings
	return r
}

// blocker is a high finding of the lens x.
func blocker(id, path string) report.Finding {
	return report.Finding{ID: id, Severity: report.High, File: path, LineStart: 7, Title: "It fails", Lenses: []string{"x"}}
}

// historyOf names the reviews r1, r2 and so on.
func historyOf(reviews ...*report.Report) History {
	for i, r := range reviews {
		r.ID = fmt.Sprint("r", i+1)
	}
	return History{Reviews: reviews}
}

// outline gives a decision and its causes in a line, such as "hold, blocker f r1".
func outline(g report.Gate) string {
	parts := []string{string(g.Decision)}
	for _, c := range slices.Concat(g.Causes, g.Released) {
		words := strings.Fields(fmt.Sprintln(c.Kind, c.Finding, c.Region, c.Review, c.ReleasedBy))
		parts = append(parts, strings.Join(words, " "))
	}
	return strings.Join(parts, ", ")
}

func reasons(g report.Gate) string { return strings.Join(g.Reasons, "\n") }
func notes(g report.Gate) string   { return strings.Join(g.Notes, "\n") }

func TestAPassSaysWhy(t *testing.T) {
	head := content{"a": 1}
	reviewed := historyOf(head.readWhole())
	skipped := Subject{Content: head.subject().Content, Files: []report.File{
		{Path: "a.lock", Status: report.FileSkipped, Reason: "lock file: a.lock"},
		{Path: "b.png", Status: report.FileSkipped, Reason: "binary"},
		{Path: "c.lock", Status: report.FileSkipped, Reason: "lock file: c.lock"},
	}}
	stricter, byPath := required(), required()
	stricter.BlockAt = report.Medium
	byPath.Paths = byFolder().Paths
	for want, g := range map[string]report.Gate{
		"the change is empty":                    Decide(required(), Subject{}, History{}, now),
		"no review is required in mode low_high": Decide(onRequest(), head.subject(), History{}, now),
		"no finding above medium is open":        Decide(required(), head.subject(), reviewed, now),
		"no blocking finding is open":            Decide(stricter, head.subject(), reviewed, now),

		"nothing was read: a rule skips every file (binary, lock file)": Decide(required(), skipped, reviewed, now),
	} {
		assert.Equal(t, "decision", outline(g)+": "+reasons(g)+notes(g), "pass: "+want)
	}
	assert.Equal(t, "by path", reasons(Decide(byPath, head.subject(), reviewed, now)), "no blocking finding is open")
}

func TestARunningReviewHoldsInEitherMode(t *testing.T) {
	head := content{"a": 1}
	h := historyOf(head.readWhole())
	h.Running = "r2"
	for _, p := range []Policy{required(), onRequest()} {
		assert.Equal(t, string(p.Mode), outline(Decide(p, head.subject(), h, now)), "hold, unreviewed r2")
	}
}

func TestEachQuestionHoldsOnceUntilItIsAnswered(t *testing.T) {
	head := content{"a": 1}
	h := historyOf(head.readWhole())
	h.Asked = []string{"Lost?", "Why?"}
	h.Reviews[0].Questions = []string{"Why?", "How?"}
	h.Answers = []Answer{{Question: "How?"}}
	assert.Equal(t, "reasons", reasons(Decide(required(), head.subject(), h, now)),
		"a person must decide: Lost? Record the answer: lensgate answer TEXT\n"+
			"a person must decide: Why? Record the answer: lensgate answer TEXT")
}

func TestAnOverrideReleasesAllButAQuestionAndNeverReleasesAll(t *testing.T) {
	head := content{"a": 1}
	h := historyOf(head.readWhole(blocker("f", "a"), blocker("g", "a")))
	h.Overrides = []Override{{Content: head.subject().Content, By: "the lead", Reason: "urgent", At: now}}
	g := Decide(required(), head.subject(), h, now)
	assert.Equal(t, "overridden", outline(g), "pass, blocker f r1 override, blocker g r1 override")
	assert.Equal(t, "reason", reasons(g), "a person allowed this content")
	assert.Equal(t, "note", notes(g),
		"the lead allowed this content on 2026-01-01 (urgent), passing over 2 findings above medium; see: lensgate show r1")

	h.Reviews[0].Findings = nil
	h.Asked = []string{"Why?"}
	g = Decide(required(), head.subject(), h, now)
	assert.Equal(t, "with a question", outline(g)+notes(g), "hold, question")

	g = Decide(Policy{Never: true}, head.subject(), h, now)
	assert.Equal(t, "gate: never", outline(g)+": "+reasons(g), "pass, question never: the gate is switched off (gate: never)")
}

func TestWhatIsPassedOverIsSummarized(t *testing.T) {
	head := content{"a": 1}
	signOff := []string{"core"}
	withRegion := head.subject()
	withRegion.Regions = []report.Region{{ID: "api", Tier: "core", Files: []string{"a"}}}
	for want, c := range map[string]struct {
		subject Subject
		history History
		signOff []string
	}{
		"1 finding above medium": {head.subject(), historyOf(head.readWhole(blocker("f", "a"))), nil},
		"a failed review":        {head.subject(), historyOf(head.read(allPaths, allLenses, "x")), nil},

		"a question for a person and content that no whole review has read": {head.subject(), History{Asked: []string{"?"}}, nil},

		"regions that are not signed off (no walkthrough is filed)": {head.subject(), historyOf(head.readWhole()), signOff},
		"regions that are not signed off (api)":                     {withRegion, historyOf(head.readWhole()), signOff},
	} {
		g := Decide(Policy{Mode: Separate, Never: true, Lenses: allLenses, SignOff: c.signOff}, c.subject, c.history, now)
		assert.Equal(t, "note", strings.TrimSuffix(notes(g), "; see: lensgate show r1"), "gate: never passes over "+want)
	}
}

func TestOnlyRegionsOfTheListedTiersAndUnclaimedFilesNeedASignOff(t *testing.T) {
	head := content{"a": 1}
	p, s, h := required(), head.subject(), historyOf(head.readWhole())
	p.SignOff = []string{"core"}
	assert.Equal(t, "no walkthrough", outline(Decide(p, s, h, now)), "hold, unsigned")

	files := []string{"a"}
	s.Regions = []report.Region{
		{ID: "signed", Tier: "core", Files: files, SignOff: &report.SignOff{}},
		{ID: "stale", Tier: "core", Files: files, SignOff: &report.SignOff{Stale: true}},
		{ID: "new", Tier: "core", Files: files},
		{ID: "empty", Tier: "core"},
		{ID: "docs", Tier: "minor", Files: files},
		{ID: report.OtherChanges, Files: files},
	}
	g := Decide(p, s, h, now)
	assert.Equal(t, "regions", outline(g), "hold, unsigned stale, unsigned new, unsigned other-changes")
	assert.Contains(t, reasons(g), "stale has changed since", "new is not signed off", "--region new --sign-off")

	s.Aside = true
	assert.Equal(t, "a patch", outline(Decide(p, s, h, now)), "pass")
}

func TestLintersResultsMustBeOfThisContent(t *testing.T) {
	before, head := content{"a": 1}, content{"a": 2}
	imported := func(c content, tools ...string) *report.Report {
		r := c.readWhole()
		for _, tool := range tools {
			r.Imports = append(r.Imports, report.Import{Tool: tool})
		}
		return r
	}
	const stale = "pass: the results of vet were imported for earlier content only"
	for name, c := range map[string]struct {
		mode        Mode
		needsImport bool
		history     History
		want        string
	}{
		"none":         {Separate, true, historyOf(imported(head)), "hold, unreviewed: "},
		"earlier":      {Separate, true, historyOf(imported(before, "vet"), imported(head)), "hold, unreviewed: "},
		"current":      {Separate, true, historyOf(imported(head, "vet"), imported(before, "vet"), imported(head)), "pass: "},
		"one of two":   {Separate, true, historyOf(imported(before, "vet"), imported(head, "lint")), stale},
		"not needed":   {Separate, false, historyOf(imported(before, "vet"), imported(head)), stale},
		"on request":   {LowHigh, true, historyOf(imported(before, "vet"), imported(head)), stale},
		"held already": {Separate, true, historyOf(imported(before, "vet")), "hold, unreviewed r1: "},
	} {
		g := Decide(Policy{Mode: c.mode, Lenses: allLenses, NeedsImport: c.needsImport}, head.subject(), c.history, now)
		assert.Equal(t, name, outline(g)+": "+notes(g), c.want)
	}
}

func TestAFailureIsExplainedByItsOwnReasonOrElseByTheFirstFailedLens(t *testing.T) {
	head := content{"a": 1}
	r := head.read(allPaths, allLenses, "y")
	r.Lenses[1].Error = "timed\nout"
	r.Lenses = append(r.Lenses, report.Lens{ID: "z", Status: report.LensFailed})
	assert.Contains(t, reasons(Decide(required(), head.subject(), historyOf(r), now)), "r1 failed: lens y: timed out. Review")
	r.Failure = "It was stopped."
	assert.Contains(t, reasons(Decide(required(), head.subject(), historyOf(r), now)), "r1 failed: It was stopped. Review")
}
