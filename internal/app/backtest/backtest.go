// Package backtest replays a repository's merged changes, to show what the gate
// would have done to them and what that would have cost.
package backtest

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/report"
)

// Options say what to replay.
type Options struct {
	app.Choices // Its MaxSpend is for all the changes together, and counts only models with a known price.
	Branch      string
	Last        int
	DryRun      bool
	Against     *Proposal // If set, each change is also replayed under this proposal.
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

	entry             *git.LogEntry
	findings          []report.Finding // all but the refuted ones
	likelyFromReviews int              // how many earlier reviews LikelyCostUSD is based on
	// singleAttemptUSD is what its last review would have cost had it been the only attempt.
	singleAttemptUSD float64
	attempts         int
	unpriced         bool // whether it calls a model whose price is not known
	noModel          bool
	filesRead        map[string]bool          // the files that no rule skips
	inputTokens      int                      // in the prompts of a first review
	code             map[string]order.Passage // the lines around each blocker, by finding id
}

// finished reports whether the replay ran to its end, so that the outcome is the one that a forge would have shown.
func (c *Change) finished() bool { return c.Outcome != NotReached && c.Outcome != Failed }

// Run replays the last changes in a branch's first-parent history, newest first. What an earlier
// run with the same settings finished is not reviewed again, and counts towards the cap.
func Run(ctx context.Context, w *app.Workspace, o Options) (*Result, error) {
	o.Branch = cmp.Or(o.Branch, w.Config.Review.Base, w.Repo.Trunk(ctx), "HEAD")
	entries, err := lastChanges(ctx, w.Repo, o.Branch, o.Last)
	if err != nil {
		return nil, err
	}
	replays, err := newReplays(w, o, entries)
	if err != nil {
		return nil, err
	}
	for _, r := range replays {
		if err := r.loadEarlierRuns(ctx); err != nil {
			return nil, err
		}
	}
	// Each change is replayed both ways before the next, so that a cap leaves pairs to compare.
	for i := range entries {
		for _, r := range replays {
			replayErr := r.replayChange(ctx, i)
			if err := cmp.Or(context.Cause(ctx), replayErr); err != nil {
				return nil, fmt.Errorf("%w; run it again to go on from change %d of %d", err, i+1, len(entries))
			}
		}
		o.Progress(i+1, len(entries), replays[0].changes[i])
	}
	return buildResult(ctx, w, o, replays), nil
}

// buildResult sums up the finished replays. A part that cannot be worked out is left with a note.
func buildResult(ctx context.Context, w *app.Workspace, o Options, replays []*replay) *Result {
	present := replays[0]
	result := &Result{Branch: o.Branch, Model: present.model.Info.Name, DryRun: o.DryRun, Changes: present.changes}
	result.StoppedByCap = present.spending.capReached
	result.CapUSD = o.MaxSpend
	if err := findFixes(ctx, w.Repo, result.Changes); err != nil {
		result.Notes = append(result.Notes, "later fixes could not be traced: "+err.Error())
	}
	result.Priced = present.priced()
	if o.Against != nil {
		result.Against = compare(present, replays[1])
	}
	result.addTotals()
	result.addForecast()
	for _, c := range result.changesWithCode() {
		if err := c.fetchCode(ctx, w.Repo); err != nil {
			result.Notes = append(result.Notes, fmt.Sprintf("the page lacks the code of %.8s: %v", c.Commit, err))
		}
	}
	return result
}

func lastChanges(ctx context.Context, repo *git.Repo, branch string, last int) ([]*git.LogEntry, error) {
	tip := cmp.Or(repo.Commit(ctx, branch), repo.Commit(ctx, "origin/"+branch))
	if tip == "" {
		return nil, fmt.Errorf("%s is not a commit here; name a branch with --branch", branch)
	}
	entries, err := repo.FirstParents(ctx, tip, last)
	if err == nil && len(entries) == 0 {
		err = fmt.Errorf("%s has no change after its first commit; in a shallow clone, run git fetch --unshallow", branch)
	}
	return entries, err
}
