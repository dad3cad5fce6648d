package journal

import (
	"reflect"
	"slices"
)

// Releases reports whether an event is a person's decision that can let a change through.
func Releases(event Event) bool {
	switch event.(type) {
	case Waived, Allowed, Answered, SignedOff:
		return true
	}
	return false
}

// CountOnly has every later [State] of this Journal leave out the effect of each event that
// [Releases], other than these. The events themselves stay listed, and nothing is stored.
func (j *Journal) CountOnly(events []Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.counts = func(event Event) bool {
		return !Releases(event) || slices.ContainsFunc(events, func(counted Event) bool { return reflect.DeepEqual(counted, event) })
	}
}
