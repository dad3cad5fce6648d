package pipeline

import (
	"fmt"
	"slices"
	"sync"
)

// progress passes events on one at a time, and keeps the warnings.
type progress struct {
	tell func(Event) // may be nil

	mu       sync.Mutex
	warnings []string
}

func (p *progress) emit(e Event) {
	if p.tell != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.tell(e)
	}
}

// warn is for planning, which is not concurrent.
func (p *progress) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.warnings, text) {
		p.warnings = append(p.warnings, text)
		p.emit(Event{Warning: text})
	}
}
