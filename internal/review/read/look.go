package read

import (
	"errors"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/lookup"
	"github.com/lensgate/lensgate/internal/review/plan"
	"github.com/lensgate/lensgate/lenses"
)

const (
	noMoney = "the budget left no room for lookups, so a lens judged by its prompt alone (budget.max_spend, budget.input_tokens)"
	noRoom  = "a lens's call had no room for lookups, so it judged by what it had been shown (budget.call_tokens)"
)

var errWillNotStop = errors.New("it kept asking to look things up after it was told to answer")

// looking serves the lookups of one conversation. A lens is offered a round only while there
// is room for the turn after it, so that looking never leaves it unable to answer.
type looking struct {
	plan        *plan.Plan
	reservation *calls.Reservation
	lens        string // whose model is called
	// opening is the size of the first prompt, and tokens that of the latest.
	opening, tokens int

	rounds   int
	ended    bool // the lens has been told to answer
	ran      []lenses.Lookup
	warnings []string
}

func (r *Reader) newLooking(lens string, tokens, plannedTokens int) *looking {
	return &looking{
		plan: r.plan, reservation: r.caller.Reservation(lens, plannedTokens),
		lens: lens, opening: tokens, tokens: tokens,
	}
}

// offer reports whether the first prompt should invite lookups.
func (l *looking) offer() bool {
	if !l.plan.Prompts.CanLook(l.tokens) {
		return false
	}
	if !l.reservation.Keep(l.tokens, l.tokens+lookup.RoundTokens) {
		l.warnings = append(l.warnings, noMoney)
		return false
	}
	return true
}

// restart is for the fallback model, which has seen none of the results.
func (l *looking) restart() {
	l.tokens, l.rounds, l.ended, l.ran = l.opening, 0, false, nil
}

// serve returns the message that answers a request to look.
func (l *looking) serve(reply string, asked []lenses.Lookup) (next string, err error) {
	if l.ended {
		return "", errWillNotStop
	}
	sizer := l.plan.Sizer
	used := l.tokens + sizer.Count(reply)
	if !lookup.HasRoom(sizer, used) {
		return l.refuse(noRoom), nil
	}
	room := min(sizer.Budget()-used-lookup.RoundTokens, lookup.MostTokens(sizer))
	ran, results := lookup.Run(l.plan.Code, sizer, asked, room)
	after := l.tokens + sizer.CountTurn(reply, lenses.CheckResults(results, true))

	l.rounds++
	mayLookAgain := l.rounds < lookup.MostRounds && lookup.HasRoom(sizer, after) && l.reservation.Keep(after, after+lookup.RoundTokens)
	if !mayLookAgain && !l.reservation.Keep(after) {
		return l.refuse(noMoney), nil
	}
	l.ended = !mayLookAgain
	l.ran = append(l.ran, ran...)
	return lenses.CheckResults(results, l.ended), nil
}

// refuse tells the lens to answer without what it asked for.
func (l *looking) refuse(warning string) string {
	l.ended = true
	l.warnings = append(l.warnings, warning)
	return lenses.Restate(errors.New("there is no room for lookups, so decide now, and report what you could not confirm"))
}
