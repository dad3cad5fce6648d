package stats

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

const day = 24 * time.Hour

func figures(c Counts) string {
	return fmt.Sprint(c.Findings, ": ", c.Fixed, c.Waived, c.Refuted, c.Overridden, c.Left)
}

func asJSON(r *Result) string {
	data, _ := json.Marshal(r)
	return string(data)
}

func TestEachFindingMeetsOneEnd(t *testing.T) {
	s := newMemory()
	p := newPull(t, s, 1, newYear)
	for _, id := range strings.Fields("fixed waived-then-fixed returned waived lapsed expired-after-merging refuted overridden") {
		p.find(id, "correctness", report.High, "pay/card/a.go")
	}
	for _, id := range strings.Fields("minor withdrawn absent forgotten") {
		p.find(id, "tests", report.Low, "a.go")
	}
	p.review(1)
	p.waive("waived-then-fixed", time.Time{}).waive("waived", time.Time{}).waive("lapsed", time.Time{})
	p.waive("expired-after-merging", newYear.Add(60*day))
	p.set("fixed", report.StatusFixed).set("returned", report.StatusFixed).set("forgotten", report.StatusFixed).after(day).review(1)
	p.tracked = p.tracked[:len(p.tracked)-1] // A report keeps only so many closed findings.
	p.set("waived-then-fixed", report.StatusFixed).set("returned", report.StatusOpen).refute("refuted")
	p.set("withdrawn", report.StatusWithdrawn).set("absent", report.StatusAbsent)
	p.edit("lapsed", func(f *report.TrackedFinding) {
		f.Finding.Waived, f.Finding.LapsedWaiver = false, report.Waiver{}.Place()
	})
	p.after(40 * day).review(1)
	p.after(time.Hour).allow()

	r := count(t, s, Options{Depth: 2})
	assert.Equal(t, "total", figures(r.Total.Counts), "12: 3 2 1 3 3")
	assert.Equal(t, "left", r.Left, Left{Open: 1, Withdrawn: 1, Absent: 1})
	assert.Equal(t, "folders", r.ByFolder[0].Name+" "+r.ByFolder[1].Name, "pay/card .")
	assert.Equal(t, "the month of the first review", figures(r.ByMonth[0].Counts), "12: 3 2 1 3 3")
	assert.Equal(t, "costs by month", fmt.Sprint(r.ByMonth[0].CostUSD, r.ByMonth[1].CostUSD, *r.Total.CostPerFixedUSD), "2 1 1")
	assert.Equal(t, "since", count(t, s, Options{Since: newYear.Add(2 * day)}).Total.Findings, 0)
}

func TestAnOverrideOfEarlierContentReleasesNothing(t *testing.T) {
	s := newMemory()
	p := newPull(t, s, 1, newYear).find("a", "security", report.High, "a.go")
	p.review(1)
	p.after(time.Hour).allow()
	p.after(time.Hour).review(1)
	r := count(t, s, Options{})
	assert.Equal(t, "total", figures(r.Total.Counts), "1: 0 0 0 0 1")
	assert.Equal(t, "still held", r.Total.Held.StillHeld, 1)
	assert.Equal(t, "a cost for each of no fixes", r.Total.CostPerFixedUSD, nil)
}

func TestAFindingOfSeveralLensesGoesToTheOneThatRatedItWorst(t *testing.T) {
	s := newMemory()
	p := newPull(t, s, 1, newYear).find("a", "correctness", report.Low, "a.go")
	p.edit("a", func(f *report.TrackedFinding) {
		f.Finding.Severity = report.High
		f.Finding.Origins = append(f.Finding.Origins, report.Origin{Kind: "linter", Name: "ruff", Severity: report.High})
	}).review(1)
	rows := count(t, s, Options{}).ByLens
	assert.Equal(t, "lenses", fmt.Sprint(len(rows), rows[0].Name), "1ruff")
}

func TestAHoldLastsUntilItsLastCauseGoes(t *testing.T) {
	s := newMemory()
	held := func(number int) *pull {
		p := newPull(t, s, number, newYear).find("a", "security", report.High, "a.go").find("b", "security", report.High, "b.go")
		p.review(1)
		return p
	}
	held(1).after(time.Hour).waive("a", time.Time{}).after(time.Hour).waive("b", time.Time{})
	held(2).after(time.Hour).allow()
	twice := held(3).set("a", report.StatusFixed).set("b", report.StatusFixed)
	twice.after(3 * time.Hour).review(1)
	twice.set("a", report.StatusOpen).after(day).review(1)
	twice.set("a", report.StatusFixed).after(6 * time.Hour).review(1)
	held(4).after(time.Hour).waive("a", time.Time{})
	held(5).record(journal.Closed{})
	newPull(t, s, 6, newYear).review(1)

	r := count(t, s, Options{})
	h := r.Total.Held
	assert.Equal(t, "changes", fmt.Sprint(r.Changes, h.Changes, h.Released, h.StillHeld, h.GivenUp), "6 5 3 1 1")
	assert.Equal(t, "hours", fmt.Sprint(h.MedianSeconds/3600, h.P90Seconds/3600, h.TotalSeconds/3600), "2 9 12")
	assert.Contains(t, r.String(), "Held: 5 of 6 changes. 3 went on, after a median of 2 h")
}

func TestEveryTableAddsUp(t *testing.T) {
	s, want := busyYear(t, 200)
	r := count(t, s, Options{})
	assert.Equal(t, "total", r.Total.Counts, want)
	tables := append(r.Tables(), Table{"repository", r.ByRepository}, Table{By: "month"})
	for _, m := range r.ByMonth {
		tables[len(tables)-1].Rows = append(tables[len(tables)-1].Rows, Row{m.Name, m.Counts})
	}
	for _, table := range tables {
		// More rows than a table shows, so that the smallest are summed.
		padded := append(make([]Row, maxRows), table.Rows...)
		assert.Equal(t, table.By, shortened(padded)[maxRows-1].Counts, want)
	}
}

func TestTheSummarySavesReadsAndChangesNoFigure(t *testing.T) {
	s, _ := busyYear(t, 120)
	first := asJSON(count(t, s, Options{}))
	s.gets = 0
	assert.Equal(t, "again", asJSON(count(t, s, Options{})), first)
	assert.Equal(t, "reads", s.gets, 1)

	summary := s.records[journal.SummaryKey]
	withoutIt := func(what string) {
		t.Helper()
		s.records[journal.SummaryKey] = summary
		with := asJSON(count(t, s, Options{}))
		delete(s.records, journal.SummaryKey)
		assert.Equal(t, what, with, asJSON(count(t, s, Options{})))
	}
	for _, spoilt := range [][]byte{summary[:len(summary)/2], summary[:len(summary)-3], []byte("{}"), {}} {
		s.records[journal.SummaryKey] = spoilt
		assert.Equal(t, "with a damaged summary", asJSON(count(t, s, Options{})), first)
	}
	later := newYear.Add(355 * day)
	newPull(t, s, 1, later).find("new", "tests", report.High, "a.go").review(1)
	withoutIt("after a new review")
	maps.DeleteFunc(s.records, func(key string, _ []byte) bool { return strings.Contains(key, "/pull-2-") })
	newPull(t, s, 2, later).find("anew", "tests", report.High, "a.go").review(1)
	withoutIt("after a change was forgotten and begun again")
}

func TestPruningChangesNoFigure(t *testing.T) {
	s, _ := busyYear(t, 40)
	before := asJSON(count(t, s, Options{}))
	journals, _ := journal.AllInStore(t.Context(), s, "", nil)
	pruned, err := journal.Prune(t.Context(), journals, newYear.Add(1000*day), false)
	assert.Equal(t, "pruned", fmt.Sprint(len(pruned), err), "30 <nil>")
	assert.Equal(t, "figures", asJSON(count(t, s, Options{})), before)
}

func TestWhatIsMissingIsSaid(t *testing.T) {
	s := newMemory()
	twice := func(number int) (*pull, string) {
		p := newPull(t, s, number, newYear).find(fmt.Sprint("f", number), "tests", report.High, "a.go")
		first := p.review(1)
		p.set(fmt.Sprint("f", number), report.StatusFixed).after(day).review(1)
		return p, first.ID
	}
	p, id := twice(1)
	p.record(journal.Pruned{ID: id}) // as an earlier release did
	delete(s.records, journal.ReportKey(id))
	_, id = twice(2)
	delete(s.records, journal.ReportKey(id))
	_, damaged := twice(3)
	s.records[journal.ReportKey(damaged)] = []byte(`{"schema_version": 1, "id`)
	twice(4)
	twice(5)
	for key := range s.records {
		if strings.Contains(key, "/pull-4-") && strings.HasSuffix(key, "2.json") {
			s.records[key] = []byte(`{"version": 9}`)
		}
		if strings.Contains(key, "/pull-5-") && strings.HasSuffix(key, "1.json") {
			delete(s.records, key)
		}
	}

	r := count(t, s, Options{})
	assert.Equal(t, "each finding is in a later report", figures(r.Total.Counts), "5: 5 0 0 0 0")
	assert.Equal(t, "gaps", r.Gaps, Gaps{Pruned: 1, Missing: 1, Orphaned: 4})
	assert.Equal(t, "cost", fmt.Sprint(r.Total.Reviews, r.Total.CostUSD, r.Total.CostUnknown, r.Total.CostPerFixedUSD), "10 7 true <nil>")
	assert.Equal(t, "unreadable", len(r.Unreadable), 3)
	var page strings.Builder
	assert.Equal(t, "the page", r.WritePage(&page, newYear), nil)
	for _, shown := range []string{r.String(), page.String()} {
		assert.Contains(t, shown, "Cost: unknown, over $7.00", "unknown, over $1.40", damaged+".json could not be read", "upgrade lensgate",
			"pull-5-", "1 review had the report pruned", "1 review left no report", "4 reviews had no journal")
	}
}

func TestAStoreThatIsDownIsAnErrorAndOneThatIsReadOnlyIsNot(t *testing.T) {
	s, want := busyYear(t, 120)
	s.refuse = func(string) error { return errors.New("no route") }
	_, err := journal.ReadInventory(t.Context(), s, "", nil, false)
	assert.Contains(t, fmt.Sprint(err), "no route")

	s.refuse = func(key string) error { return map[string]error{journal.SummaryKey: fs.ErrPermission}[key] }
	r := count(t, s, Options{})
	assert.Equal(t, "total", r.Total.Counts, want)
	assert.Contains(t, r.String(), "was not stored: permission denied")
}
