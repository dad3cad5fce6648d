package calls

import (
	"sync"

	"github.com/lensgate/lensgate/batching"
)

// A PlannedCall is a call that the review was admitted with.
type PlannedCall struct {
	Model  Model
	Tokens int
}

// A charge is what some turns take of each limit. bounded is their cost as [Allowance.Bound] counts it.
type charge struct {
	usd, bounded float64
	inputTokens  int
}

func (c charge) plus(other charge) charge {
	return charge{c.usd + other.usd, c.bounded + other.bounded, c.inputTokens + other.inputTokens}
}

func (c charge) minus(other charge) charge {
	return charge{c.usd - other.usd, c.bounded - other.bounded, c.inputTokens - other.inputTokens}
}

// leastCharge is the least room that [spending.reserve] needs in order to admit a turn.
func leastCharge(model Model, tokens int) charge {
	return charge{
		usd:         model.WorstCost(tokens, model.LeastAnswer(), false),
		bounded:     model.OrUsualPrice().WorstCost(tokens, model.LeastAnswer()/2, false),
		inputTokens: tokens,
	}
}

// headroom is what the allowance leaves once every planned call is paid for. Turns that a
// review can do without come out of it, so that they never keep a planned call from being made.
type headroom struct {
	limits, bound batching.Limits

	mu          sync.Mutex
	spent, owed charge
}

func newHeadroom(a Allowance) *headroom {
	h := &headroom{limits: a.Limits, bound: batching.Limits{MaxSpend: a.Bound}}
	for _, call := range a.Planned {
		h.owed = h.owed.plus(leastCharge(call.Model, call.Tokens))
	}
	return h
}

func (h *headroom) spend(c charge) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.spent = h.spent.plus(c)
}

// A Reservation is the room that one conversation keeps for its coming turns.
type Reservation struct {
	headroom *headroom
	model    Model
	held     charge
}

// Reservation returns one that holds the room that the plan gave a call of plannedTokens, or none if that is 0.
func (c *Caller) Reservation(lens string, plannedTokens int) *Reservation {
	r := &Reservation{headroom: c.spending.headroom, model: c.Models.For(lens)}
	if plannedTokens > 0 {
		r.held = leastCharge(r.model, plannedTokens)
	}
	return r
}

// Keep exchanges what is held for room for turns with prompts of these sizes. If there
// is not that much, it reports false and changes nothing.
func (r *Reservation) Keep(promptTokens ...int) bool {
	return r.exchange(r.chargeOf(promptTokens))
}

// KeepWithSpare is [Reservation.Keep], with room under the cap for the last turn to be repeated.
// No spare is kept under [Allowance.Bound], which is too tight for that.
func (r *Reservation) KeepWithSpare(promptTokens ...int) bool {
	spare := r.chargeOf(promptTokens[len(promptTokens)-1:])
	spare.bounded = 0
	return r.exchange(r.chargeOf(promptTokens).plus(spare))
}

func (r *Reservation) chargeOf(promptTokens []int) (total charge) {
	for _, tokens := range promptTokens {
		total = total.plus(leastCharge(r.model, tokens))
	}
	return total
}

// exchange holds wanted in place of what is held, if that fits. Holding nothing always fits.
func (r *Reservation) exchange(wanted charge) bool {
	h := r.headroom
	h.mu.Lock()
	defer h.mu.Unlock()
	owed := h.owed.minus(r.held).plus(wanted)
	total := owed.plus(h.spent)
	overLimits := h.limits.Check(batching.Amount{USD: total.usd, InputTokens: total.inputTokens}) != nil
	overBound := h.bound.Check(batching.Amount{USD: total.bounded}) != nil
	if wanted != (charge{}) && (overLimits || overBound) {
		return false
	}
	h.owed, r.held = owed, wanted
	return true
}

// Release gives up what is held.
func (r *Reservation) Release() { r.Keep() }
