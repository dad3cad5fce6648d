package read

import (
	"slices"

	"github.com/lensgate/lensgate/internal/review/plan"
)

// A task is one group's reading of one batch.
type task struct {
	batch, group int
	position     int
	// first is set for the batch's first call to a model, which closes warm when it ends.
	first bool
	warm  chan struct{}
}

// schedule goes batch by batch, while the provider's prefix cache is warm. Calls that start
// together all miss it, so each batch's first call goes a round ahead of the rest. It
// always comes before them, so that none can wait for a call that has no worker.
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
