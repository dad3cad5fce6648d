package app

import (
	"context"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/report"
)

// A Judgement is the gate's decision on a target, with what it rests on.
type Judgement struct {
	Gate    report.Gate
	Content string
	// Tracked is the change's findings as they are on this content.
	Tracked []report.TrackedFinding
	// OverriddenBy names the person whose override lets it pass, if that is what does.
	OverriddenBy string
}

// Judge says whether the target may be accepted now, and on what grounds.
func (e *Engine) Judge(ctx context.Context, t Target) (Judgement, error) {
	subject, state, err := e.subjectAndState(ctx, t)
	if err != nil {
		return Judgement{}, err
	}
	if state.Closed {
		return Judgement{}, errClosed
	}
	policy := e.policy(state)
	j := Judgement{Gate: gate.Decide(policy, subject, state.History, time.Now()), Content: subject.Content}
	j.Tracked = state.Tracked(policy, subject)
	for _, cause := range j.Gate.Released {
		for _, override := range state.Overrides {
			if j.Gate.Decision == report.Pass && cause.ReleasedBy == report.ByOverride && override.Content == subject.Content {
				j.OverriddenBy = override.By
			}
		}
	}
	return j, nil
}
