// Package hosted takes a forge's event through to a published result. The Action, lensgate ci and
// the Lambda all use it, and it knows no forge by name.
package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/comments"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Objects is a repository's git objects, fetched as they are needed.
type Objects interface {
	// EnsureCommit makes sure of a commit.
	EnsureCommit(ctx context.Context, commit string) error
	// Tip returns the commit that a branch is at now.
	Tip(ctx context.Context, branch string) (string, error)
	// FindMergeBase returns the merge base of two commits, and Parent the first parent of
	// one. Either is "" if there is none.
	FindMergeBase(ctx context.Context, a, b string) (string, error)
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

	CheckName, DetailsURL       string
	Comments, Describe, Approve bool
	GateOff                     bool // gate: never, whatever config says
	Choices                     app.Choices
	// Overrides has rules for who may override, which apply as well as those of review.overrides.
	Overrides []string
	// Own is the config of whoever runs lensgate, which all others override.
	Own config.File
	// Shared, if set, is an organisation's config, which a repository's own overrides.
	Shared SharedConfig
	// Carrier moves a store that does not last from one run to the next. It may be nil.
	Carrier Carrier
	Spend   *spend.Accounts // may be nil

	// The rest is for a queued or on-demand job.
	Resume *app.Resume
	Paths  []string
	DryRun bool
	// Deadline, if set, is when the process will be ended.
	Deadline time.Time
	// Statuses sets a status under the check's own name too, if the token may not make a check run.
	Statuses bool
	// Secretless is set in a CI system that gives a fork's job no secrets.
	Secretless bool
	// NeedsManualRetry is set where neither a comment nor marking a draft ready starts a run, so that a person retries the job.
	NeedsManualRetry bool

	// These are set by [Host.ImportSARIF].
	sarif       []pipeline.SARIF
	needsImport bool
}

// A Carrier keeps a store between runs.
type Carrier interface {
	// Restore fills the store, if it can, with what the pointer describes, or else
	// with something older.
	Restore(ctx context.Context, last Pointer)
	// Pack readies the store for the next run.
	Pack(ctx context.Context) Pointer
}

// run is the serving of one event.
type run struct {
	*Host
	Result
	started time.Time
	event   forge.Event
	pull    *forge.Pull   // nil for a branch
	checker forge.Checker // nil on a forge where a run can leave no record
	check   forge.Check   // its ID is 0 if the token may not make one

	head, base string
	trusted    diff.Tree // the tip of what it merges into; nil for a first push
	engine     *app.Engine
	target     app.Target

	earlier checkRecord // what the records of earlier runs say
	byHand  bool        // a person asked for a review
	fresh   bool        // they asked for nothing to be reused

	conversation
	vetting   vetting
	judgement app.Judgement // zero until the gate has been asked
	waivers   []report.Waiver
	summary   journal.Explanation

	statusForbidden bool
	overtaken       bool // a later run on this head has the last word
}

// A conversation is what a run knows of the people on a pull request.
type conversation struct {
	login    string // our own, once it is known
	writers  map[string]bool
	page     *comments.Page
	received []receivedComment
	requests []*request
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
		r.Report, err = r.engine.Abandon(ctx, why)
		if r.Report == nil {
			return errors.New(why + "; nor could that be recorded: " + err.Error())
		}
		r.Gate = r.Report.Gate
		return nil
	})
}

// Refuse reports that an event cannot be served for a fault in the job's own settings, so
// that nothing is left waiting for a result. It needs no objects and no store.
func (h *Host) Refuse(ctx context.Context, event forge.Event, why error) Result {
	h.GateOff = false // a setting that is wrong must be seen
	return h.serve(ctx, event, func(*run, context.Context) error { return permanentError{why} })
}

func (h *Host) serve(ctx context.Context, event forge.Event, work func(*run, context.Context) error) Result {
	r := &run{Host: h, started: time.Now(), event: event, head: event.Head}
	r.conversation = conversation{writers: map[string]bool{}, page: &comments.Page{}}
	r.checker = h.checkerOf()
	r.byHand = event.Kind == forge.Requested || event.Kind == forge.Compared
	if err := r.findCommentThread(ctx); err != nil {
		r.refuse(err)
		return r.Result
	}
	why := cmp.Or(event.Ignored, r.reasonToIgnore())
	if why != "" {
		r.Title = "nothing to do: " + why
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
			r.start(ctx)
		}
		if r.cannotReport() {
			return Result{Title: "nothing to do: this job is for a fork, and can write nothing. " +
				"The next run for the pull request carries the command out"}
		}
		err = work(r, ctx)
	}
	if err != nil && (h.Resume.PausedBy(err) || h.Resume.PausedBy(context.Cause(ctx))) {
		return Result{Paused: true}
	}
	if err != nil {
		r.refuse(err)
	}

	r.warnOfCommands()
	r.explain(ctx)

	// Store first, publish second: and publish even if the run was cancelled.
	deadline := time.Now().Add(publishingTime)
	if !h.Deadline.IsZero() && h.Deadline.Before(deadline) {
		deadline = h.Deadline
	}
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()
	if err := r.reconsiderPass(ctx); err != nil {
		r.refuse(err)
	}
	r.storeHTML(ctx)
	if !quiet {
		r.publish(ctx)
	}
	return r.Result
}

// publishingTime allows for some rate limits to be waited out.
const publishingTime = 10 * time.Minute

// reasonToIgnore says why a command in a thread is passed over, or is "".
func (r *run) reasonToIgnore() string {
	c := r.event.Comment
	switch {
	case c == nil || c.Thread == 0:
		return ""
	case !r.Comments:
		return "commands in threads need comments to be switched on"
	case c.Bot:
		return c.Author + " is a bot"
	}
	return ""
}

// cannotReport reports whether a command's run could only fail, with nowhere to say so.
func (r *run) cannotReport() bool {
	return r.Secretless && r.event.NoSecrets && r.event.Comment != nil && r.statusForbidden && r.check.ID == 0
}

// A permanentError is one that trying again cannot mend, unless it came from a failure of the store.
type permanentError struct{ error }

func (r *run) refuse(err error) {
	r.Title = "the change was not reviewed"
	r.Refusal = err
	r.Report = nil
	r.Retryable = store.IsFailure(err) || !errors.As(err, new(permanentError))
	r.Gate = app.Unreviewed(err.Error())
	if r.GateOff {
		reasons := []string{"the gate is switched off (gate: never)"}
		r.Gate = report.Gate{Decision: report.Pass, Reasons: reasons, Notes: r.Gate.Reasons}
	}
}

func (r *run) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
		r.Log(pipeline.Event{Warning: text})
	}
}
