package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A Runner reviews cases, under one spend cap for all that it does.
type Runner struct {
	app.Choices
	Recorder Recorder
	// Exchange, if set, is a folder whose files answer the calls in place of a model.
	Exchange string
	Judge    string // a model, or "" to match by location
	// Left is what may still be spent, or nil.
	Left     *float64
	Progress func(done int, o Outcome)
}

// offline reports whether no model is called.
func (r *Runner) offline() bool { return r.Recorder.Replay || r.Exchange != "" }

// Run reviews each case with the engine's config.
func (r *Runner) Run(ctx context.Context, e *app.Engine, set *Set) (outcomes []Outcome, err error) {
	var judge app.ModelChoice
	if r.Judge != "" {
		judge, err = e.ChooseModel(app.Choices{Model: r.Judge}, r.offline())
	} else if set.needsJudge {
		err = errors.New("these labels have no location, so a model must match them; name one with --judge")
	}
	model, modelErr := e.ChooseModel(r.Choices, r.offline())
	if err != nil || modelErr != nil {
		return nil, errors.Join(err, modelErr)
	}
	set.noteInstructions(e)
	set.noteUnknownLenses(e.Config.LensIDs())
	for i, c := range set.Cases {
		o, err := r.runCase(ctx, e, judge, c, &exchange{dir: store.Disk(r.Exchange), effort: model.Info.Effort})
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, o)
		r.Progress(i+1, o)
	}
	return outcomes, nil
}

// noteInstructions warns of the only way in which later knowledge can reach the review of an old commit.
func (s *Set) noteInstructions(e *app.Engine) {
	const note = "the config's instructions are today's, so they may have been written with these defects in mind"
	hasCommits := slices.ContainsFunc(s.Cases, func(c Case) bool { return c.isCommit })
	if hasCommits && len(e.Config.Instructions) > 0 && !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

// noteUnknownLenses warns of a misspelt lens, whose labels would be missing from its recall.
func (s *Set) noteUnknownLenses(known []string) {
	for _, c := range s.Cases {
		for _, label := range c.Labels {
			if label.Lens == "" || label.Lens == report.RulesLens || label.Lens == report.SynthesisLens {
				continue
			}
			_, err := config.OneOf("lens", label.Lens, known)
			if err == nil {
				continue
			}
			note := fmt.Sprintf("some labels count only under %q: %v", everyLens, err)
			if !slices.Contains(s.Notes, note) {
				s.Notes = append(s.Notes, note)
			}
		}
	}
}

// runCase returns an error only if no other case would fare better.
func (r *Runner) runCase(ctx context.Context, e *app.Engine, judge app.ModelChoice, c Case, files *exchange) (Outcome, error) {
	o := newOutcome(c)
	if err := r.reviewAndMatch(ctx, e, judge, c, files, &o); err != nil {
		o.Unscored = err.Error()
	}
	if len(files.pending) > 0 {
		o = newOutcome(c) // A review that lacked some of its answers means nothing.
		o.Waiting = files.waiting()
		o.Unscored = "waiting for the answers to " + render.Plural(len(o.Waiting), "prompt")
	}
	if ctx.Err() != nil {
		return o, context.Cause(ctx)
	}
	return o, files.err
}

func (r *Runner) spend(usd float64) {
	if r.Left != nil {
		*r.Left = max(*r.Left-usd, 0)
	}
}

func (r *Runner) job(e *app.Engine, c Case, target app.Target) app.Job {
	job := app.Job{Target: target, Choices: r.Choices}
	job.MaxSpend = r.Left
	if r.Left != nil && e.Config.Budget.MaxSpend != nil && *e.Config.Budget.MaxSpend < *r.Left {
		job.MaxSpend = nil // The config's cap for one review is the lower, so it applies.
	}
	if c.Goal != "" {
		job.Notes = []string{"Pull request: " + c.Goal}
	}
	if r.Exchange != "" {
		job.Concurrency = 1 // Otherwise timing could decide which call the budget has room for.
	}
	return job
}

// withIndexCache saves an exchange from parsing a whole repository again at each turn. The
// cache goes by the content of files, so it can add nothing to what the commit has.
func (r *Runner) withIndexCache(e *app.Engine, c Case) *app.Engine {
	if r.Exchange == "" || !c.isCommit {
		return e
	}
	cached := *e
	cached.IndexCache = &symbols.Cache{Store: store.Disk(r.Exchange), Prefix: "index/" + digest.Short(c.Name) + "/"}
	return &cached
}

// reviewAndMatch reviews a case, and matches the findings with its labels. An error says why it cannot be scored.
func (r *Runner) reviewAndMatch(
	ctx context.Context, e *app.Engine, judge app.ModelChoice, c Case, files *exchange, o *Outcome,
) error {
	target, done, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer done()
	modelInfo := func(name string) pipeline.ModelInfo {
		choice, _ := e.ChooseModel(app.Choices{Model: name}, true)
		return choice.Info
	}
	m := &meter{Recorder: r.Recorder, cost: map[string]float64{}, info: modelInfo}
	metered := func(model pipeline.Model) pipeline.Model {
		m.model = model
		if r.Exchange != "" {
			m.model = files
		}
		return m
	}
	rep, err := r.withIndexCache(e, c).Trial(ctx, r.job(e, c, target), r.offline(), metered)
	if err != nil {
		return err
	}
	if rep.Count(report.FileSkipped) == len(rep.Files) {
		return errors.New("config or a rule skips all its files, so nothing of it was read")
	}
	r.spend(rep.Usage.CostUSD)
	o.recordReview(c, rep, m.cost)
	o.Estimated = o.Estimated || r.Exchange != ""

	findings := slices.DeleteFunc(rep.Findings, report.Finding.Refuted)
	if r.Judge == "" {
		o.match(pairByLocation(c.Labels, findings))
		if slices.ContainsFunc(c.Labels, Label.hasNoPlace) {
			return errors.New("a label has no place, so only --judge can match it")
		}
		return nil
	}
	pairs, err := pairByJudge(ctx, metered(judge.Client), judge.Info, r.Left, c.Labels, findings)
	r.spend(m.cost[judgeLens])
	o.match(pairs)
	return err
}
