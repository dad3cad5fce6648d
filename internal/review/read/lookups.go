package read

import (
	"errors"
	"slices"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/lookup"
	"github.com/lensgate/lensgate/internal/review/plan"
	"github.com/lensgate/lensgate/lenses"
)

const (
	noMoney = "the budget left no room for lookups, so a lens judged by what it had been shown; " +
		"raise budget.max_spend or budget.input_tokens, and review with --fresh"
	noRoom = "a lens's call had no room for lookups, so it judged by what it had been shown; " +
		"raise budget.call_tokens, and review with --fresh"
)

var errWillNotStop = errors.New("it kept asking to look things up after it was told to answer")

// A lookupSession serves the lookups of one conversation. A lens is offered a round only while there
// is room for the turn after it, so that looking never leaves it unable to answer.
type lookupSession struct {
	plan        *plan.Plan
	reservation *calls.Reservation
	lens        string // whose model is called
	// opening is the size of the first prompt, and tokens that of the latest.
	opening, tokens int

	sizer    calls.Sizer
	started  bool
	rounds   int
	ended    bool // the lens has been told to answer
	ran      []lenses.Lookup
	warnings []string
}

func (r *Reader) newLookupSession(lens string, tokens, plannedTokens int) *lookupSession {
	return &lookupSession{
		plan: r.plan, sizer: r.plan.Sizer, reservation: r.caller.Reservation(lens, plannedTokens),
		lens: lens, opening: tokens, tokens: tokens,
	}
}

// offer reports whether the first prompt should invite lookups.
func (l *lookupSession) offer() bool {
	if !l.plan.Prompts.CanLook(l.tokens) {
		return false
	}
	if !l.reservation.Keep(l.tokens, l.tokens+lookup.RoundTokens) {
		l.warnings = append(l.warnings, noMoney)
		return false
	}
	return true
}

// start resets the count of rounds when a model takes its first turn. If it is called again, that is for the
// fallback model, which has seen none of the results and may have a smaller window.
func (l *lookupSession) start() {
	if l.started {
		l.sizer = calls.NewSizer(calls.Models{Main: *l.plan.Models.Fallback}, l.plan.Sizer.Budget())
	}
	l.started = true
	l.tokens = l.opening
	l.rounds, l.ended, l.ran = 0, false, nil
}

// serve returns the message that answers a request to look.
func (l *lookupSession) serve(reply string, asked []lenses.Lookup) (next string, err error) {
	if l.ended {
		return "", errWillNotStop
	}
	sizer := l.sizer
	used := l.tokens + sizer.Count(reply)
	if !lookup.HasRoom(sizer, used) {
		return l.refuse(noRoom), nil
	}
	room := min(sizer.Budget()-used-lookup.RoundTokens, lookup.MostTokens(sizer))
	ran, results := lookup.Run(l.plan.Code, sizer, asked, room)
	after := l.tokens + sizer.CountTurn(reply, lenses.CheckResults(results, true))

	l.rounds++
	mayLookAgain := l.rounds < lookup.MostRounds && lookup.HasRoom(sizer, after) &&
		l.reservation.KeepWithSpare(after, after+lookup.RoundTokens)
	if !mayLookAgain && !l.reservation.KeepWithSpare(after) {
		return l.refuse(noMoney), nil
	}
	l.ended = !mayLookAgain
	l.ran = append(l.ran, ran...)
	return lenses.CheckResults(results, l.ended), nil
}

// wantsMore reports whether a lens that has answered asks, all the same, for something that it may still see.
func (l *lookupSession) wantsMore(asked []lenses.Lookup) bool {
	return !l.ended && slices.ContainsFunc(asked, func(wanted lenses.Lookup) bool {
		return wanted.Tool != "" && wanted.Path+wanted.Query != "" && !slices.Contains(l.ran, wanted)
	})
}

// refuse tells the lens to answer without what it asked for.
func (l *lookupSession) refuse(warning string) string {
	l.ended = true
	l.warnings = append(l.warnings, warning)
	return lenses.Restate(errors.New("there is no room for lookups, so decide now, and report what you could not confirm"))
}
