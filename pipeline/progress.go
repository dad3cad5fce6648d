package pipeline

import (
	"fmt"
	"slices"
	"sync"

	"github.com/lensgate/lensgate/report"
)

// progress passes events on one at a time, and keeps the warnings.
type progress struct {
	onEvent func(Event) // may be nil

	mu       sync.Mutex
	warnings []string
	done     Done
}

func (p *progress) emit(e Event) {
	if p.onEvent != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		e.Done = p.done
		p.onEvent(e)
	}
}

// count adds a finished attempt to the totals that later events carry.
func (p *progress) count(used report.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done.Calls += used.Calls
	p.done.CostUSD += used.CostUSD
	p.done.CostUnknown = p.done.CostUnknown || used.CostUnknown
}

// warn keeps and emits a warning, unless it has been given already. It does not lock the
// list, because only planning warns, and planning is not concurrent.
func (p *progress) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !slices.Contains(p.warnings, text) {
		p.warnings = append(p.warnings, text)
		p.emit(Event{Warning: text})
	}
}
