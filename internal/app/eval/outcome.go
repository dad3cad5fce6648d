package eval

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// An Outcome is how one review of a case fared.
type Outcome struct {
	Case string `json:"case"`
	// Unscored says why the case is in no figure.
	Unscored string `json:"unscored,omitempty"`
	// Waiting has the prompt files that must be answered before the case can go on.
	Waiting []string `json:"waiting,omitempty"`
	Failed  bool     `json:"failed,omitempty"` // whether the review failed, which holds the gate
	Held    bool     `json:"held"`
	// Reasons are the gate's, for a hold.
	Reasons []string `json:"reasons,omitempty"`

	// These figures are for the review, and leave the judge out.
	Calls             int     `json:"calls"`
	InputTokens       int     `json:"input_tokens"`
	CachedInputTokens int     `json:"cached_input_tokens"`
	OutputTokens      int     `json:"output_tokens"`
	CostUSD           float64 `json:"cost_usd"`
	// Estimated is set if some of the tokens are our count, and not a server's.
	Estimated bool `json:"estimated,omitempty"`
	// CostUnknown is set if CostUSD leaves out a model whose price is not known.
	CostUnknown bool `json:"cost_unknown,omitempty"`

	Labels   []Scored  `json:"labels"`
	Findings []Finding `json:"findings"`
	// Refuted has the findings that the second check disproved. They count in no score.
	Refuted []Finding `json:"refuted"`

	Model  string             `json:"-"`
	Lenses []string           `json:"-"`
	costs  map[string]float64 // by lens
}

// A Scored is a label or a finding, and whether it has its match.
type Scored struct {
	Text   string   `json:"text"`
	Lenses []string `json:"lenses"`
	Blocks bool     `json:"blocks,omitempty"`
	// MatchedBy has the lenses of its match, and is nil if it has none.
	MatchedBy []string `json:"matched_by"`
}

// A Finding is enough of a review's finding for a person to judge it.
type Finding struct {
	Scored
	ID        string          `json:"id"`
	Severity  report.Severity `json:"severity"`
	File      string          `json:"file"`
	LineStart int             `json:"line_start"`
	LineEnd   int             `json:"line_end"`
	Title     string          `json:"title"`
	Detail    string          `json:"detail"`
	Holds     bool            `json:"holds"`
	Check     *report.Check   `json:"check,omitempty"`
}

func newOutcome(c Case) Outcome {
	return Outcome{Case: c.Name, Labels: []Scored{}, Findings: []Finding{}, Refuted: []Finding{}}
}

// Summary says in a few words what came of the case.
func (o Outcome) Summary() string {
	switch {
	case o.Unscored != "":
		return o.Unscored
	case o.Failed:
		return render.Plural(len(o.Findings), "finding") + ", and the review failed: " + strings.Join(o.Reasons, " ")
	}
	return render.Plural(len(o.Findings), "finding")
}

// recordReview copies from a report all that needs no matching. callCosts is by the lens id that each call had.
func (o *Outcome) recordReview(c Case, rep *report.Report, callCosts map[string]float64) {
	o.Model = rep.Model
	o.Failed = rep.Verdict == report.Failed
	o.Held = rep.Gate.Decision == report.Hold
	if o.Held {
		o.Reasons = rep.Gate.Reasons
	}
	o.Calls = rep.Usage.Calls
	o.InputTokens = rep.Usage.InputTokens
	o.CachedInputTokens = rep.Usage.CachedInputTokens
	o.OutputTokens = rep.Usage.OutputTokens
	o.CostUSD = rep.Usage.CostUSD
	o.Estimated = rep.Usage.Estimated
	o.CostUnknown = rep.CostUnknown()
	for _, lens := range rep.Lenses {
		o.Lenses = append(o.Lenses, lens.ID)
	}
	o.costs = costsByLens(callCosts, o.Lenses)

	for _, l := range c.Labels {
		o.Labels = append(o.Labels, Scored{Text: l.Says, Lenses: []string{l.Lens}})
	}
	for _, f := range rep.Findings {
		listed := Finding{
			Scored: Scored{Text: f.Title, Lenses: f.Lenses, Blocks: f.Holds()},
			ID:     f.ID, Severity: f.Severity, File: f.File, LineStart: f.LineStart, LineEnd: f.LineEnd,
			Title: f.Title, Detail: f.Detail, Holds: f.Holds(), Check: f.Check,
		}
		if f.Refuted() {
			o.Refuted = append(o.Refuted, listed)
		} else {
			o.Findings = append(o.Findings, listed)
		}
	}
}

// costsByLens returns what each lens cost. A call that several lenses shared is divided equally among them.
func costsByLens(callCosts map[string]float64, lenses []string) map[string]float64 {
	readers := slices.DeleteFunc(slices.Clone(lenses), isLaterStage)
	costs := map[string]float64{}
	for id, cost := range callCosts {
		if isLaterStage(id) || slices.Contains(readers, id) {
			costs[id] += cost
			continue
		}
		for _, lens := range readers {
			costs[lens] += cost / float64(len(readers))
		}
	}
	return costs
}

// match records which finding is of which label.
func (o *Outcome) match(pairs []pair) {
	for i, label := range assign(pairs, len(o.Labels), len(o.Findings)) {
		if label >= 0 {
			o.Findings[i].MatchedBy = o.Labels[label].Lenses
			o.Labels[label].MatchedBy = o.Findings[i].Lenses
		}
	}
}
