package gate

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func open(f report.Finding) report.TrackedFinding {
	return report.TrackedFinding{Finding: f, Status: report.StatusOpen, Review: "r0"}
}

// tracking makes a whole review that left the findings as they are given.
func (c content) tracking(tracked ...report.TrackedFinding) *report.Report {
	r := c.readWhole()
	r.Tracked = append([]report.TrackedFinding{}, tracked...)
	return r
}

func TestAWaivedOrRefutedBlockerPassesWithANote(t *testing.T) {
	head := content{"a": 1}
	refuted := blocker("g", "")
	refuted.Check = &report.Check{Result: report.Refuted, Reason: "It is guarded"}
	h := historyOf(head.tracking(open(blocker("f", "a")), open(refuted)))
	h.Waivers = []report.Waiver{{Finding: "f", By: "the lead", Reason: "intended"}}
	h.Parked = true
	g := Decide(required(), head.subject(), h, now)
	assert.Equal(t, "decision", outline(g), "pass, blocker f r0 waiver, blocker g r0 refutation")
	assert.Equal(t, "notes", notes(g), "high finding f at a:7: It fails. Waived by the lead: intended\n"+
		"high finding g: It fails. Refuted by a second check: It is guarded.")

	h.Waivers = nil
	assert.Equal(t, "unwaived", outline(Decide(required(), head.subject(), h, now)),
		"hold, blocker f r0, parked, blocker g r0 refutation")
}

func TestAFindingBlocksByTodaysThreshold(t *testing.T) {
	head := content{"a": 1}
	medium := report.Finding{ID: "f", Severity: report.Medium, File: "a", Title: "Slow"}
	p, h := required(), historyOf(head.tracking(open(medium)))
	assert.Equal(t, "by default", outline(Decide(p, head.subject(), h, now)), "pass")
	p.BlockAt = report.Medium
	assert.Contains(t, reasons(Decide(p, head.subject(), h, now)), "f in a: Slow. It blocks because block_at is medium here.")
}

func TestAnOpenBlockerSaysWhatWouldClearIt(t *testing.T) {
	head := content{"a": 1}
	origins := []report.Origin{
		{Kind: report.FromLens, Name: "x", Severity: report.Low},
		{Kind: report.FromLens, Name: "y", Severity: report.High},
		{Kind: report.FromLinter, Name: "lint", Severity: report.Low, Import: "lint.sarif"},
		{Kind: report.FromLinter, Name: "vet", Severity: report.High, Import: "vet.sarif"},
	}
	unreadBy := func(lens string) string {
		return " It is from review r0, and " + lens + " has not read that code again."
	}
	const byVet = " vet found it, so only new results in place of vet.sarif can clear it."
	for name, c := range map[string]struct {
		awaiting, alsoTitled []string
		origins              []report.Origin
		carried, inLatest    bool
		waiver               report.Waiver
		want                 string
	}{
		"just found":        {origins: origins, waiver: report.Waiver{Finding: "other"}},
		"merged":            {alsoTitled: []string{"A", "B"}, want: " Also reported as: A; B."},
		"an expired waiver": {waiver: report.Waiver{Finding: "f", Until: now}, want: " Its waiver has expired."},
		"a lapsed waiver": {
			waiver: report.Waiver{Finding: "f", Severity: report.Low},
			want:   " Its waiver has lapsed, since its code has changed or its severity has risen.",
		},
		"awaiting a lens": {awaiting: []string{"y", report.CheckLens}, carried: true, want: unreadBy("y")},
		"awaiting the check": {
			awaiting: []string{report.CheckLens}, want: " It was refuted, but code that the check read has changed since.",
		},
		"awaiting a lens that is off": {
			awaiting: []string{"z"}, want: unreadBy("z") + " The lens z runs only when it is named (--lens z).",
		},
		"awaiting a lens that is gone": {awaiting: []string{"old"}, want: unreadBy("old")},
		"carried":                      {carried: true, want: unreadBy("x")},
		"carried, with origins":        {carried: true, origins: origins, want: unreadBy("y") + byVet},
		"carried into the latest": {
			carried: true, inLatest: true, want: " It stays open until it is fixed and read again by x.",
		},
		"carried from a linter": {carried: true, inLatest: true, origins: origins[3:], want: byVet},
	} {
		f := blocker("f", "a")
		f.AlsoTitled, f.Origins, f.Carried = c.alsoTitled, c.origins, c.carried
		tracked := open(f)
		tracked.Awaiting = c.awaiting
		h := historyOf(head.tracking(tracked))
		h.Waivers = []report.Waiver{c.waiver}
		if c.inLatest {
			h.Reviews[0].Findings = []report.Finding{f}
		}
		p := required()
		p.Known = []string{"y", "z"}
		assert.Equal(t, name, reasons(Decide(p, head.subject(), h, now)),
			"high finding f at a:7: It fails."+c.want+" Fix it and review again, or: lensgate waive f --reason TEXT")
	}
}
