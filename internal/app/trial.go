package app

import (
	"context"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Trial reviews a job as if for the first time, and stores nothing. Each call goes
// through wrap. If offline, no key is needed, and wrap must answer every call itself.
func (e *Engine) Trial(
	ctx context.Context, job Job, offline bool, wrap func(pipeline.Model) pipeline.Model,
) (*report.Report, error) {
	req, model, err := e.request(job, offline)
	if err != nil {
		return nil, err
	}
	req.Memory, req.Policy = nil, configPolicy(e.Config)
	req.Policy.Mode = gate.LowHigh
	plan, err := pipeline.NewPlan(ctx, req)
	if err != nil {
		return nil, err
	}
	if plan.Empty() {
		return nil, ErrNothing
	}
	return plan.Run(ctx, wrap(model), saveFunc(func(context.Context, *report.Report) error { return nil }))
}
