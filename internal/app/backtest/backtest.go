// Package backtest replays a repository's merged changes, to show what the gate
// would have done to them and what that would have cost.
package backtest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// Options say what to replay.
type Options struct {
	app.Choices // its MaxSpend is for all the changes together, and counts only models with a known price
	Branch      string
	Last        int
	DryRun      bool
	Progress    func(done, of int, c *Change)
}

// An Outcome is what the gate would have done.
type Outcome string

// The outcomes. All from Blocked to Failed are holds.
const (
	Passed  Outcome = "passed"
	Blocked Outcome = "held by findings"
	Asked   Outcome = "held by a question"
	Refused Outcome = "held, refused before any call"
	Failed  Outcome = "held by a failed review"
	Planned Outcome = "planned"
	// NotReached means that the spend cap had no room for it.
	NotReached Outcome = "not reached"
)

// Held reports whether the outcome is a hold.
func (o Outcome) Held() bool { return strings.HasPrefix(string(o), "held") }

// A Change is one merged change.
type Change struct {
	Commit   string           `json:"commit"`
	Subject  string           `json:"subject"`
	MergedAt time.Time        `json:"merged_at"`
	Files    int              `json:"files"`
	Outcome  Outcome          `json:"outcome"`
	Why      string           `json:"why,omitempty"`
	Review   string           `json:"review,omitempty"`
	Resumed  bool             `json:"resumed,omitempty"`
	Blockers []report.Finding `json:"blockers,omitempty"`
	// CostUSD is what it cost, in this run and earlier ones. The other sums are from its plan.
	CostUSD float64 `json:"cost_usd"`
	// CostUnknown is set if the sums leave out a model whose price is not known.
	CostUnknown   bool    `json:"cost_unknown,omitempty"`
	LikelyCostUSD float64 `json:"likely_cost_usd"`
	InputUSD      float64 `json:"input_usd"`
	MaxCostUSD    float64 `json:"max_cost_usd"`
	Fixes         []Fix   `json:"later_fixes,omitempty"`

	entry      *git.LogEntry
	findings   []report.Finding
	likelyFrom int // earlier reviews
}

// Run replays the last changes on a branch's own line, newest first. What an earlier
// run with the same settings finished is not reviewed again, and counts towards the cap.
func Run(ctx context.Context, w *app.Workspace, o Options) (*Result, error) {
	o.Branch = cmp.Or(o.Branch, w.Config.Review.Base, w.Repo.Trunk(ctx), "HEAD")
	tip := cmp.Or(w.Repo.Commit(ctx, o.Branch), w.Repo.Commit(ctx, "origin/"+o.Branch))
	if tip == "" {
		return nil, fmt.Errorf("%s is not a commit here; name a branch with --branch", o.Branch)
	}
	line, err := w.Repo.Line(ctx, tip, o.Last)
	if err != nil {
		return nil, err
	}
	if len(line) == 0 {
		return nil, fmt.Errorf("%s has no change after its first commit; in a shallow clone, run git fetch --unshallow",
			o.Branch)
	}
	choice, err := w.Engine(o.Branch).ChooseModel(o.Choices, o.DryRun)
	if err != nil {
		return nil, err
	}
	r := &replay{Options: o, w: w, model: choice, lengths: &app.AnswerLengths{Store: w.Store}}
	if err := r.identify(); err != nil {
		return nil, err
	}

	priced := choice.Info.Price != nil || choice.Info.Name == report.NoModel
	result := &Result{Branch: o.Branch, Model: choice.Info.Name, DryRun: o.DryRun, Priced: priced}
	engines := make([]*app.Engine, len(line))
	for i, entry := range line {
		c := &Change{Commit: entry.ID, Subject: entry.Title(), MergedAt: entry.At, entry: entry}
		engines[i], result.Changes = r.engine(entry), append(result.Changes, c)
		if err := r.recall(ctx, engines[i], c); err != nil {
			return nil, err
		}
	}
	for i, c := range result.Changes {
		if !c.Resumed {
			err = r.review(ctx, engines[i], c)
		}
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, fmt.Errorf("%w; run it again to go on from change %d of %d", err, i+1, len(line))
		}
		o.Progress(i+1, len(line), c)
	}
	if err := findFixes(ctx, w.Repo, result.Changes); err != nil {
		result.Notes = append(result.Notes, "later fixes could not be traced: "+err.Error())
	}
	result.sum()
	return result, nil
}

type replay struct {
	Options
	w       *app.Workspace
	model   app.ModelChoice
	lengths *app.AnswerLengths // read once, for all the changes
	// settings identifies all that shapes a review.
	settings string
	spent    float64
	full     bool
}

func (r *replay) identify() error {
	chosen, _, err := r.w.Config.Choose(r.Lenses, r.Profile)
	settings, _ := json.Marshal([]any{r.w.Config, r.model.Info, chosen, lenses.Instructions()})
	r.settings = fmt.Sprintf("%.8x", sha256.Sum256(settings))
	return err
}

// engine judges a change as the Action would have, with the gate on.
func (r *replay) engine(entry *git.LogEntry) *app.Engine {
	e, settings := r.w.Apart("backtest", r.settings+" "+entry.ID), *r.w.Config
	settings.Review.Gate, settings.Review.SignOff = "auto", nil
	e.Config, e.Change.Branch, e.DefaultMode, e.Untrusted, e.HouseRules = &settings, r.Branch, gate.Separate, true, nil
	e.Lengths = r.lengths
	return e
}

func (r *replay) recall(ctx context.Context, e *app.Engine, c *Change) error {
	if r.DryRun {
		return nil
	}
	state, err := e.Journal.Load(ctx)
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
	return nil
}

var errNoRoom = errors.New("the spend cap has no room for its worst case")

func (r *replay) review(ctx context.Context, e *app.Engine, c *Change) error {
	job := app.Job{Target: r.w.Target(r.w.Repo.Commits(c.entry.Parents[0], c.Commit)), Choices: r.Choices}
	job.MaxSpend, job.Fresh = nil, r.DryRun // a forecast is of first readings
	var rep *report.Report
	var err error
	switch {
	case r.DryRun:
		plan, planErr := e.Plan(ctx, job)
		if err = planErr; err == nil {
			rep = plan.Report()
		}
	case r.full:
		err = errNoRoom
	default:
		if r.MaxSpend != nil {
			left := max(*r.MaxSpend-r.spent, 0)
			job.Limit = &left
			job.Admit = func(plan *report.Report) error { return r.admit(plan, left) }
		}
		rep, err = e.Review(ctx, job)
	}

	switch {
	case errors.Is(err, app.ErrNothing):
		c.Outcome, c.Why = Passed, "it changes no file"
	case errors.Is(err, errNoRoom):
		c.Outcome = NotReached
	case errors.As(err, new(app.Refusal)):
		c.Outcome, c.Why = Refused, err.Error()
	case err != nil:
		return err
	default:
		r.charge(c, rep)
		r.describe(c, rep)
		if rep.Failure != "" && !strings.Contains(rep.Failure, "budget.wall_time") {
			return errors.New(rep.Failure) // a bad key, no credit: no other change would fare better
		}
	}
	return nil
}

// admit keeps a review inside what is left of the cap.
func (r *replay) admit(plan *report.Report, left float64) error {
	r.full = cmp.Or(plan.Plan.LeastCapUSD, plan.Plan.MaxCostUSD) > left
	if r.full {
		return errNoRoom
	}
	return nil
}

func (r *replay) charge(c *Change, rep *report.Report) {
	r.spent += rep.Usage.CostUSD
	c.CostUSD += rep.Usage.CostUSD
	c.CostUnknown = c.CostUnknown || rep.CostUnknown()
}

func (r *replay) describe(c *Change, rep *report.Report) {
	c.Files = len(rep.Files)
	c.findings = slices.DeleteFunc(slices.Clone(rep.Findings), report.Finding.Refuted)
	c.MaxCostUSD, c.LikelyCostUSD = rep.Plan.MaxCostUSD, rep.Plan.LikelyCostUSD
	c.likelyFrom = rep.Plan.LikelyFromReviews
	if price := r.model.Info.Price; price != nil {
		c.InputUSD = price.Cost(rep.Plan.InputTokens, 0, 0)
	}
	if rep.DryRun {
		c.Outcome = Planned
		c.CostUnknown = rep.Plan.Calls > 0 && !rep.Plan.Priced
		return
	}
	c.Review, c.Blockers = rep.ID, rep.Blockers()
	switch {
	case rep.Verdict == report.Failed:
		c.Outcome, c.Why = Failed, rep.Gate.Reasons[len(rep.Gate.Reasons)-1]
	case len(c.Blockers) > 0:
		c.Outcome, c.Why = Blocked, c.Blockers[0].Title
	case len(rep.Questions) > 0:
		c.Outcome, c.Why = Asked, rep.Questions[0]
	default:
		c.Outcome = Passed
	}
}
