// Package hosted takes a GitHub event through to a published check. It is what
// the doors that serve GitHub share.
package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/github"
	"github.com/lensgate/lensgate/internal/journal"
	"github.com/lensgate/lensgate/internal/store"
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
	GitHub  *github.Client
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
	Gate   report.Gate    // zero if the event called for no decision
	// Refusal is why there was no review, if that was for bad config or a limit.
	Refusal error
	Skipped bool
	// Annotated is set if the findings reached a check run.
	Annotated bool
	Warnings  []string
}

// run is the serving of one event.
type run struct {
	*Host
	Result
	event github.Event
	pull  *github.Pull // nil for a branch
	check github.Check // its ID is 0 if the token may not make one

	head, base string
	trusted    diff.Tree // the tip of what it merges into; nil for a first push
	engine     *app.Engine
	target     app.Target

	memory  memory
	writers map[string]bool
	byHand  bool // a person asked for a review
}

// Serve handles one event. Whatever goes wrong is in the result, and holds.
func (h *Host) Serve(ctx context.Context, event github.Event) Result {
	r := &run{Host: h, event: event, head: event.Head, byHand: event.Name == github.Dispatch, writers: map[string]bool{}}
	if event.Ignored != "" {
		r.Title = "nothing to do: " + event.Ignored
		return r.Result
	}
	err := r.identify(ctx)
	if err == nil && r.Title != "" {
		return r.Result
	}
	if err == nil {
		if r.check, err = h.GitHub.StartCheck(ctx, h.CheckName, r.head, h.DetailsURL); err != nil {
			r.warn("no check run was made; that needs an App's or a workflow's token with checks: write, which forks and Dependabot do not get (%v)", err)
		}
		err = r.decide(ctx)
	}
	if err != nil {
		r.refuse(err)
	}

	// Store first, publish second: and publish even if the run was cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Minute)
	defer cancel()
	r.publish(ctx)
	return r.Result
}

func (r *run) refuse(err error) {
	r.Title, r.Refusal, r.Report = "the change was not reviewed", err, nil
	r.Gate = report.Gate{Decision: report.Hold, Incomplete: true, Reasons: []string{err.Error()}}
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

// decide brings the change's state up to date, reviews it if that is due, and
// asks the gate.
func (r *run) decide(ctx context.Context) error {
	if err := r.open(ctx); err != nil {
		return err
	}
	if err := r.recall(ctx); err != nil {
		return err
	}
	state, err := r.obey(ctx, false)
	if err != nil {
		return err
	}

	skip := r.skipReason()
	var refusal error
	if skip == "" {
		if r.Report, refusal = r.review(ctx, state); r.Report != nil && refusal != nil {
			r.Gate = app.Unstored(r.Report, refusal)
			return nil //nolint:nilerr // the error is in the gate's reasons
		}
		// Someone may have spoken while it ran, and a waiver may name what it found.
		ctx = context.WithoutCancel(ctx)
		if state, err = r.obey(ctx, true); err != nil {
			return err
		}
	}
	if r.Gate, err = r.engine.Gate(ctx, r.target); err != nil {
		return err
	}

	switch {
	case skip != "":
		r.skip(skip, state)
	case refusal != nil && r.Gate.Decision == report.Hold:
		return fmt.Errorf("%w. To accept it unread: %s", refusal, r.engine.Ways.Allow)
	case refusal != nil:
		r.Title, r.Gate.Notes = "the change was not reviewed", append(r.Gate.Notes, refusal.Error())
	case r.Report == nil:
		r.Title = "no review was started"
	default:
		r.Report.Gate = r.Gate
		app.MarkWaived(r.Report, state)
	}
	return nil
}

// review runs the review that is due, if any, or returns the one that stands.
func (r *run) review(ctx context.Context, state *journal.State) (rep *report.Report, err error) {
	job := app.Job{Target: r.target, Choices: r.Choices}
	if r.pull != nil {
		job.Notes = []string{strings.TrimSpace(fmt.Sprintf("Pull request: %s\n%.3000s", r.pull.Title, r.pull.Description()))}
	}
	// GitHub gives no secret to a fork or to Dependabot. Without one the rules still run.
	secretless := r.event.Name == github.PullRequest && (r.pull.Fork || r.pull.Author == "dependabot[bot]")
	if r.Env.Get("OPENAI_API_KEY") == "" && (secretless || r.Env.Get("OPENAI_BASE_URL") == "") {
		job.Model = report.NoModel
		if secretless {
			r.engine.Ways.AddModel = "This run has no secrets; someone with write access can comment /lensgate review"
		}
	}

	// What is here may be older than the last review, whose result must not be undone.
	behind := r.memory.Review != "" && !slices.ContainsFunc(state.Reviews, func(rep *report.Report) bool { return rep.ID == r.memory.Review })
	separate := r.engine.Mode(state) == gate.Separate
	switch {
	case r.byHand || !separate && behind && r.memory.ByHand:
		rep, err = r.engine.Review(ctx, job)
	case separate && behind:
		job.Automatic = true
		rep, err = r.engine.Review(ctx, job)
	case separate && !r.settled(ctx):
		rep, err = r.engine.Declare(ctx, job)
	default:
		subject, err := r.engine.Subject(ctx, r.target)
		if latest := state.Latest(); latest != nil && latest.Change.Content == subject.Content {
			return latest, nil
		}
		return nil, err
	}
	if errors.Is(err, app.ErrNothing) {
		return nil, nil
	}
	return rep, err
}

// settled reports whether a decision has left nothing for a review to add. A
// command is no declaration, so it pays for one only if the gate still wants one.
func (r *run) settled(ctx context.Context) bool {
	if r.event.Name != github.IssueComment {
		return false
	}
	g, err := r.engine.Gate(ctx, r.target)
	return err == nil && !g.Incomplete
}

func (r *run) skipReason() string {
	if r.pull == nil || r.byHand {
		return ""
	}
	c := r.engine.Config.GitHub
	switch {
	case c.SkipDrafts && r.pull.Draft:
		return "it is a draft (github.skip_drafts)"
	case c.SkipBots && r.pull.Bot:
		return "its author, " + r.pull.Author + ", is a bot (github.skip_bots)"
	}
	for _, label := range r.pull.Labels {
		if slices.ContainsFunc(c.SkipLabels, func(skip string) bool { return strings.EqualFold(skip, label) }) {
			return fmt.Sprintf("it has the label %q (github.skip_labels)", label)
		}
	}
	return ""
}

// skip passes a change by config, and says what that passes over.
func (r *run) skip(reason string, state *journal.State) {
	held := r.Gate
	if len(state.OpenQuestions()) > 0 || r.memory.ByHand && held.Decision == report.Hold {
		r.Title = "no review was started: " + reason // what a person asked for, or must decide, still gates
		return
	}
	r.Title, r.Skipped = "skipped, because "+reason, true
	r.Gate = report.Gate{Decision: report.Pass, Reasons: []string{"no model read this change. To have it read: " + r.engine.Ways.Review}}
	if held.Decision == report.Hold && len(state.Reviews) > 0 {
		r.Gate.Notes = append([]string{"skipping passes over review " + state.Latest().ID + ", which would hold:"}, held.Reasons...)
	}
}
