package backtest

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A purse is what all the reviews of a backtest spend from.
type purse struct {
	spent float64
	empty bool // some review did not fit, and no later one is tried
}

// A replay takes the changes through one config.
type replay struct {
	Options
	w       *app.Workspace
	model   app.ModelChoice
	rules   ruleTexts // in place of those of each change's base
	changes []*Change
	// settings identifies all that shapes a review, but for rules.
	settings string
	// lender, if set, has replayed each change first. Its answers are reused where the question is the same.
	lender *replay

	purse   *purse
	lengths *app.AnswerLengths // read once, for all the changes
}

// newReplays returns the replay under the present config, and then that under the proposal, if there is one.
func newReplays(w *app.Workspace, o Options, line []*git.LogEntry) ([]*replay, error) {
	present := &replay{Options: o, w: w, purse: &purse{}, lengths: &app.AnswerLengths{Store: w.Store}}
	replays := []*replay{present}
	if o.Against != nil {
		proposed := *present
		proposed.w, proposed.rules, proposed.lender = o.Against.Workspace, o.Against.after, present
		present.rules = o.Against.before
		replays = append(replays, &proposed)
	}
	for _, r := range replays {
		var err error
		r.model, err = r.w.Engine(o.Branch).ChooseModel(o.Choices, o.DryRun)
		if err != nil {
			return nil, err
		}
		chosen, _, err := r.w.Config.Choose(o.Lenses, o.Profile)
		if err != nil {
			return nil, err
		}
		r.settings = identify(r.w.Config, r.model.Info, chosen, lenses.Instructions())
		for _, entry := range line {
			r.changes = append(r.changes, &Change{Commit: entry.ID, Subject: entry.Title(), MergedAt: entry.At, entry: entry})
		}
	}
	return replays, nil
}

func identify(parts ...any) string {
	data, _ := json.Marshal(parts) // they are plain values
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// priced reports whether the price of every model that was called is known.
func (r *replay) priced() bool {
	known := r.model.Info.Price != nil || r.model.Info.Name == report.NoModel
	return known && !slices.ContainsFunc(r.changes, func(c *Change) bool { return c.unpriced })
}

// engine judges a change as the Action would have, with the gate on. Engines for
// different purposes keep different journals.
func (r *replay) engine(ctx context.Context, c *Change, purpose string) *app.Engine {
	name := r.settings + " " + c.Commit + purpose
	if r.lender != nil {
		name += " proposed"
	}
	rules := r.rules.over(r.w.Repo.Tree(ctx, c.entry.Parents[0]))
	if rules != nil {
		name += " " + identify(r.rules)
	}
	e, settings := r.w.Apart(app.Backtest, name), *r.w.Config
	settings.Review.Gate, settings.Review.SignOff = "auto", nil
	e.Config, e.Change.Branch, e.DefaultMode, e.Untrusted, e.HouseRules = &settings, r.Branch, gate.Separate, true, rules
	e.Lengths = r.lengths
	return e
}

func (r *replay) job(c *Change) app.Job {
	job := app.Job{Target: r.w.Target(r.w.Repo.Commits(c.entry.Parents[0], c.Commit)), Choices: r.Choices}
	job.MaxSpend = nil
	return job
}

// recall takes over what earlier runs spent and finished.
func (r *replay) recall(ctx context.Context) error {
	if r.DryRun {
		return nil
	}
	for _, c := range r.changes {
		state, err := r.engine(ctx, c, "").Journal.Load(ctx)
		if err != nil {
			return err
		}
		for _, earlier := range state.Reviews {
			r.charge(c, earlier)
		}
		if last := state.Latest(); last != nil && last.Verdict != report.Failed {
			c.Resumed = true
			r.describe(c, last)
		}
	}
	return nil
}

var errNoRoom = errors.New("the spend cap has no room for its worst case")

// replay takes the i-th change to its outcome.
func (r *replay) replay(ctx context.Context, i int) error {
	c := r.changes[i]
	var err error
	if !r.DryRun && !c.Resumed {
		err = r.review(ctx, i)
	}
	// A review that reused answers planned only the rest, and a comparison needs two plans made alike.
	if err == nil && (r.DryRun || c.attempts > 1 || r.Against != nil) {
		err = r.planAfresh(ctx, c)
	}
	switch {
	case errors.Is(err, app.ErrNothing):
		c.Outcome, c.Why = Passed, "it changes no file"
	case errors.Is(err, errNoRoom):
		c.Outcome = NotReached
	case errors.As(err, new(app.Refusal)):
		c.Outcome, c.Why = Refused, err.Error()
	default:
		return err
	}
	return nil
}

// planAfresh gives a change the figures of a first reading.
func (r *replay) planAfresh(ctx context.Context, c *Change) error {
	plan, err := r.engine(ctx, c, " afresh").Plan(ctx, r.job(c))
	if err != nil {
		return err
	}
	rep := plan.Report()
	r.describePlan(c, rep)
	if r.DryRun {
		c.Outcome = Planned
		c.unpriced = rep.Plan.Calls > 0 && !rep.Plan.Priced
		c.CostUnknown = c.unpriced
	}
	return nil
}

func (r *replay) review(ctx context.Context, i int) error {
	if r.purse.empty {
		return errNoRoom
	}
	c := r.changes[i]
	e, job := r.engine(ctx, c, ""), r.job(c)
	job.Task = app.Backtest
	if r.lender != nil {
		job.Task += " of a proposal"
		if err := borrowAnswers(ctx, r.lender.engine(ctx, r.lender.changes[i], ""), e); err != nil {
			return err
		}
	}
	if r.MaxSpend != nil {
		left := max(*r.MaxSpend-r.purse.spent, 0)
		job.Limit = &left
		job.Admit = func(plan *report.Report) error {
			r.purse.empty = plan.Plan.LeastCapUSD > left
			if r.purse.empty {
				return errNoRoom
			}
			return nil
		}
	}
	rep, err := e.Review(ctx, job)
	if err != nil {
		return err
	}
	r.charge(c, rep)
	r.describe(c, rep)
	if rep.Failure != "" && !strings.Contains(rep.Failure, "budget.wall_time") {
		return errors.New(rep.Failure) // a bad key, no credit: no other change would fare better
	}
	return nil
}

// borrowAnswers keeps a proposal from paying for what it does not change, and from
// getting another answer to that by chance.
func borrowAnswers(ctx context.Context, from, to *app.Engine) error {
	own, err := to.Journal.Recall(ctx)
	if err != nil || len(own) > 0 {
		return err
	}
	records, err := from.Journal.Recall(ctx)
	if err != nil {
		return err
	}
	for _, record := range records {
		if err := to.Journal.Keep(ctx, record); err != nil {
			return err
		}
	}
	return nil
}

// charge adds one attempt's cost. Its report also counts the answers that it took over
// from earlier attempts, which are already charged unless those died.
func (r *replay) charge(c *Change, rep *report.Report) {
	usd := max(c.CostUSD, rep.Usage.ResumedUSD) + rep.Usage.CostUSD - rep.Usage.ResumedUSD
	r.purse.spent += usd - c.CostUSD
	c.CostUSD = usd
	c.attempts++
	c.CostUnknown = c.CostUnknown || rep.CostUnknown()
	c.unpriced = c.unpriced || rep.CostUnknown() && rep.Usage.Calls > 0
}

func (r *replay) describePlan(c *Change, rep *report.Report) {
	c.Files, c.tokens, c.read = len(rep.Files), rep.Plan.InputTokens, map[string]bool{}
	for _, f := range rep.Files {
		if f.Status != report.FileSkipped {
			c.read[f.Path] = true
		}
	}
	c.MaxCostUSD, c.LikelyCostUSD = rep.Plan.MaxCostUSD, rep.Plan.LikelyCostUSD
	c.likelyFrom = rep.Plan.LikelyFromReviews
	if price := r.model.Info.Price; price != nil {
		c.InputUSD = price.Cost(rep.Plan.InputTokens, 0, 0)
	}
}

func (r *replay) describe(c *Change, rep *report.Report) {
	r.describePlan(c, rep)
	c.findings = slices.DeleteFunc(slices.Clone(rep.Findings), report.Finding.Refuted)
	c.Review, c.Blockers, c.onceUSD = rep.ID, rep.Blockers(), rep.Usage.CostUSD
	c.noModel = rep.Model == report.NoModel
	switch {
	case rep.Verdict == report.Failed:
		c.Outcome, c.Why = Failed, whyFailed(rep)
	case len(c.Blockers) > 0:
		c.Outcome, c.Why = Blocked, c.Blockers[0].Title
	case len(rep.Questions) > 0:
		c.Outcome, c.Why = Asked, rep.Questions[0]
	case c.noModel:
		c.Outcome, c.Why = Passed, unread
	default:
		c.Outcome = Passed
	}
}

// whyFailed does not take the gate's own words, whose ways out are for a change that is still open.
func whyFailed(rep *report.Report) string {
	if rep.Failure != "" {
		return rep.Failure
	}
	for _, lens := range rep.Lenses {
		if lens.Status == report.LensFailed {
			return "lens " + lens.ID + ": " + lens.Error
		}
	}
	return "lensgate show " + rep.ID + " says why"
}
