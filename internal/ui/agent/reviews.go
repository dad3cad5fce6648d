package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/app"
)

type reviewInput struct {
	Change
	Brevity
	Paths    []string `json:"paths,omitempty" jsonschema:"read only these files or folders"`
	Region   string   `json:"region,omitempty" jsonschema:"read only this region"`
	ByRegion bool     `json:"by_region,omitempty"`
	Lenses   []string `json:"lenses,omitempty"`
	DryRun   bool     `json:"dry_run,omitempty"`
}

func (s *server) review(c call, in reviewInput) (any, error) {
	job := app.Job{Target: c.target, By: "an agent", Choices: app.Choices{Lenses: in.Lenses}}
	var err error
	job.Paths, err = c.Paths(in.Paths)
	if err == nil && (in.Region != "" || in.ByRegion) {
		err = c.Divide(c, c.Engine(), &job, in.Region)
	}
	if err != nil {
		return nil, err
	}
	leftOut := c.leftOutWarning("review")
	if leftOut != "" {
		job.Warnings = append(job.Warnings, leftOut)
	}
	result, err := s.start(c, job, in)
	if errors.Is(err, app.ErrNothing) && leftOut != "" {
		err = fmt.Errorf("%w: %s", err, leftOut)
	}
	return result, err
}

// started is the answer to a review that is under way.
type started struct {
	ID       string   `json:"id"`
	Status   string   `json:"status"`
	Warnings []string `json:"warnings,omitempty"`
}

// start starts a review, or only plans it.
func (s *server) start(c call, job app.Job, in reviewInput) (any, error) {
	if in.DryRun {
		plan, err := c.Engine().Plan(c, job)
		if err != nil {
			return nil, err
		}
		return s.reportFor(plan.Report(), in.Brevity), nil
	}
	if err := <-c.Review(s.lifetime, job, true); err != nil {
		return nil, err
	}
	return started{c.Run().ID, "running", job.Warnings}, nil
}

type waitInput struct {
	Change
	Brevity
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
	_, err := c.Engine().Wait(ctx, in.ID)
	if errors.Is(err, context.DeadlineExceeded) {
		return map[string]string{"id": in.ID, "status": "running"}, nil
	}
	if err != nil {
		return nil, err
	}
	return s.report(c, reportInput{Brevity: in.Brevity, ID: in.ID})
}

type reportInput struct {
	Change
	Brevity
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
	return map[string]any{"status": "done", "report": s.reportFor(state.Reviews[i], in.Brevity), "history": ids}, nil
}

func (s *server) gate(c call, _ Change) (any, error) {
	decision, err := c.Engine().Decide(c, c.target)
	if err != nil {
		return nil, err
	}
	leftOut := c.leftOutWarning("decision")
	if leftOut != "" {
		decision.Gate.Notes = append(decision.Gate.Notes, leftOut)
	}
	return map[string]any{"branch": c.Branch, "gate": decision.Gate}, nil
}
