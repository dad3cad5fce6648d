package app

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/rules"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Choices override config for one review. They never change what the gate requires.
type Choices struct {
	Lenses                            []string
	Profile, Model, Effort, Execution string
	MaxSpend                          *float64
	Concurrency                       int
	Fresh                             bool
}

// request turns a job into the pipeline's terms. The model is nil for a dry run
// and for a review by the rules alone.
func (e *Engine) request(job Job, dry bool) (pipeline.Request, pipeline.Model, error) {
	c := e.Config
	req := e.targetRequest(job.Target)
	req.ID, req.Automatic = journal.NewID(), job.Automatic
	req.Paths, req.Notes, req.Warnings = job.Paths, job.Notes, job.Warnings
	req.Instructions, req.MinSeverity = c.Instructions, c.MinSeverity
	req.Rules = rules.Builtin{}
	req.Progress = e.Progress
	req.ConfigFile = e.ConfigFile
	req.SARIF = job.SARIF
	req.Budget = chosenBudget(job.Choices, c)
	var err error
	req.Lenses, req.Profile, err = c.Choose(job.Lenses, job.Profile)
	if err != nil {
		return req, nil, err
	}
	if len(job.Lenses) == 0 && job.Profile == "" {
		req.Lenses = withPolicyLenses(c, req.Lenses)
		req.LensesByPath = true
	}
	execution, err := chosenExecution(job.Choices, c)
	if err != nil {
		return req, nil, err
	}
	req.Together = execution == "together"
	req.Concurrency = chosenConcurrency(execution, job.Choices, c, len(req.Lenses))
	if m := job.Map; m != nil {
		req.ByRegion, req.Region = true, job.Region
		req.Regions = m.book.Partition
		if m.Source == sourceMerges {
			req.Regions = func([]report.File) []report.Region { return m.Regions }
		}
	}
	req.Memory, req.Fresh, req.SecondCheck = e.Journal, job.Fresh, c.Review.SecondCheck
	req.Job = job.Task
	if e.Resume != nil {
		req.Job = e.Resume.Job
	}
	e.withIndex(&req)

	choice, err := e.ChooseModel(job.Choices, dry)
	if err != nil {
		return req, nil, err
	}
	req.Model, req.Warnings = choice.Info, append(choice.Warnings, req.Warnings...)
	if choice.Info.Name == report.NoModel {
		req.Lenses = nil
		return req, nil, nil
	}
	all, err := e.addOtherModels(&req, choice, job.Choices, dry)
	// A local server answers one call at a time, and those that wait would seem silent.
	if req.Concurrency == 0 && !all.anyLocal() {
		req.Concurrency = min(len(req.Lenses), config.MostConcurrency)
		req.WarmCache = true
	}
	return req, all, err
}

func chosenBudget(choices Choices, c *config.Config) pipeline.Budget {
	b := c.Budget
	return pipeline.Budget{
		Limits: batching.Limits{
			MaxSpend: cmp.Or(choices.MaxSpend, b.MaxSpend), InputTokens: b.InputTokens, ResponseBytes: b.ResponseBytes,
		},
		WallTime: b.WallTime, CallTokens: b.CallTokens, ContextTokens: b.ContextTokens, RelatedTokens: b.RelatedTokens,
		Split: c.Oversize == "split",
	}
}

// chosenExecution returns "" if neither the flags nor config say.
func chosenExecution(choices Choices, c *config.Config) (string, error) {
	if choices.Execution == "" {
		return c.Execution, nil
	}
	execution, err := config.OneOf("execution", choices.Execution, config.Executions)
	if err != nil {
		return "", fmt.Errorf("--execution: %w", err)
	}
	return execution, nil
}

// chosenConcurrency returns how many calls the flags or config allow at once, or 0 if they do not say.
func chosenConcurrency(execution string, choices Choices, c *config.Config, lenses int) int {
	switch {
	case execution == "parallel":
		return cmp.Or(choices.Concurrency, c.Concurrency, lenses)
	case execution != "sequential":
		return cmp.Or(choices.Concurrency, c.Concurrency)
	case choices.Execution != "": // the flag wins over config's concurrency
		return cmp.Or(choices.Concurrency, 1)
	}
	return cmp.Or(choices.Concurrency, c.Concurrency, 1)
}

func (e *Engine) targetRequest(t Target) pipeline.Request {
	change := e.Change
	change.Source, change.Aside = t.Kind, t.Aside
	return pipeline.Request{
		Change: change, Source: t.Source, Exclude: slices.Concat(e.Exclude, e.Config.Exclude),
		Untrusted: e.Untrusted, HouseRules: e.HouseRules,
	}
}

// Mode returns the mode in force: the change's own, the project's, or the entry point's default.
func (e *Engine) Mode(state *journal.State) gate.Mode {
	return cmp.Or(state.Mode, e.Config.Review.Mode, e.DefaultMode)
}

func (e *Engine) policy(state *journal.State) gate.Policy {
	p := configPolicy(e.Config)
	p.Mode = e.Mode(state)
	p.Never = e.Config.Review.Gate == "never"
	p.SignOff = e.Config.Review.SignOff
	p.Ways = e.Commands
	p.NeedsImport = e.NeedsImport
	return p
}

// guidanceFromPeople is what the next review should know of what people said.
func guidanceFromPeople(state *journal.State) []string {
	var notes []string
	for _, a := range state.Answers {
		notes = append(notes, fmt.Sprintf("An earlier review asked: %s\nA person decided: %s", a.Question, a.Text))
	}
	if state.Direction != "" {
		notes = append(notes, "A person gave this direction for the work: "+state.Direction)
	}
	return notes
}
