// Package hosted takes a forge's event through to a published result. It is what
// the doors that serve a forge share, and it knows no forge by name.
package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Objects is a repository's git objects, fetched as they are needed.
type Objects interface {
	// Have makes sure of a commit.
	Have(ctx context.Context, commit string) error
	// Tip returns the commit that a branch is at now.
	Tip(ctx context.Context, branch string) (string, error)
	// Fork returns the merge base of two commits, and Parent the first parent of
	// one. Either is "" if there is none.
	Fork(ctx context.Context, a, b string) (string, error)
	Parent(ctx context.Context, commit string) (string, error)
	Tree(ctx context.Context, commit string) diff.Tree
	// Between returns the change from base, which may be "", to head; Log, its commits.
	Between(ctx context.Context, base, head string) (pipeline.Source, error)
	Log(ctx context.Context, base, head string) ([]diff.Commit, error)
}

// A Host serves the events of one repository.
type Host struct {
	Forge   forge.Forge
	Objects Objects
	Store   store.Store
	Env     app.Env
	Log     func(pipeline.Event)

	CheckName, DetailsURL string
	Describe, Approve     bool
	Never                 bool // gate: never, whatever config says
	Choices               app.Choices
	// Shared, if set, is an organisation's config, which a repository's own overrides.
	Shared SharedConfig
	// Carrier moves a store that does not last from one run to the next. It may be nil.
	Carrier Carrier
	Spend   *spend.Ledger // may be nil

	// The rest is for a queued or on-demand job.
	Resume *app.Resume
	Paths  []string
	DryRun bool
	// Statuses allows a commit status where the token may not make a check run.
	Statuses bool
	// Secretless is set on a door to which GitHub gives no secrets for a fork.
	Secretless bool
}

// A Carrier keeps a store between runs.
type Carrier interface {
	// Restore fills the store, if it can, with what the pointer describes, or else
	// with something older.
	Restore(ctx context.Context, last Pointer)
	// Pack readies the store for the next run.
	Pack(ctx context.Context) Pointer
}

// A Result is what came of an event.
type Result struct {
	// Title says what happened, where no report does.
	Title  string
	Report *report.Report // with the gate as it stands now; nil if there is none
	Page   []byte         // the report as HTML
	Gate   report.Gate    // zero if the event called for no decision
	// Refusal is why there was no review, if that was for bad config or a limit.
	Refusal error
	// Retryable is set if GitHub or the store failed us, so that it is worth trying again.
	Retryable bool
	// Paused is set if time ran out. Nothing is decided, and the check still runs.
	Paused  bool
	Skipped bool
	// Annotated is set if the findings reached a check run.
	Annotated bool
	Warnings  []string
}

// run is the serving of one event.
type run struct {
	*Host
	Result
	event   forge.Event
	pull    *forge.Pull   // nil for a branch
	checker forge.Checker // nil on a forge without check runs
	check   forge.Check   // its ID is 0 if the token may not make one

	head, base string
	trusted    diff.Tree // the tip of what it merges into; nil for a first push
	engine     *app.Engine
	target     app.Target

	earlier checkRecord
	writers map[string]bool
	byHand  bool // a person asked for a review
	fresh   bool // and for nothing to be reused
}

// Serve handles one event. Whatever goes wrong is in the result, and holds.
func (h *Host) Serve(ctx context.Context, event forge.Event) Result {
	return h.serve(ctx, event, (*run).decide)
}

// GiveUp ends an event that cannot be served as a failed review with a failed
// check. It fetches nothing, since that may be what keeps failing.
func (h *Host) GiveUp(ctx context.Context, event forge.Event, why string) Result {
	return h.serve(ctx, event, func(r *run, ctx context.Context) (err error) {
		r.makeEngine(nil)
		if r.Report, err = r.engine.Abandon(ctx, why); r.Report == nil {
			return errors.New(why + "; nor could that be recorded: " + err.Error())
		}
		r.Gate = r.Report.Gate
		return nil
	})
}

func (h *Host) serve(ctx context.Context, event forge.Event, work func(*run, context.Context) error) Result {
	r := &run{Host: h, event: event, head: event.Head, writers: map[string]bool{}}
	r.checker, _ = h.Forge.(forge.Checker)
	r.byHand = event.Kind == forge.Requested || event.Kind == forge.Compared
	if event.Ignored != "" {
		r.Title = "nothing to do: " + event.Ignored
		return r.Result
	}
	err := r.identify(ctx)
	quiet := h.DryRun || event.Kind == forge.Compared
	if !quiet {
		r.rejoinCheck(ctx)
	}
	switch {
	case err == nil && r.Title != "" && r.check.ID == 0:
		return r.Result
	case err == nil && r.Title == "":
		if !quiet {
			r.startCheck(ctx)
		}
		err = work(r, ctx)
	}
	if err != nil && (h.Resume.PausedBy(err) || h.Resume.PausedBy(context.Cause(ctx))) {
		return Result{Paused: true}
	}
	if err != nil {
		r.refuse(err)
	}

	// Store first, publish second: and publish even if the run was cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Minute)
	defer cancel()
	r.keepPage(ctx)
	if !quiet {
		r.publish(ctx)
	}
	return r.Result
}

// A final error is one that trying again cannot mend, unless it came from a failure of the store.
type final struct{ error }

func (r *run) refuse(err error) {
	r.Title = "the change was not reviewed"
	r.Refusal = err
	r.Report = nil
	r.Retryable = store.IsFailure(err) || !errors.As(err, new(final))
	r.Gate = app.Unreviewed(err.Error())
	if r.Never {
		r.Gate = report.Gate{Decision: report.Pass, Reasons: []string{"the gate is switched off (gate: never)"}, Notes: r.Gate.Reasons}
	}
}

func (r *run) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
		r.Log(pipeline.Event{Warning: text})
	}
}
