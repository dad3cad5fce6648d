package read

import (
	"slices"

	"github.com/lensgate/lensgate/internal/review/plan"
)

// A task is one group's reading of one batch.
type task struct {
	batch, group int
	position     int // tasks start in this order
	// first is set for the batch's first call to a model, which closes warm when it ends.
	first bool
	warm  chan struct{}
}

// schedule orders the calls batch by batch, so that they find the batch in the provider's prefix cache.
// Calls that start together would all miss that cache, so each batch's first call is moved a round ahead.
// It always starts before the batch's other calls, so that none of them waits for a call that has no worker.
func schedule(p *plan.Plan, concurrency int) (tasks []task) {
	lead := 2*max(concurrency, 1) - 2
	for i, b := range p.Batches {
		warm := map[string]chan struct{}{} // by model
		for _, group := range b.Groups {
			model := p.Groups[group].Model.Name
			t := task{batch: i, group: group, position: len(tasks), first: warm[model] == nil}
			if t.first {
				warm[model] = make(chan struct{})
				t.position -= lead
			}
			t.warm = warm[model]
			tasks = append(tasks, t)
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return a.position - b.position })
	return tasks
}
