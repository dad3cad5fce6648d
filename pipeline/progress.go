package pipeline

import (
	"fmt"
	"slices"
	"sync"

	"github.com/lensgate/lensgate/report"
)

// progress passes events on one at a time, and keeps the warnings.
type progress struct {
	tell func(Event) // may be nil

	mu       sync.Mutex
	warnings []string
	done     Done
}

func (p *progress) emit(e Event) {
	if p.tell != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		e.Done = p.done
		p.tell(e)
	}
}

// count adds an attempt that has ended to what later events say is done.
func (p *progress) count(used report.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done.Calls += used.Calls
	p.done.CostUSD += used.CostUSD
	p.done.CostUnknown = p.done.CostUnknown || used.CostUnknown
}

// warn is for planning, which is not concurrent.
func (p *progress) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.warnings, text) {
		p.warnings = append(p.warnings, text)
		p.emit(Event{Warning: text})
	}
}
