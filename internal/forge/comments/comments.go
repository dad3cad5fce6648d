// Package comments keeps what lensgate says on a pull request: a thread for each finding,
// one summary, and replies to commands.
//
// It stores nothing. Each run reads the pull request, knows its own writing by a hidden
// mark, and writes only the difference, so that a repeat of any run adds nothing.
package comments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Poster writes on one pull request.
type Poster struct {
	Forge  forge.Forge
	Number int
	// Self is its login. If that is not known, a mark by any bot counts as its own.
	Self  string
	Scope string
	Log   func(text string)
}

// An Update is what a pull request should say at one head.
type Update struct {
	Head     string
	Findings []Finding // worst first
	// ReadBy lists the reviewers that read the whole change. Partial is set if some did not.
	ReadBy  []string
	Partial bool
	// ByHand is set if a person asked for this review, which is then no part of a push.
	ByHand bool
	// NoThreadCommands is set where a reply in a thread starts no run that could act on it.
	NoThreadCommands bool

	Overview render.Overview
	// Quiet updates a summary that is there, and adds none.
	Quiet bool

	Answers []Answer
	// IsCurrent is asked just before writing. If the head has moved, only the answers are posted.
	IsCurrent func(context.Context) (bool, error)
}

// A Finding is one of the change's, with what has become of it.
type Finding struct {
	report.Finding
	State State
	// Why says who or what released it. It is not yet inert.
	Why string
	// Listed is set if the review shows it. Any other keeps its thread, and is given none.
	Listed bool
	// InBase is set if its lines are those of a deleted file.
	InBase bool
}

// A State is what a finding's thread says of it. Marks store it.
type State string

// The states of a finding.
const (
	Open    State = ""
	Fixed   State = "fixed"
	Waived  State = "waived"
	Refuted State = "refuted"
	// Dropped is for one that is no longer reported, though nothing is known to have fixed it.
	Dropped State = "dropped"
	// Absent is for one whose code has left the change.
	Absent State = "absent"
)

// An Answer is what a command gets.
type Answer struct {
	To       forge.Comment
	Reaction forge.Reaction
	Reply    string // inert Markdown; may be ""
}

// A posting is one run's writing.
type posting struct {
	*Poster
	Update
	page *Page
}

// Post brings the pull request up to date. It goes on after a failure, and returns them all.
func (p *Poster) Post(ctx context.Context, u Update) error {
	w := &posting{Poster: p, Update: u}
	current, err := w.postNew(ctx)
	if w.page == nil {
		return err
	}
	// What follows can be repeated without harm, and so needs no lock.
	err = errors.Join(err, w.react(ctx))
	if current {
		err = errors.Join(err, w.updateThreads(ctx), w.removeDuplicates(ctx))
	}
	return err
}

// postNew posts what is new, and reports whether the head is still the pull request's.
func (w *posting) postNew(ctx context.Context) (current bool, err error) {
	w.page, err = w.readAll(ctx)
	if err != nil {
		return false, err
	}
	if w.hasAnythingToAdd() {
		unlock, err := w.Forge.Lock(ctx, w.Number)
		if err != nil {
			w.Log(fmt.Sprintf("posting without the lock that keeps two runs apart (%v)", err))
		} else {
			defer unlock()
		}
		// Another run may have posted while this one waited.
		w.page, err = w.readAll(ctx)
		if err != nil {
			return false, err
		}
	}
	current, err = w.IsCurrent(ctx)
	if current {
		err = w.postReview(ctx)
		err = errors.Join(err, w.postSummary(ctx))
	}
	return current, errors.Join(err, w.reply(ctx))
}

func (w *posting) hasAnythingToAdd() bool {
	return len(w.newFindings()) > 0 || len(w.page.summaries) == 0 && !w.Quiet || slices.ContainsFunc(w.Answers, w.needsReply)
}

// once makes a write through [Once]. If it reads the pull request again, it keeps what it read.
func (w *posting) once(ctx context.Context, write func() error, isThere func(*Page) bool) error {
	const attempts = 3
	return Once(ctx, attempts, write, func() (bool, error) {
		page, err := w.readAll(ctx)
		if err != nil {
			return false, err
		}
		w.page = page
		return isThere(page), nil
	})
}

func (w *posting) postSummary(ctx context.Context) error {
	const markSize = 500
	overview := w.Overview
	for _, f := range w.unthreaded() {
		overview.Unthreaded = append(overview.Unthreaded, f.Finding)
	}
	body := mark{Kind: summaryMark, Scope: w.Scope}.on(overview.Markdown(w.Forge.MaxText() - markSize))
	var err error
	summaries := w.page.summaries
	switch {
	case len(summaries) == 0 && !w.Quiet:
		write := func() error { return w.Forge.AddComment(ctx, w.Number, body) }
		err = w.once(ctx, write, func(p *Page) bool { return len(p.summaries) > 0 })
	case len(summaries) > 0 && strings.TrimSpace(summaries[0].Body) != strings.TrimSpace(body):
		err = w.Forge.Edit(ctx, w.Number, forge.Ref{ID: summaries[0].ID}, body)
	}
	return wrapError("write the summary", err)
}

func (w *posting) needsReply(a Answer) bool { return a.Reply != "" && !w.page.HasReplyTo(a.To) }

// reply posts the replies to commands. A command whose reply fails is marked only as seen, so that a later run takes it up.
func (w *posting) reply(ctx context.Context) (failures error) {
	w.Answers = slices.Clone(w.Answers)
	for i, a := range w.Answers {
		if !w.needsReply(a) {
			continue
		}
		body := mark{Kind: replyMark, Scope: w.Scope, Key: replyKey(a.To)}.on(a.Reply)
		write := func() error { return w.Forge.AddComment(ctx, w.Number, body) }
		if a.To.Thread != 0 {
			write = func() error { return w.Forge.Reply(ctx, w.Number, a.To.Thread, body) }
		}
		if err := w.once(ctx, write, func(p *Page) bool { return p.HasReplyTo(a.To) }); err != nil {
			w.Answers[i].Reaction = forge.Seen
			failures = errors.Join(failures, wrapError("reply to "+a.To.Author, err))
		}
	}
	return failures
}

func (w *posting) react(ctx context.Context) (failures error) {
	for _, a := range w.Answers {
		err := w.Forge.React(ctx, w.Number, a.To.Ref(), a.Reaction)
		failures = errors.Join(failures, wrapError("react to "+a.To.Author, err))
	}
	return failures
}

// removeDuplicates is the last guard, for a write that landed late or a run that had no
// lock. It keeps the first of each, and any thread that someone has answered.
func (w *posting) removeDuplicates(ctx context.Context) (failures error) {
	var duplicates []forge.Ref
	for _, summary := range w.page.summaries[min(len(w.page.summaries), 1):] {
		duplicates = append(duplicates, forge.Ref{ID: summary.ID})
	}
	for _, replies := range w.page.replies {
		duplicates = append(duplicates, replies[1:]...)
	}
	seen := map[string]bool{}
	for _, t := range w.page.threads {
		if seen[t.mark.ID] && len(t.Remarks) == 1 {
			duplicates = append(duplicates, t.ref())
		}
		seen[t.mark.ID] = true
	}
	for _, duplicate := range duplicates {
		failures = errors.Join(failures, wrapError("remove a double", w.Forge.Delete(ctx, w.Number, duplicate)))
	}
	return failures
}

func wrapError(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}
