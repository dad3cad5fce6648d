package gate

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAReviewCountsOnlyForItsOwnTreeAndBaseBranch(t *testing.T) {
	head := content{"a": 1}
	same := head.subject().Content
	for name, c := range map[string]struct {
		reviewed          report.Change
		state, baseBranch string
		want              string
	}{
		"other edits, the same tree": {report.Change{Content: "other", State: "t"}, "t", "", "pass"},
		"other edits, another tree":  {report.Change{Content: "other", State: "u"}, "t", "", "hold, unreviewed r1"},
		"the same base branch":       {report.Change{Content: same, BaseBranch: "main"}, "", "main", "pass"},
		"another base branch":        {report.Change{Content: same, BaseBranch: "lax"}, "", "main", "hold, unreviewed r1"},
		"a review with no base":      {report.Change{Content: same}, "", "main", "pass"},
		"a subject with no base":     {report.Change{Content: same, BaseBranch: "main"}, "", "", "pass"},
	} {
		r, s := head.readWhole(), head.subject()
		r.Change = c.reviewed
		s.State, s.BaseBranch = c.state, c.baseBranch
		assert.Equal(t, name, outline(Decide(required(), s, historyOf(r), now)), c.want)
	}
}

func TestUnreadFilesAndTheirLensesAreNamed(t *testing.T) {
	for paths, want := range map[string]string{
		"a":           "a was",
		"a b c d e":   "a, b, c, d, e were",
		"a b c d e f": "a, b, c, d, e and 1 more files were",
	} {
		head := content{}
		for path := range strings.FieldsSeq(paths) {
			head[path] = 1
		}
		g := Decide(onRequest(), head.subject(), historyOf(head.read(nil, nil, "")), now)
		assert.Equal(t, "note", outline(g)+": "+notes(g), "pass: "+want+" not read by x, y")
	}

	head := content{"a": 1, "b": 1}
	h := historyOf(head.read([]string{"a"}, []string{"x"}, ""), head.read([]string{"b"}, []string{"y"}, ""))
	assert.Contains(t, reasons(Decide(required(), head.subject(), h, now)), "a, b were not read by x, y. Review the whole")
	h.Reviews[1].Model = report.NoModel
	assert.Contains(t, reasons(Decide(required(), head.subject(), h, now)), "no model read the change", "OPENAI_API_KEY")
}

func TestWithNoLensesTheRulesMustStillReadEveryFile(t *testing.T) {
	head, p := content{"a": 1, "b": 1}, Policy{Mode: Separate}
	h := historyOf(head.read([]string{"a"}, nil, ""))
	assert.Contains(t, reasons(Decide(p, head.subject(), h, now)), "b was not read by rules")
	h = historyOf(head.read(allPaths, nil, ""))
	assert.Equal(t, "all read", outline(Decide(p, head.subject(), h, now)), "pass")
}

func TestAnotherLensClearsABlockerOnlyIfItsOwnCanNoLongerReadThatFile(t *testing.T) {
	before, head := content{"a": 1}, content{"a": 2}
	elsewhere := []PathPolicy{{Covers: func(path string) bool { return path == "b" }, Lenses: []string{"z"}}}
	for name, c := range map[string]struct {
		policy Policy
		finder string
		readBy []string
		want   string
	}{
		"it is gone":                       {Policy{}, "z", allLenses, "f fixed"},
		"it is gone, and one lens reads":   {Policy{}, "z", []string{"x"}, "f open"},
		"it can be named":                  {Policy{Known: []string{"z"}}, "z", allLenses, "f open"},
		"it can be named, with paths":      {Policy{Known: []string{"w"}, Paths: elsewhere}, "w", allLenses, "f open"},
		"it is for other paths":            {Policy{Paths: elsewhere}, "z", allLenses, "f fixed"},
		"for other paths, and one reads":   {Policy{Paths: elsewhere}, "z", []string{"x"}, "f open"},
		"it is required, and reads":        {Policy{}, "x", []string{"x"}, "f fixed"},
		"the rules, which read every file": {Policy{}, report.RulesLens, nil, "f fixed"},
	} {
		f := blocker("f", "a")
		f.Lenses = []string{c.finder}
		c.policy.Lenses = allLenses
		tracked := historyOf(before.readWhole(f), head.read(allPaths, c.readBy, "")).Tracked(c.policy, head.subject())
		assert.Equal(t, name, "f "+string(tracked[0].Status), c.want)
	}
}

func TestAReadingOfAnotherVersionClearsABlockerOnlyFromTheSameBase(t *testing.T) {
	// The blocker was found from the base "then", and the subject's base is "now".
	for base, want := range map[string]string{"then": "f fixed", "now": "f fixed", "other": "f open"} {
		first, second := content{"a": 1}.readWhole(blocker("f", "a")), content{"a": 2}.readWhole()
		s := content{"a": 3}.subject()
		first.Files[0].BaseBlob = "then"
		second.Files[0].BaseBlob = base
		s.Files[0].BaseBlob = "now"
		assert.Equal(t, "from the base "+base, statuses(historyOf(first, second), s), want)
	}
}

func TestABlockerOfNoFileIsClearedOnlyByAReadingOfTheWholeChange(t *testing.T) {
	// The subject has a file that neither review saw, so reading file by file cannot clear the blocker.
	before, after, head := content{"a": 1}, content{"a": 2}, content{"a": 2, "b": 1}
	for name, c := range map[string]struct {
		alter func(first, second *report.Report)
		want  string
	}{
		"whole":          {func(_, _ *report.Report) {}, "f fixed"},
		"failed":         {func(_, r *report.Report) { r.Verdict = report.Failed }, "f open"},
		"narrowed":       {func(_, r *report.Report) { r.Scope.LeftOut = []string{"c"} }, "f open"},
		"another lens":   {func(_, r *report.Report) { r.Files[0].ReadBy = []string{"y"} }, "f open"},
		"another base":   {func(_, r *report.Report) { r.Change.Base = "other" }, "f open"},
		"another source": {func(_, r *report.Report) { r.Change.Source = "staged" }, "f open"},
		"unstaged":       {func(q, r *report.Report) { q.Change.Source, r.Change.Source = "unstaged", "unstaged" }, "f open"},
		"edit undone":    {func(q, _ *report.Report) { q.Change.Content = head.subject().Content }, "f open"},
	} {
		first, second := before.readWhole(blocker("f", "")), after.readWhole()
		c.alter(first, second)
		assert.Equal(t, name, statuses(historyOf(first, second), head.subject()), c.want)
	}

	h := historyOf(before.readWhole(blocker("f", "")), head.read([]string{"a"}, allLenses, ""))
	assert.Equal(t, "one file of two", statuses(h, head.subject()), "f open")
	h.Reviews = append(h.Reviews, head.read([]string{"b"}, allLenses, ""))
	assert.Equal(t, "file by file", statuses(h, head.subject()), "f fixed")
}

func TestAFailureStaysUntilWhatFailedIsReadAgain(t *testing.T) {
	head := content{"a": 1, "b": 1}
	onlyA, onlyX := []string{"a"}, []string{"x"}
	failedOnA := func() *report.Report { return head.read(onlyA, allLenses, "x") }
	withSynthesis := func(r *report.Report) *report.Report {
		r.Verdict = report.Failed
		r.Lenses = append(r.Lenses, report.Lens{ID: report.SynthesisLens, Status: report.LensFailed})
		return r
	}
	died := func() *report.Report { return &report.Report{Verdict: report.Failed} }
	failedOnHalf := head.read(allPaths, allLenses, "x")
	failedOnHalf.Files[1] = head.readWhole().Files[1]
	stopped := head.readWhole()
	stopped.Verdict = report.Failed
	const held = "hold, failed r1"
	for name, c := range map[string]struct {
		failed, later *report.Report
		want          string
	}{
		"the lens reads that file":    {failedOnA(), head.read(onlyA, onlyX, ""), "pass"},
		"the lens reads another file": {failedOnA(), head.read([]string{"b"}, onlyX, ""), held},
		"another lens reads it":       {failedOnA(), head.read(allPaths, []string{"y"}, ""), held},
		"only the file that failed":   {failedOnHalf, head.read(onlyA, onlyX, ""), "pass"},
		"no lens is to blame":         {stopped, head.read(onlyA, allLenses, ""), held},
		"synthesis, then one file":    {withSynthesis(failedOnA()), head.read(onlyA, allLenses, ""), held},
		"synthesis, then all":         {withSynthesis(head.readWhole()), head.readWhole(), "pass"},
		"it died, then one file":      {died(), head.read(onlyA, allLenses, ""), held},
		"it died, then every file":    {died(), head.read(allPaths, nil, ""), "pass"},
	} {
		assert.Equal(t, name, outline(Decide(onRequest(), head.subject(), historyOf(c.failed, c.later), now)), c.want)
	}
}

func TestLoweringTheThresholdHoldsIfAReviewLeftOutAFindingThatNowBlocks(t *testing.T) {
	head, other := content{"a": 1}, content{"a": 2}
	leftOut := func(c content, lenses []string, unlisted, blockAt report.Severity) *report.Report {
		r := c.read(allPaths, lenses, "")
		r.Files[0].Unlisted, r.Files[0].BlockAt = unlisted, blockAt
		return r
	}
	hiding := func() *report.Report { return leftOut(head, allLenses, report.Low, "") }
	const held = "hold, unreviewed"
	for name, c := range map[string]struct {
		history History
		want    string
	}{
		"left out":                     {historyOf(hiding()), held},
		"still too minor":              {historyOf(leftOut(head, allLenses, report.Nit, "")), "pass"},
		"dropped under this threshold": {historyOf(leftOut(head, allLenses, report.Low, report.Low)), "pass"},
		"read again":                   {historyOf(hiding(), head.readWhole()), "pass"},
		"read again by one lens":       {historyOf(hiding(), leftOut(head, []string{"x"}, "", report.Low)), held},
		"of another version":           {historyOf(leftOut(other, allLenses, report.Low, ""), head.readWhole()), "pass"},
	} {
		p := required()
		p.BlockAt = report.Low
		assert.Equal(t, name, outline(Decide(p, head.subject(), c.history, now)), c.want)
	}
}

func TestFilesWithLeftOutBlockersAreNamedInOrder(t *testing.T) {
	paths := strings.Fields("a b c d e f g h i j")
	head := content{}
	for _, path := range paths {
		head[path] = 1
	}
	r := head.read(paths, allLenses, "")
	for i := range r.Files {
		r.Files[i].Unlisted = report.Low
	}
	g := Decide(Policy{Lenses: allLenses, BlockAt: report.Low}, head.subject(), historyOf(r), now)
	assert.Contains(t, reasons(g), "a, b, c, d, e and 5 more files were reviewed under a milder block_at")
}

func TestAChangeOfSkippedFilesNeedsNoLintersButIsHeldByAFailure(t *testing.T) {
	s := Subject{Files: []report.File{{Path: "a.png", Status: report.FileSkipped}}}
	p := Policy{Mode: Separate, Lenses: allLenses, NeedsImport: true}
	assert.Equal(t, "clean", outline(Decide(p, s, historyOf(&report.Report{Verdict: report.Clean}), now)), "pass")
	assert.Equal(t, "failed", outline(Decide(p, s, historyOf(&report.Report{Verdict: report.Failed}), now)), "hold, failed r1")
}
