package eval

import (
	"context"
	"errors"
	"slices"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A Runner reviews cases, under one spend cap for all that it does.
type Runner struct {
	app.Choices
	Tape  Tape
	Judge string // a model, or "" to match by location
	// Left is what may still be spent, or nil.
	Left     *float64
	Progress func(done int, o Outcome)
}

// An Outcome is how one review of a case fared.
type Outcome struct {
	Case string `json:"case"`
	// Unscored says why the case is in no figure.
	Unscored string  `json:"unscored,omitempty"`
	Failed   bool    `json:"failed,omitempty"` // the review did, and so held
	Held     bool    `json:"held"`
	CostUSD  float64 `json:"cost_usd"`
	// CostUnknown is set if CostUSD leaves out a model whose price is not known.
	CostUnknown bool               `json:"cost_unknown,omitempty"`
	Labels      []Scored           `json:"labels"`
	Findings    []Scored           `json:"findings"`
	Model       string             `json:"-"`
	Lenses      []string           `json:"-"`
	costs       map[string]float64 // by lens
}

// A Scored is a label or a finding, and whether it has its match.
type Scored struct {
	Text   string   `json:"text"`
	Lenses []string `json:"lenses"`
	Blocks bool     `json:"blocks,omitempty"`
	// MatchedBy has the lenses of its match, and is nil if it has none.
	MatchedBy []string `json:"matched_by"`
}

// Run reviews each case with the engine's config.
func (r *Runner) Run(ctx context.Context, e *app.Engine, set *Set) (outcomes []Outcome, err error) {
	var judge app.ModelChoice
	if r.Judge != "" {
		judge, err = e.ChooseModel(app.Choices{Model: r.Judge}, r.Tape.Replay)
	} else if slices.ContainsFunc(set.Cases, func(c Case) bool { return len(c.Labels) > 0 && c.Labels[0].File == "" }) {
		err = errors.New("these labels have no location, so a model must match them; name one with --judge")
	}
	if _, modelErr := e.ChooseModel(r.Choices, r.Tape.Replay); err != nil || modelErr != nil {
		return nil, errors.Join(err, modelErr)
	}
	for i, c := range set.Cases {
		o := Outcome{Case: c.Name, Labels: []Scored{}, Findings: []Scored{}}
		if err := r.score(ctx, e, judge, c, &o); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			o.Unscored = err.Error()
		}
		outcomes = append(outcomes, o)
		r.Progress(i+1, o)
	}
	return outcomes, nil
}

func (r *Runner) spend(usd float64) {
	if r.Left != nil {
		*r.Left = max(*r.Left-usd, 0)
	}
}

func (r *Runner) score(ctx context.Context, e *app.Engine, judge app.ModelChoice, c Case, o *Outcome) error {
	target, done, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer done()
	m := &meter{Tape: r.Tape, cost: map[string]float64{}, info: func(name string) pipeline.ModelInfo {
		choice, _ := e.ChooseModel(app.Choices{Model: name}, true)
		return choice.Info
	}}
	job := app.Job{Target: target, Choices: r.Choices}
	if job.MaxSpend = r.Left; r.Left != nil && e.Config.Budget.MaxSpend != nil && *e.Config.Budget.MaxSpend < *r.Left {
		job.MaxSpend = nil // the cap for one review is the nearer
	}
	if c.Goal != "" {
		job.Notes = []string{"Pull request: " + c.Goal}
	}
	rep, err := e.Trial(ctx, job, r.Tape.Replay, func(model pipeline.Model) pipeline.Model { m.model = model; return m })
	if err != nil {
		return err
	}
	r.spend(rep.Usage.CostUSD)
	o.Model, o.Failed, o.Held, o.CostUSD, o.costs = rep.Model, rep.Verdict == report.Failed, rep.Gate.Decision == report.Hold, rep.Usage.CostUSD, m.cost
	o.CostUnknown = rep.CostUnknown()
	for _, lens := range rep.Lenses {
		o.Lenses = append(o.Lenses, lens.ID)
	}

	findings := slices.DeleteFunc(rep.Findings, report.Finding.Refuted)
	pairs := byLocation(c.Labels, findings)
	if r.Judge != "" {
		m.model = judge.Client
		pairs, err = byJudge(ctx, m, judge.Info, r.Left, c.Labels, findings)
		if r.spend(m.cost[judgeLens]); err != nil {
			return err
		}
	}
	for _, l := range c.Labels {
		o.Labels = append(o.Labels, Scored{Text: l.Says, Lenses: []string{l.Lens}})
	}
	for i, label := range assign(pairs, len(c.Labels), len(findings)) {
		f := Scored{Text: findings[i].Title, Lenses: findings[i].Lenses, Blocks: findings[i].Holds()}
		if label >= 0 {
			f.MatchedBy, o.Labels[label].MatchedBy = o.Labels[label].Lenses, f.Lenses
		}
		o.Findings = append(o.Findings, f)
	}
	return nil
}
