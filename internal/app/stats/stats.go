// Package stats says what became of the findings in a store, what that cost, and for
// how long changes were held.
package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// Options say what to count.
type Options struct {
	Since time.Time // zero for all time
	Depth int       // how many parts of a path name its folder
}

// Counts are findings by outcome. Findings is the sum of the five after it.
type Counts struct {
	Findings   int `json:"findings"`
	Fixed      int `json:"fixed"`
	Waived     int `json:"waived"`
	Refuted    int `json:"refuted"`
	Overridden int `json:"overridden"`
	Left       int `json:"left"`
	// FixedShare is Fixed over Findings, or 0 with none.
	FixedShare float64 `json:"fixed_share"`
}

// A Row is the findings of one lens, severity, folder or repository.
type Row struct {
	Name string `json:"name"`
	Counts
}

// A Period is what happened in a month, or in all the time that is counted.
type Period struct {
	Counts
	Reviews int     `json:"reviews"`
	CostUSD float64 `json:"cost_usd"`
	// CostUnknown is set if CostUSD leaves out an unpriced model, or a review whose report is gone.
	CostUnknown bool `json:"cost_unknown"`
	// CostPerFixedUSD is nil if nothing was fixed, or if a part of the cost is unknown.
	CostPerFixedUSD *float64 `json:"cost_per_fixed_usd"`
	Held            Held     `json:"held"`
}

// A Month is a calendar month in UTC, such as 2026-12.
type Month struct {
	Name string `json:"name"`
	Period
}

// Left divides the findings that were left.
type Left struct {
	Open      int `json:"open"`
	Withdrawn int `json:"withdrawn"`
	Absent    int `json:"absent"`
}

// Gaps counts the reviews of which something is not known, or that a reader should know of.
type Gaps struct {
	Failed   int `json:"failed"`
	NoModel  int `json:"no_model"`
	Unpriced int `json:"unpriced"`
	Pruned   int `json:"pruned_without_figures"`
	Missing  int `json:"missing"`
	Orphaned int `json:"without_journal"`
	// Running reviews are in no other figure.
	Running int `json:"running"`
}

// A Result is the statistics of a store. The rows of each list add up to Total.
type Result struct {
	Since   time.Time `json:"since,omitzero"`
	Changes int       `json:"changes"`
	Total   Period    `json:"total"`
	Left    Left      `json:"left"`

	ByLens       []Row   `json:"by_lens"`
	BySeverity   []Row   `json:"by_severity"`
	ByFolder     []Row   `json:"by_folder"`
	ByRepository []Row   `json:"by_repository"`
	ByMonth      []Month `json:"by_month"`

	Gaps       Gaps                 `json:"reviews"`
	Unreadable []journal.Unreadable `json:"unreadable"`
	Notes      []string             `json:"notes"`
}

// A tally adds changes to a result.
type tally struct {
	Options
	*Result
	lenses, severities, folders, repositories rows
	months                                    map[string]*Period
	// These two keep anything from being counted twice, since changes can share reviews after a rename.
	countedReviews  map[string]bool
	countedFindings map[[2]string]bool // by the review that first listed it, and its id
	unpricedModels  map[string]bool
}

// Count works out the statistics of an inventory.
func Count(inventory *journal.Inventory, o Options) *Result {
	result := &Result{Since: o.Since, ByMonth: []Month{}, Unreadable: append([]journal.Unreadable{}, inventory.Unreadable...)}
	t := &tally{
		Options:         o,
		Result:          result,
		lenses:          rows{},
		severities:      rows{},
		folders:         rows{},
		repositories:    rows{},
		months:          map[string]*Period{},
		countedReviews:  map[string]bool{},
		countedFindings: map[[2]string]bool{},
		unpricedModels:  map[string]bool{},
	}
	for _, story := range LongestFirst(inventory.Changes) {
		t.addChange(story)
	}
	t.finish()
	t.Notes = t.notes(slices.Sorted(maps.Keys(t.unpricedModels)), inventory.SummaryError)
	return result
}

// finish turns the running counts into the result's sorted lists.
func (t *tally) finish() {
	t.ByLens = t.lenses.largestFirst()
	t.ByFolder = t.folders.largestFirst()
	t.ByRepository = t.repositories.largestFirst()
	t.BySeverity = t.severities.largestFirst()
	rank := func(r Row) int { return slices.Index(report.Severities(), report.Severity(r.Name)) }
	slices.SortStableFunc(t.BySeverity, func(a, b Row) int { return rank(a) - rank(b) })
	t.Total.finish()
	for _, name := range slices.Sorted(maps.Keys(t.months)) {
		t.months[name].finish()
		t.ByMonth = append(t.ByMonth, Month{name, *t.months[name]})
	}
}

// LongestFirst puts the changes with the most events first, so that a renamed one comes before what is left under its old name.
func LongestFirst(stories []*journal.ChangeHistory) []*journal.ChangeHistory {
	byLength := func(a, b *journal.ChangeHistory) int { return len(b.Events) - len(a.Events) }
	return slices.SortedStableFunc(slices.Values(stories), byLength)
}

func (t *tally) addChange(story *journal.ChangeHistory) {
	if story.Running {
		t.Gaps.Running++
	}
	hasOwnReview := false
	for _, r := range story.Reviews {
		if t.countedReviews[r.ID] || r.StartedAt.Before(t.Options.Since) {
			continue
		}
		t.countedReviews[r.ID] = true
		hasOwnReview = true
		t.addReview(story, r)
	}
	for _, f := range Fates(story) {
		key := [2]string{f.First.ID, f.ID}
		if !t.countedFindings[key] && !f.First.StartedAt.Before(t.Options.Since) {
			t.countedFindings[key] = true
			t.addFinding(story, f)
		}
	}
	if !hasOwnReview {
		return
	}
	t.Changes++
	h := holdOf(story)
	if !h.began.IsZero() && !h.began.Before(t.Options.Since) {
		t.Total.Held.add(h)
		t.month(h.began).Held.add(h)
	}
}

func (t *tally) addReview(story *journal.ChangeHistory, r *report.Report) {
	loss := story.Lost[r.ID]
	costWasLost := loss != 0 && r.Model != report.NoModel
	unknown := r.CostUnknown() || costWasLost
	for _, p := range []*Period{&t.Total, t.month(r.StartedAt)} {
		p.Reviews++
		p.CostUSD += r.Usage.CostUSD
		p.CostUnknown = p.CostUnknown || unknown
	}
	if story.Orphaned {
		t.Gaps.Orphaned++
	}
	switch {
	case loss == journal.LostPruned:
		t.Gaps.Pruned++
	case loss == journal.LostMissing:
		t.Gaps.Missing++
	case loss == journal.LostUnreadable: // Result.Unreadable already lists it.
	case r.Verdict == report.Failed:
		t.Gaps.Failed++
	case r.Model == report.NoModel:
		t.Gaps.NoModel++
	}
	if unknown && loss == 0 && r.Usage.Calls > 0 {
		t.Gaps.Unpriced++
		t.unpricedModels[r.Model] = true
	}
}

func (t *tally) addFinding(story *journal.ChangeHistory, f *Fate) {
	t.Total.add(f.Outcome)
	t.month(f.First.StartedAt).add(f.Outcome)
	t.lenses.of(f.Origin().Name).add(f.Outcome)
	t.severities.of(string(f.Severity)).add(f.Outcome)
	t.folders.of(folder(f.File, t.Depth)).add(f.Outcome)
	t.repositories.of(cmp.Or(story.Repository, "(unknown)")).add(f.Outcome)
	switch f.Outcome {
	case Open:
		t.Left.Open++
	case Withdrawn:
		t.Left.Withdrawn++
	case Absent:
		t.Left.Absent++
	}
}

func (t *tally) month(at time.Time) *Period {
	name := at.UTC().Format("2006-01")
	if t.months[name] == nil {
		t.months[name] = &Period{}
	}
	return t.months[name]
}

// folder returns the first parts of a file's path.
func folder(file string, depth int) string {
	parts := strings.Split(file, "/")
	switch {
	case file == "":
		return "(no file)"
	case len(parts) == 1:
		return "."
	}
	return strings.Join(parts[:min(depth, len(parts)-1)], "/")
}

func (c *Counts) add(o Outcome) {
	switch o {
	case Fixed:
		c.Fixed++
	case Waived:
		c.Waived++
	case Refuted:
		c.Refuted++
	case Overridden:
		c.Overridden++
	default:
		c.Left++
	}
	c.Findings++
	c.FixedShare = float64(c.Fixed) / float64(c.Findings)
}

func (p *Period) finish() {
	p.Held.finish()
	if p.Fixed > 0 && !p.CostUnknown {
		each := p.CostUSD / float64(p.Fixed)
		p.CostPerFixedUSD = &each
	}
}

// rows has the counts of one table, by the name of the row.
type rows map[string]*Counts

func (r rows) of(name string) *Counts {
	if r[name] == nil {
		r[name] = &Counts{}
	}
	return r[name]
}

func (r rows) largestFirst() []Row {
	list := []Row{}
	for name, counts := range r {
		list = append(list, Row{name, *counts})
	}
	slices.SortFunc(list, func(a, b Row) int { return cmp.Or(b.Findings-a.Findings, strings.Compare(a.Name, b.Name)) })
	return list
}
