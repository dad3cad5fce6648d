// Package forgetest is the conformance suite that every forge passes, against its real
// server or a stand-in.
package forgetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// A Site is a new repository with one open pull request.
type Site struct {
	Forge    forge.Forge // with every right
	ReadOnly forge.Forge
	// Login is the account of Forge, Writer another that may push, and Reader one that may not.
	Login, Writer, Reader string

	Number       int
	Branch, Head string

	// Say comments as Writer, in a thread unless that is 0.
	Say func(thread int64, body string)
	// State returns what a status of the head is now.
	State func(name string) forge.State
	// Resolved is nil if the forge cannot resolve a thread.
	Resolved func(thread int64) bool
	// LoseNextAnswer has the next write carried out, and answered with an error.
	LoseNextAnswer func()
	// TrialsAreLocal is set if TryReview writes nothing, and so has no answer to lose.
	TrialsAreLocal bool
}

// An Opener makes a site whose pull request turns the file [File] from before into after.
type Opener func(t *testing.T, before, after string) Site

// File is the one file that the pull request changes.
const File = "pay/größe a.go"

// Conform runs the suite.
func Conform(t *testing.T, open Opener) {
	var lines []string
	for n := range 40 {
		lines = append(lines, fmt.Sprintln("line", n+1))
	}
	before := strings.Join(lines, "")
	lines[4], lines[29] = "changed 5\n", "changed 30\n"
	for name, test := range map[string]func(*testing.T, Site){
		"pull requests": pulls, "permissions": permissions, "statuses": statuses, "comments": comments, "threads": threads,
		"bad anchors": badAnchors, "lost answers": lostAnswers, "the lock": lock, "approvals": approvals, "checks": checks,
		"records": records, "findings on one line": findingsOnOneLine,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t, before, strings.Join(lines, ""))) })
	}
}

// must returns a call's result. An error fails the test, by a panic.
func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func (s Site) review(remarks ...forge.LineRemark) forge.Review {
	return forge.Review{Commit: s.Head, Kind: forge.Commenting, Body: "A review.", Remarks: remarks}
}

func onLines(start, line int) forge.LineRemark {
	return forge.LineRemark{File: File, Start: start, Line: line, Body: "<!-- hidden -->\nA remark."}
}

func pulls(t *testing.T, s Site) {
	ctx := t.Context()
	succeed(s.Forge.SetBody(ctx, s.Number, "Why, and <!-- hidden -->."))
	for _, pull := range []*forge.Pull{
		must(s.Forge.Pull(ctx, s.Number)), must(s.Forge.PullFor(ctx, s.Branch)),
		must(s.Forge.LatestPull(ctx, s.Branch)), must(s.Forge.PullAt(ctx, s.Head)),
	} {
		got := fmt.Sprintln(pull.Number, pull.Head, pull.Branch, pull.Closed, pull.Fork, pull.Body)
		want := fmt.Sprintln(s.Number, s.Head, s.Branch, false, false, "Why, and <!-- hidden -->.")
		assert.Equal(t, "the pull request", got, want)
	}
	assert.Equal(t, "that of another branch", must(s.Forge.PullFor(ctx, "other")), nil)
	assert.Equal(t, "that of another commit", must(s.Forge.PullAt(ctx, strings.Repeat("1", 40))), nil)
	_, err := s.Forge.Pull(ctx, s.Number+1)
	assert.Equal(t, "a missing one is an error", err != nil, true)
}

func permissions(t *testing.T, s Site) {
	ctx := t.Context()
	assert.Equal(t, "the login", s.Forge.Self(ctx), s.Login)
	for login, want := range map[string]bool{s.Writer: true, s.Reader: false, "nobody-at-all": false} {
		assert.Equal(t, login+" may write", must(s.Forge.CanWrite(ctx, login)), want)
	}
	for what, err := range map[string]error{
		"a status":  s.ReadOnly.SetStatus(ctx, s.Head, forge.Status{Name: "a", State: forge.Passed}),
		"a comment": s.ReadOnly.AddComment(ctx, s.Number, "Hello."),
		"a review":  s.ReadOnly.Review(ctx, s.Number, s.review(onLines(0, 5))),
	} {
		assert.Equal(t, what+" is forbidden", errors.Is(err, forge.ErrForbidden), true)
	}
}

func statuses(t *testing.T, s Site) {
	for _, state := range []forge.State{forge.Pending, forge.Failed, forge.Pending, forge.Passed} {
		status := forge.Status{Name: "lensgate/gate", State: state, Text: strings.Repeat("größe 🙂 ", 100)}
		succeed(s.Forge.SetStatus(t.Context(), s.Head, status))
		assert.Equal(t, "the status", s.State(status.Name), state)
	}
}

func comments(t *testing.T, s Site) {
	ctx := t.Context()
	const chatter = 101 // more than a page
	for range chatter {
		s.Say(0, "/lensgate allow it is fine")
	}
	succeed(s.Forge.AddComment(ctx, s.Number, "<!-- hidden -->\nFirst."))
	all := must(s.Forge.Comments(ctx, s.Number))
	theirs, ours := all[0].Comment(0), all[chatter]
	assert.Equal(t, "a command", fmt.Sprintln(theirs.Author, theirs.Commands, theirs.Edited, theirs.Bot, theirs.Acknowledged),
		fmt.Sprintln(s.Writer, "[{allow it is fine}] false false false"))
	assert.Equal(t, "our comment", ours.Author+ours.Body, s.Login+"<!-- hidden -->\nFirst.")

	longest := strings.Repeat("x", s.Forge.MaxText())
	succeed(s.Forge.Edit(ctx, s.Number, forge.Ref{ID: ours.ID}, longest))
	for range 2 {
		succeed(s.Forge.React(ctx, s.Number, theirs.Ref(), forge.Done))
		succeed(s.Forge.Delete(ctx, s.Number, forge.Ref{ID: all[1].ID}))
	}
	all = must(s.Forge.Comments(ctx, s.Number))
	assert.Equal(t, "left, acknowledged, edited", fmt.Sprint(len(all), all[0].Acknowledged, all[chatter-1].Body == longest),
		fmt.Sprint(chatter, true, true))
}

func threads(t *testing.T, s Site) {
	ctx := t.Context()
	assert.Equal(t, "hunks", fmt.Sprint(must(s.Forge.Hunks(ctx, s.Number))[File]), "[{{2 8} {2 8}} {{27 33} {27 33}}]")
	removed := onLines(0, 30)
	removed.Old = true
	succeed(s.Forge.Review(ctx, s.Number, s.review(onLines(4, 6), removed)))
	reviews := must(s.Forge.Reviews(ctx, s.Number))
	assert.Equal(t, "reviews", fmt.Sprintln(len(reviews), reviews[0].Author, reviews[0].Body),
		fmt.Sprintln(1, s.Login, "A review."))

	all := must(s.Forge.Threads(ctx, s.Number))
	first := all[0]
	assert.Equal(t, "places", fmt.Sprintln(first.File, first.Line, first.Old, all[1].Line, all[1].Old), File+" 6 false 30 true\n")
	s.Say(first.ID, "Why?")
	succeed(s.Forge.Reply(ctx, s.Number, first.ID, "Because."))
	succeed(s.Forge.Edit(ctx, s.Number, forge.Ref{ID: first.ID, InThread: true}, "Fixed."))
	succeed(s.Forge.React(ctx, s.Number, forge.Ref{ID: first.ID, InThread: true}, forge.Seen))
	succeed(s.Forge.Delete(ctx, s.Number, forge.Ref{ID: all[1].ID, InThread: true}))
	var said []string
	for _, thread := range must(s.Forge.Threads(ctx, s.Number)) {
		for _, remark := range thread.Remarks {
			said = append(said, remark.Author, remark.Body)
		}
	}
	want := []string{s.Login, "Fixed.", s.Writer, "Why?", s.Login, "Because."}
	assert.Equal(t, "the thread", fmt.Sprint(said), fmt.Sprint(want))

	if s.Resolved == nil {
		assert.Equal(t, "resolving is refused", forge.IsRefusal(s.Forge.Resolve(ctx, s.Number, first.ID, true)), true)
		return
	}
	for _, resolved := range []bool{true, true, false} {
		succeed(s.Forge.Resolve(ctx, s.Number, first.ID, resolved))
		assert.Equal(t, "resolved", s.Resolved(first.ID), resolved)
	}
	assert.Equal(t, "without the right", errors.Is(s.ReadOnly.Resolve(ctx, s.Number, first.ID, true), forge.ErrForbidden), true)
}

func badAnchors(t *testing.T, s Site) {
	ctx := t.Context()
	for what, bad := range map[string]forge.LineRemark{"outside the hunks": onLines(0, 15), "across two hunks": onLines(5, 30)} {
		review := s.review(onLines(0, 5), bad)
		assert.Equal(t, "a trial "+what, errors.Is(s.Forge.TryReview(ctx, s.Number, review), forge.ErrRejected), true)
		assert.Equal(t, "a review "+what, errors.Is(s.Forge.Review(ctx, s.Number, review), forge.ErrRejected), true)
	}
	succeed(s.Forge.TryReview(ctx, s.Number, s.review(onLines(0, 5))))
	assert.Equal(t, "what is left", len(must(s.Forge.Threads(ctx, s.Number)))+len(must(s.Forge.Reviews(ctx, s.Number))), 0)
}

func lostAnswers(t *testing.T, s Site) {
	ctx := t.Context()
	lose := func(write func() error) {
		s.LoseNextAnswer()
		err := write()
		assert.Equal(t, "the error leaves the outcome open", err != nil && !forge.IsRefusal(err), true)
	}
	lose(func() error { return s.Forge.AddComment(ctx, s.Number, "Once.") })
	lose(func() error { return s.Forge.Review(ctx, s.Number, s.review(onLines(0, 5))) })
	thread := must(s.Forge.Threads(ctx, s.Number))[0]
	lose(func() error { return s.Forge.Reply(ctx, s.Number, thread.ID, "Once.") })
	all := must(s.Forge.Threads(ctx, s.Number))
	others := must(s.Forge.Comments(ctx, s.Number))
	assert.Equal(t, "comments, threads, remarks", fmt.Sprint(len(others), len(all), len(all[0].Remarks)), "1 1 2")

	if !s.TrialsAreLocal {
		s.LoseNextAnswer()
	}
	_ = s.Forge.TryReview(ctx, s.Number, s.review(onLines(0, 5))) // it may leave a draft
	for _, review := range must(s.Forge.Reviews(ctx, s.Number)) {
		if review.Draft {
			succeed(s.Forge.DiscardDraft(ctx, s.Number, review.ID))
		}
	}
	succeed(s.Forge.Review(ctx, s.Number, s.review(onLines(0, 30))))
}

func lock(t *testing.T, s Site) {
	unlock := must(s.Forge.Lock(t.Context(), s.Number))
	impatient, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := s.Forge.Lock(impatient, s.Number)
	assert.Equal(t, "a second run is kept out", err != nil, true)
	unlock()
	s.LoseNextAnswer()
	must(s.Forge.Lock(t.Context(), s.Number))()
}

func approvals(t *testing.T, s Site) {
	ctx := t.Context()
	succeed(s.Forge.Approve(ctx, s.Number, s.Head, "Fine."))
	ours := must(s.Forge.Approvals(ctx, s.Number, s.Login))
	assert.Equal(t, "the approved commit", ours[0].Commit, s.Head)
	assert.Equal(t, "another login's", len(must(s.Forge.Approvals(ctx, s.Number, s.Writer))), 0)
	succeed(s.Forge.Withdraw(ctx, s.Number, ours[0], "No longer."))
	assert.Equal(t, "after withdrawing it", len(must(s.Forge.Approvals(ctx, s.Number, s.Login))), 0)
}

func checks(t *testing.T, s Site) {
	checker, ok := s.Forge.(forge.Checker)
	if !ok {
		t.Skip("the forge has no check runs")
	}
	ctx := t.Context()
	older := must(checker.StartCheck(ctx, "lensgate", s.Head, "", "a-job"))
	must(checker.StartCheck(ctx, "lensgate", s.Head, "", ""))
	note := forge.Annotation{Path: File, Start: 5, End: 5, Level: "failure", Title: "A title", Message: "A message"}
	outcome := forge.Outcome{Conclusion: forge.Failure, Title: "hold", Summary: "Why.", Text: "Kept."}
	outcome.Annotations = slices.Repeat([]forge.Annotation{note}, 60)
	assert.Equal(t, "finished", must(checker.FinishCheck(ctx, older, outcome)), true)
	all := must(checker.Checks(ctx, "lensgate", s.Head))
	got := fmt.Sprintln(all[0].Done, all[1].Done, all[1].Conclusion, all[1].Title, all[1].Text, all[1].Job)
	assert.Equal(t, "the checks, newest first", got, "false true failure hold Kept. a-job\n")
}
