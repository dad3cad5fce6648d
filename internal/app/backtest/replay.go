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

// spending is what all the reviews of a backtest have spent together.
type spending struct {
	usd float64
	// capReached is set once a review did not fit under the cap. No later one is tried.
	capReached bool
}

// A replay takes the changes through one config.
type replay struct {
	Options
	w       *app.Workspace
	model   app.ModelChoice
	rules   ruleTexts // These replace the rule files of each change's base.
	changes []*Change
	// settingsDigest identifies all that shapes a review, except for rules.
	settingsDigest string
	// baseline is set for the replay of a proposal. It is the replay under the present config, which
	// reviews each change first, and whose answers are reused wherever the proposal asks the same.
	baseline *replay

	spending *spending
	lengths  *app.AnswerLengths // These are read once, for all the changes.
}

// newReplays returns the replay under the present config, and then that under the proposal, if there is one.
func newReplays(w *app.Workspace, o Options, entries []*git.LogEntry) ([]*replay, error) {
	present := &replay{Options: o, w: w, spending: &spending{}, lengths: &app.AnswerLengths{Store: w.Store}}
	replays := []*replay{present}
	if o.Against != nil {
		proposed := *present
		proposed.w = o.Against.Workspace
		proposed.rules = o.Against.after
		proposed.baseline = present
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
		r.settingsDigest = digest(r.w.Config, r.model.Info, chosen, lenses.Instructions())
		for _, entry := range entries {
			r.changes = append(r.changes, &Change{Commit: entry.ID, Subject: entry.Title(), MergedAt: entry.At, entry: entry})
		}
	}
	return replays, nil
}

func digest(parts ...any) string {
	data, _ := json.Marshal(parts) // Plain values always encode.
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// priced reports whether the price of every model that was called is known.
func (r *replay) priced() bool {
	known := r.model.Info.Price != nil || r.model.Info.Name == report.NoModel
	return known && !slices.ContainsFunc(r.changes, func(c *Change) bool { return c.unpriced })
}

// engine returns an engine that judges a change as the Action would have, with the gate on.
// Engines for different purposes keep different journals.
func (r *replay) engine(ctx context.Context, c *Change, purpose string) *app.Engine {
	name := r.settingsDigest + " " + c.Commit + purpose
	if r.baseline != nil {
		name += " proposed"
	}
	rules := r.rules.layOver(r.w.Repo.Tree(ctx, c.entry.Parents[0]))
	if rules != nil {
		name += " " + digest(r.rules)
	}
	settings := *r.w.Config
	settings.Review.Gate = "auto"
	settings.Review.SignOff = nil

	e := r.w.ExerciseEngine(app.Backtest, name)
	e.Config = &settings
	e.Change.Branch = r.Branch
	e.DefaultMode = gate.Separate
	e.Untrusted = true
	e.HouseRules = rules
	e.Lengths = r.lengths
	return e
}

func (r *replay) job(c *Change) app.Job {
	job := app.Job{Target: r.w.Target(r.w.Repo.Commits(c.entry.Parents[0], c.Commit)), Choices: r.Choices}
	job.MaxSpend = nil // The cap is for all the changes together, so review sets each job's own limit.
	return job
}

// loadEarlierRuns takes over what earlier runs spent and finished.
func (r *replay) loadEarlierRuns(ctx context.Context) error {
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
		last := state.Latest()
		if last != nil && last.Verdict != report.Failed {
			c.Resumed = true
			r.recordReview(c, last)
		}
	}
	return nil
}

var errNoRoom = errors.New("the spend cap has no room for its worst case")

// replayChange takes the i-th change to its outcome.
func (r *replay) replayChange(ctx context.Context, i int) error {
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

// planAfresh gives a change the figures of a first review, by planning it in a journal that has no stored answers.
func (r *replay) planAfresh(ctx context.Context, c *Change) error {
	plan, err := r.engine(ctx, c, " afresh").Plan(ctx, r.job(c))
	if err != nil {
		return err
	}
	rep := plan.Report()
	r.recordPlan(c, rep)
	if r.DryRun {
		c.Outcome = Planned
		c.unpriced = rep.Plan.Calls > 0 && !rep.Plan.Priced
		c.CostUnknown = c.unpriced
	}
	return nil
}

func (r *replay) review(ctx context.Context, i int) error {
	if r.spending.capReached {
		return errNoRoom
	}
	c := r.changes[i]
	e := r.engine(ctx, c, "")
	job := r.job(c)
	job.Task = app.Backtest
	if r.baseline != nil {
		job.Task += " of a proposal"
		if err := borrowAnswers(ctx, r.baseline.engine(ctx, r.baseline.changes[i], ""), e); err != nil {
			return err
		}
	}
	if r.MaxSpend != nil {
		left := max(*r.MaxSpend-r.spending.usd, 0)
		job.Limit = &left
		job.Admit = func(plan *report.Report) error {
			r.spending.capReached = plan.Plan.LeastCapUSD > left
			if r.spending.capReached {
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
	r.recordReview(c, rep)
	if rep.Failure != "" && !strings.Contains(rep.Failure, "budget.wall_time") {
		// Such a failure, as from a bad key or a lack of credit, would meet every other change too.
		return errors.New(rep.Failure)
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
	r.spending.usd += usd - c.CostUSD
	c.CostUSD = usd
	c.attempts++
	c.CostUnknown = c.CostUnknown || rep.CostUnknown()
	if rep.CostUnknown() && rep.Usage.Calls > 0 {
		c.unpriced = true
	}
}

// recordPlan copies the figures of a review's plan to its change.
func (r *replay) recordPlan(c *Change, rep *report.Report) {
	c.Files = len(rep.Files)
	c.inputTokens = rep.Plan.InputTokens
	c.filesRead = map[string]bool{}
	for _, f := range rep.Files {
		if f.Status != report.FileSkipped {
			c.filesRead[f.Path] = true
		}
	}
	c.MaxCostUSD = rep.Plan.MaxCostUSD
	c.LikelyCostUSD = rep.Plan.LikelyCostUSD
	c.likelyFromReviews = rep.Plan.LikelyFromReviews
	price := r.model.Info.Price
	if price != nil {
		c.InputUSD = price.Cost(rep.Plan.InputTokens, 0, 0)
	}
}

// recordReview copies a review's figures, findings and outcome to its change.
func (r *replay) recordReview(c *Change, rep *report.Report) {
	r.recordPlan(c, rep)
	c.findings = slices.DeleteFunc(slices.Clone(rep.Findings), report.Finding.Refuted)
	c.Review = rep.ID
	c.Blockers = rep.Blockers()
	c.singleAttemptUSD = rep.Usage.CostUSD
	c.noModel = rep.Model == report.NoModel
	switch {
	case rep.Verdict == report.Failed:
		c.Outcome, c.Why = Failed, whyFailed(rep)
	case len(c.Blockers) > 0:
		c.Outcome, c.Why = Blocked, c.Blockers[0].Title
	case len(rep.Questions) > 0:
		c.Outcome, c.Why = Asked, rep.Questions[0]
	case c.noModel:
		c.Outcome, c.Why = Passed, noModelLabel
	default:
		c.Outcome = Passed
	}
}

// whyFailed says why a review failed. It does not use the gate's reasons, whose advice is for a change that is still open.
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
