package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/report"
)

type reviewInput struct {
	Change
	Paths    []string `json:"paths,omitempty" jsonschema:"read only these files or folders"`
	Region   string   `json:"region,omitempty" jsonschema:"read only this region"`
	ByRegion bool     `json:"by_region,omitempty"`
	Lenses   []string `json:"lenses,omitempty"`
	DryRun   bool     `json:"dry_run,omitempty"`
}

func (s *server) review(c call, in reviewInput) (any, error) {
	job := app.Job{Target: c.target, Choices: app.Choices{Lenses: in.Lenses}}
	var err error
	if job.Paths, err = c.Paths(in.Paths); err == nil && (in.Region != "" || in.ByRegion) {
		err = c.Divide(c, c.Engine(), &job, in.Region)
	}
	if err != nil {
		return nil, err
	}
	if in.DryRun {
		plan, err := c.Engine().Plan(c, job)
		if err != nil {
			return nil, err
		}
		return brief(plan.Report()), nil
	}
	if err := <-c.Review(s.life, job, true); err != nil {
		return nil, err
	}
	return map[string]string{"id": c.Run().ID, "status": "running"}, nil
}

// brief leaves out the order, which has a tool of its own.
func brief(r *report.Report) *report.Report {
	short := *r
	short.Order, short.Tracked = nil, nil
	return &short
}

type waitInput struct {
	Change
	ID      string `json:"id,omitempty"`
	Seconds int    `json:"timeout_seconds,omitempty" jsonschema:"how long to wait; 50 if not given"`
}

func (s *server) wait(c call, in waitInput) (any, error) {
	const usual, longest = 50, 3600
	if in.Seconds <= 0 {
		in.Seconds = usual
	}
	ctx, cancel := context.WithTimeout(c, time.Duration(min(in.Seconds, longest))*time.Second)
	defer cancel()
	if _, err := c.Engine().Wait(ctx, in.ID); errors.Is(err, context.DeadlineExceeded) {
		return map[string]string{"id": in.ID, "status": "running"}, nil
	} else if err != nil {
		return nil, err
	}
	return s.report(c, reportInput{ID: in.ID})
}

type reportInput struct {
	Change
	ID string `json:"id,omitempty"`
}

func (s *server) report(c call, in reportInput) (any, error) {
	state, err := c.Engine().Journal.Load(c)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, r := range state.Reviews {
		ids = append(ids, r.ID)
	}
	i := len(ids) - 1
	if in.ID != "" {
		i = slices.Index(ids, in.ID)
	}
	if i < 0 {
		return nil, fmt.Errorf("%s has no such review; its reviews are %v, and the review tool starts one", c.Branch, ids)
	}
	state.Reviews[i].ApplyWaivers(state.Waivers, time.Now())
	return map[string]any{"status": "done", "report": brief(state.Reviews[i]), "history": ids}, nil
}

func (s *server) gate(c call, _ Change) (any, error) {
	g, err := c.Engine().Gate(c, c.target)
	return map[string]any{"branch": c.Branch, "gate": g}, err
}
