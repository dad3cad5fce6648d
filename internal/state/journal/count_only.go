package journal

import (
	"reflect"
	"slices"
)

// IsReleasingDecision reports whether an event is a person's decision that can let a change through.
func IsReleasingDecision(event Event) bool {
	switch event.(type) {
	case Waived, Allowed, Answered, SignedOff:
		return true
	}
	return false
}

// CountOnly limits the decisions that take effect to the given events. In every later [State] of this Journal,
// any other event that [Releases] is still listed, but is not applied. Nothing is stored.
func (j *Journal) CountOnly(events []Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.isCounted = func(event Event) bool {
		if !IsReleasingDecision(event) {
			return true
		}
		return slices.ContainsFunc(events, func(counted Event) bool { return reflect.DeepEqual(counted, event) })
	}
}
