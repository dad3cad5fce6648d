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
		allowed, err := r.canWrite(ctx, e.Comment.Author)
		if err != nil {
			return err
		}
		if !allowed {
			r.Title = "nothing to do: " + e.Comment.Author + " has no write access, so the command is ignored"
			if r.Comments && !e.Comment.Bot {
				_ = r.Forge.React(ctx, e.Number, e.Comment.Ref(), forge.Denied) // or the next run does
			}
			return nil
		}
		for _, c := range e.Comment.Commands {
			r.byHand = r.byHand || c.Verb == "review"
			r.fresh = r.fresh || c.Verb == "review" && strings.EqualFold(strings.Trim(c.Rest, "-`"), "fresh")
		}
	}

	switch {
	case e.Number > 0:
		if r.pull, err = r.Forge.Pull(ctx, e.Number); err != nil && (e.Head == "" || e.Kind == forge.Requested) {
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
	if r.pull = cmp.Or(r.pull, e.Pull); r.pull == nil {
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
		return final{fmt.Errorf("pull request %d is merged or closed, so it is not reviewed", r.pull.Number)}
	case e.Kind != forge.Queued && r.superseded(r.pull):
		r.Title = fmt.Sprintf("superseded: the pull request has moved on from %.7s to %.7s", r.head, r.pull.Head)
		r.Gate = app.Unreviewed("this commit was not reviewed; the run for the newer one decides")
	}
	return nil
}

// identifyRerun is for an event that names only a commit, and perhaps its branch.
func (r *run) identifyRerun(ctx context.Context) (err error) {
	e := r.event
	if r.pull, err = r.Forge.PullAt(ctx, e.Head); err != nil || r.pull != nil {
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

// superseded allows for the API lagging behind the push that it announced.
func (r *run) superseded(now *forge.Pull) bool {
	return now.Head != r.head && now.Head != r.event.Before
}

// open fetches the change, and makes its engine from the base's config.
func (r *run) open(ctx context.Context) error {
	if err := r.Objects.Have(ctx, r.head); err != nil {
		return fmt.Errorf("fetch the head: %w", err)
	}
	tip, err := r.locate(ctx)
	if err != nil {
		return fmt.Errorf("find where the change starts: %w", err)
	}
	settings, err := r.config(ctx, tip)
	if err != nil {
		return err
	}
	if onto := settings.Review.Base; r.name() == journal.Branch(r.event.Branch) && onto != "" && onto != r.event.Branch {
		if _, err = r.forkFrom(ctx, onto, ""); err != nil {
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

// name returns the name of the change's journal.
func (r *run) name() string {
	switch e := r.event; {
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
		Config: settings, Env: r.Env, Journal: journal.Open(r.Store, r.event.Repository, r.name()), Progress: r.Log, Spend: r.Spend, Resume: r.Resume,
		Change:      report.Change{Repository: r.event.Repository, Branch: r.event.Branch, Source: "range", Head: r.head},
		DefaultMode: gate.Separate, Untrusted: true, HouseRules: r.trusted, NeedsImport: r.needsImport,
		Ways: gate.Ways{
			Review: "push again, or ask for a review by hand", Show: "the report of review",
			Waive: "open a pull request, and comment /lensgate waive ID REASON", Allow: "open a pull request, and comment /lensgate allow REASON",
			Answer: "open a pull request, and comment /lensgate answer TEXT", AddModel: "Give lensgate an API key",
		},
	}
	r.engine.Disputes = map[string]string{}
	if r.Resume != nil && (r.event.Kind == forge.Requested || r.event.Kind == forge.Compared) {
		// A request names no commit, and its review of one head is no answer for another.
		r.engine.Resume = &app.Resume{Job: r.Resume.Job + " " + r.head, Until: r.Resume.Until}
	}
	if r.Carrier == nil && !r.DryRun { // carrying it between runs would cost more than parsing
		r.engine.IndexCache = &symbols.Cache{Store: r.Store, Prefix: journal.IndexPrefix(r.event.Repository)}
	}
	if r.pull != nil {
		r.engine.Change.Branch, r.engine.Change.PullRequest = r.pull.Branch, r.pull.Number
		r.engine.Change.BaseBranch = r.pull.Base
		w := &r.engine.Ways
		w.Review, w.Waive, w.Allow, w.Answer = "/lensgate review", "/lensgate waive ID REASON", "/lensgate allow REASON", "/lensgate answer TEXT"
		w.SignOff, w.Declare = "/lensgate sign-off ID", "put it in a block marked lensgate in the description"
	}
}

// locate sets the base. It returns the commit whose config judges
// the change: the tip of the base branch, since an author can choose the merge base.
func (r *run) locate(ctx context.Context) (tip string, err error) {
	switch e := r.event; {
	case e.Kind == forge.Compared:
		tip, err = e.Before, r.forkAt(ctx, e.Before)
	case e.Kind == forge.Queued:
		if tip, err = r.Objects.Tip(ctx, e.Branch); err == nil {
			err = r.forkAt(ctx, e.Before)
		}
	case r.pull != nil:
		tip, err = r.forkFrom(ctx, r.pull.Base, r.pull.BaseTip)
	case e.Branch != e.DefaultBranch:
		tip, err = r.forkFrom(ctx, e.DefaultBranch, "")
	case e.Kind == forge.Requested:
		r.base, err = r.Objects.Parent(ctx, r.head)
		tip = r.head
	case e.Before == "" && !e.Rerun: // the first push
	case e.Before != "" && r.Objects.Have(ctx, e.Before) == nil:
		tip, err = e.Before, r.forkAt(ctx, e.Before)
	default: // a force push, and what it replaced is gone
		r.base, err = r.Objects.Parent(ctx, cmp.Or(e.FirstCommit, r.head))
		tip = r.base
		if err == nil && tip != "" {
			err = r.forkAt(ctx, tip)
		}
	}
	return tip, err
}

// forkFrom sets the base from a branch's tip, or from fallback if it is gone.
func (r *run) forkFrom(ctx context.Context, branch, fallback string) (tip string, err error) {
	if tip, err = r.Objects.Tip(ctx, branch); err != nil {
		if tip = fallback; !forge.IsCommit(tip) || r.Objects.Have(ctx, tip) != nil {
			return "", err
		}
		r.warn("the tip of %s could not be fetched, so the event's commit stands in (%v)", branch, err)
	}
	return tip, r.forkAt(ctx, tip)
}

func (r *run) forkAt(ctx context.Context, commit string) (err error) {
	if err = r.Objects.Have(ctx, commit); err == nil {
		r.base, err = r.Objects.Fork(ctx, commit, r.head)
	}
	return err
}

func (r *run) config(ctx context.Context, tip string) (*config.Config, error) {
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
		return nil, final{fmt.Errorf("%w (config comes from the base, so that is where to correct it)", err)}
	}
	if err := r.keepPrices(settings, shared); err != nil {
		return nil, err
	}
	if r.pull == nil {
		settings.Review.SignOff = nil // there is nowhere to give one
	}
	if r.Never {
		settings.Review.Gate = "never"
	}
	return settings, nil
}

// keepPrices stops a repository from talking its way under the fleet's caps: where
// there are any, only the shared config can say what a model costs.
func (r *run) keepPrices(settings *config.Config, shared config.File) error {
	if r.Spend == nil || r.Spend.Caps == (spend.Caps{}) {
		return nil
	}
	fleet, err := config.Load(shared)
	if err != nil {
		return final{err}
	}
	settings.KeepPricesOf(fleet)
	return nil
}
