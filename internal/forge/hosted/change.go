package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/report"
)

// identify finds the pull request and the head that an event is about. It sets
// Title if there turns out to be nothing to do.
func (r *run) identify(ctx context.Context) (err error) {
	e := r.event
	if e.Comment != nil {
		allowed, err := r.acceptTrigger(ctx, *e.Comment)
		if err != nil || !allowed {
			return err
		}
	}

	switch {
	case e.Number > 0:
		r.pull, err = r.Forge.Pull(ctx, e.Number)
		if err != nil && (e.Head == "" || e.Kind == forge.Requested) {
			return fmt.Errorf("read pull request %d: %w", e.Number, err)
		}
	case e.Rerun && e.Kind == forge.Pushed:
		return r.identifyRerun(ctx)
	case e.Branch != e.DefaultBranch && e.Kind != forge.Queued && e.Kind != forge.Compared:
		// A push and its pull request are one change, with one check.
		r.pull, err = r.Forge.PullFor(ctx, e.Branch)
	}
	if err != nil {
		r.warn("the pull request could not be read, so the event's word is taken (%v)", err)
	}
	r.pull = cmp.Or(r.pull, e.Pull)
	if r.pull == nil {
		if r.head == "" && r.Objects != nil {
			r.head, err = r.Objects.Tip(ctx, e.Branch)
			return err
		}
		return nil
	}

	if r.head == "" || e.Kind == forge.Requested {
		r.head = r.pull.Head
	}
	switch {
	case r.pull.Closed:
		return permanentError{fmt.Errorf("pull request %d is merged or closed, so it is not reviewed", r.pull.Number)}
	case e.Kind != forge.Queued && r.isSuperseded(r.pull):
		r.Title = fmt.Sprintf("superseded: the pull request has moved on from %.7s to %.7s", r.head, r.pull.Head)
		r.Gate = app.Unreviewed("this commit was not reviewed; the run for the newer one decides")
	}
	return nil
}

// acceptTrigger reports whether the author of the comment that started this run may give commands.
// If they may, it notes what kind of review they ask for, and otherwise it sets Title.
func (r *run) acceptTrigger(ctx context.Context, comment forge.Comment) (bool, error) {
	allowed, err := r.canWrite(ctx, comment.Author)
	if err != nil {
		return false, err
	}
	if !allowed {
		r.Title = "nothing to do: " + comment.Author + " has no write access, so the command is ignored"
		if r.Comments && !comment.Bot {
			_ = r.Forge.React(ctx, r.event.Number, comment.Ref(), forge.Denied) // If this fails, the next run reacts.
		}
		return false, nil
	}
	for _, c := range comment.Commands {
		if c.Verb == "review" {
			r.byHand = true
			r.fresh = r.fresh || strings.EqualFold(strings.Trim(c.Rest, "-`"), "fresh")
		}
	}
	return true, nil
}

// identifyRerun is for an event that names only a commit, and perhaps its branch.
func (r *run) identifyRerun(ctx context.Context) (err error) {
	e := r.event
	r.pull, err = r.Forge.PullAt(ctx, e.Head)
	if err != nil || r.pull != nil {
		r.event.Before = ""
		return err
	}
	if e.Branch == "" {
		r.Title = "nothing to do: no open pull request is at this commit"
		return nil
	}
	if e.Branch == e.DefaultBranch {
		return nil
	}
	r.pull, err = r.Forge.PullFor(ctx, e.Branch)
	if r.pull != nil {
		r.Title = fmt.Sprintf("nothing to do: the pull request has moved on from %.7s to %.7s", r.head, r.pull.Head)
	}
	return err
}

// isSuperseded reports whether the pull request has a newer head than this run's. The head before the
// event's push is not a newer one: the API may lag behind the push that it announced.
func (r *run) isSuperseded(now *forge.Pull) bool {
	return now.Head != r.head && now.Head != r.event.Before
}

// open fetches the change, and makes its engine from the base's config.
func (r *run) open(ctx context.Context) error {
	if err := r.Objects.EnsureCommit(ctx, r.head); err != nil {
		return fmt.Errorf("fetch the head: %w", err)
	}
	tip, err := r.findBase(ctx)
	if err != nil {
		return fmt.Errorf("find where the change starts: %w", err)
	}
	settings, err := r.loadConfig(ctx, tip)
	if err != nil {
		return err
	}
	onto := settings.Review.Base
	isBranch := r.journalName() == journal.Branch(r.event.Branch)
	if isBranch && onto != "" && onto != r.event.Branch {
		if _, err := r.setBaseFromBranch(ctx, onto, ""); err != nil {
			return fmt.Errorf("review.base: %w", err)
		}
	}

	r.makeEngine(settings)
	r.limitOverrides()
	r.target.Source, err = r.Objects.Between(ctx, r.base, r.head)
	r.target.Kind = r.engine.Change.Source
	r.engine.Head = func(context.Context) (app.Target, error) { return r.target, nil }
	return err
}

// journalName returns the name of the change's journal.
func (r *run) journalName() string {
	e := r.event
	switch {
	case r.pull != nil:
		return journal.PullRequest(r.pull.Number)
	case e.Kind == forge.Compared:
		return "commits " + e.Before + " " + r.head
	case e.Branch != e.DefaultBranch && e.Kind != forge.Queued:
		return journal.Branch(e.Branch)
	}
	return "commit " + r.head // each push to the default branch stands alone
}

func (r *run) makeEngine(settings *config.Config) {
	r.engine = &app.Engine{
		Config: settings, Env: r.Env, Progress: r.Log, Spend: r.Spend, Resume: r.Resume,
		Journal:     journal.Open(r.Store, r.event.Repository, r.journalName()),
		Change:      report.Change{Repository: r.event.Repository, Branch: r.event.Branch, Source: "range", Head: r.head},
		DefaultMode: gate.Separate, Untrusted: true, HouseRules: r.trusted, NeedsImport: r.needsImport,
		Commands: gate.Ways{
			Review:   "push again, or ask for a review by hand",
			Show:     "the report of review",
			Waive:    "open a pull request, and comment /lensgate waive ID REASON",
			Allow:    "open a pull request, and comment /lensgate allow REASON",
			Answer:   "open a pull request, and comment /lensgate answer TEXT",
			AddModel: "Give lensgate an API key",
		},
	}
	r.engine.Disputes = map[string]string{}
	if r.Resume != nil && (r.event.Kind == forge.Requested || r.event.Kind == forge.Compared) {
		// A request names no commit, and its review of one head is no answer for another.
		r.engine.Resume = &app.Resume{Job: r.Resume.Job + " " + r.head, Until: r.Resume.Until}
	}
	if r.Carrier == nil && !r.DryRun { // Carrying the index between runs would cost more than parsing again.
		r.engine.IndexCache = &symbols.Cache{Store: r.Store, Prefix: journal.IndexPrefix(r.event.Repository)}
	}
	if r.pull != nil {
		r.engine.Change.Branch, r.engine.Change.PullRequest = r.pull.Branch, r.pull.Number
		r.engine.Change.BaseBranch = r.pull.Base
		w := &r.engine.Commands
		w.Review = "/lensgate review"
		w.Waive = "/lensgate waive ID REASON"
		w.Allow = "/lensgate allow REASON"
		w.Answer = "/lensgate answer TEXT"
		w.SignOff = "/lensgate sign-off ID"
		w.Declare = "put it in a block marked lensgate in the description"
	}
}

// findBase sets the base. It returns the commit whose config judges
// the change: the tip of the base branch, since an author can choose the merge base.
func (r *run) findBase(ctx context.Context) (tip string, err error) {
	e := r.event
	switch {
	case e.Kind == forge.Compared:
		return e.Before, r.setBaseFromCommit(ctx, e.Before)
	case e.Kind == forge.Queued:
		tip, err = r.Objects.Tip(ctx, e.Branch)
		if err == nil {
			err = r.setBaseFromCommit(ctx, e.Before)
		}
	case r.pull != nil:
		tip, err = r.setBaseFromBranch(ctx, r.pull.Base, r.pull.BaseTip)
	case e.Branch != e.DefaultBranch:
		tip, err = r.setBaseFromBranch(ctx, e.DefaultBranch, "")
	case e.Kind == forge.Requested:
		r.base, err = r.Objects.Parent(ctx, r.head)
		tip = r.head
	case e.Before == "" && !e.Rerun:
		// The repository's first push has no base and no config.
	case e.Before != "" && r.Objects.EnsureCommit(ctx, e.Before) == nil:
		return e.Before, r.setBaseFromCommit(ctx, e.Before)
	default: // a force push, and what it replaced is gone
		r.base, err = r.Objects.Parent(ctx, cmp.Or(e.FirstCommit, r.head))
		tip = r.base
		if err == nil && tip != "" {
			err = r.setBaseFromCommit(ctx, tip)
		}
	}
	return tip, err
}

// setBaseFromBranch sets the base from a branch's tip, or from fallback if it is gone.
func (r *run) setBaseFromBranch(ctx context.Context, branch, fallback string) (tip string, err error) {
	tip, err = r.Objects.Tip(ctx, branch)
	if err != nil {
		tip = fallback
		if !forge.IsCommit(tip) || r.Objects.EnsureCommit(ctx, tip) != nil {
			return "", err
		}
		r.warn("the tip of %s could not be fetched, so the event's commit stands in (%v)", branch, err)
	}
	return tip, r.setBaseFromCommit(ctx, tip)
}

// setBaseFromCommit sets the base to the merge base of a commit and the head.
func (r *run) setBaseFromCommit(ctx context.Context, commit string) (err error) {
	if err := r.Objects.EnsureCommit(ctx, commit); err != nil {
		return err
	}
	r.base, err = r.Objects.FindMergeBase(ctx, commit, r.head)
	return err
}

func (r *run) loadConfig(ctx context.Context, tip string) (*config.Config, error) {
	var shared, own config.File
	var sharedErr, ownErr error
	if r.Shared != nil {
		shared, sharedErr = r.Shared(ctx)
	}
	if tip != "" {
		r.trusted = r.Objects.Tree(ctx, tip)
		own, ownErr = config.FromTree(r.trusted)
	}
	if err := errors.Join(sharedErr, ownErr); err != nil {
		return nil, err
	}
	settings, err := config.Load(r.Own, shared, own)
	if err != nil {
		return nil, permanentError{fmt.Errorf("%w (config comes from the base, so that is where to correct it)", err)}
	}
	if err := r.keepPrices(settings, shared); err != nil {
		return nil, err
	}
	if r.pull == nil {
		settings.Review.SignOff = nil // Only a pull request has comments to sign off in.
	}
	if r.GateOff {
		settings.Review.Gate = "never"
	}
	return settings, nil
}

// keepPrices takes the models' prices from the shared config alone if the deployment has spend caps.
// Otherwise a repository could get round those caps by giving its model a lower price.
func (r *run) keepPrices(settings *config.Config, shared config.File) error {
	if r.Spend == nil || r.Spend.Caps == (spend.Caps{}) {
		return nil
	}
	sharedSettings, err := config.Load(shared)
	if err != nil {
		return permanentError{err}
	}
	settings.KeepPricesOf(sharedSettings)
	return nil
}
