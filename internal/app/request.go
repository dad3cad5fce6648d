package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/config"
	"github.com/lensgate/lensgate/internal/journal"
	"github.com/lensgate/lensgate/internal/model"
	"github.com/lensgate/lensgate/internal/rules"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Choices override config for one review. They never change what the gate requires.
type Choices struct {
	Lenses                            []string
	Profile, Model, Effort, Execution string
	MaxSpend                          *float64
}

// request turns a job into the pipeline's terms. The model is nil for a dry run
// and for a review by the rules alone.
func (e *Engine) request(job Job, dry bool) (pipeline.Request, pipeline.Model, error) {
	c := e.Config
	req := e.targetRequest(job.Target)
	req.ID, req.Automatic, req.Paths, req.Notes, req.Warnings = journal.NewID(), job.Automatic, job.Paths, job.Notes, job.Warnings
	req.Instructions, req.Rules, req.MinSeverity, req.Progress = c.Instructions, rules.Builtin{}, c.MinSeverity, e.Progress
	req.Budget = pipeline.Budget{
		Limits:   batching.Limits{MaxSpend: cmp.Or(job.MaxSpend, c.Budget.MaxSpend), InputTokens: c.Budget.InputTokens, ResponseBytes: c.Budget.ResponseBytes},
		WallTime: c.Budget.WallTime, CallTokens: c.Budget.CallTokens, ContextTokens: c.Budget.ContextTokens, Split: c.Oversize == "split",
	}
	execution, err := config.OneOf("execution", cmp.Or(job.Execution, c.Execution), config.Executions)
	if err != nil {
		return req, nil, fmt.Errorf("--execution: %w", err)
	}
	req.Parallel = execution == "parallel"
	if req.Lenses, req.Profile, err = c.Choose(job.Lenses, job.Profile); err != nil {
		return req, nil, err
	}

	choice, err := e.ChooseModel(job.Choices, dry)
	if err != nil {
		return req, nil, err
	}
	req.Model, req.Warnings = choice.Info, append(choice.Warnings, req.Warnings...)
	if choice.Info.Name == report.NoModel {
		req.Lenses = nil
	}
	return req, choice.Client, nil
}

func (e *Engine) targetRequest(t Target) pipeline.Request {
	change := e.Change
	change.Source, change.Aside = t.Kind, t.Aside
	return pipeline.Request{Change: change, Source: t.Source, Exclude: slices.Concat(e.Exclude, e.Config.Exclude), Untrusted: e.Untrusted, HouseRules: e.HouseRules}
}

// A ModelChoice is the model that a review will use.
type ModelChoice struct {
	Info     pipeline.ModelInfo // named [report.NoModel] if there is none
	Known    bool               // its window comes from the table or from config
	Client   pipeline.Model
	Warnings []string
}

// ChooseModel applies the flag, the environment, config and the default, in that
// order. A dry run needs no key, and plans for the default if none is named.
func (e *Engine) ChooseModel(choices Choices, dry bool) (ModelChoice, error) {
	c := e.Config.Model
	key, address := e.Env.Get(c.KeyEnv), cmp.Or(e.Env.Get("OPENAI_BASE_URL"), c.BaseURL)
	name := cmp.Or(choices.Model, e.Env.Get("LENSGATE_MODEL"), c.Name)
	if name == "" && (key != "" || dry) {
		name = model.Default
	}
	effort := cmp.Or(choices.Effort, c.Effort)
	if effort != "" {
		var err error
		if effort, err = config.OneOf("effort", effort, config.Efforts); err != nil {
			return ModelChoice{}, fmt.Errorf("--effort: %w", err)
		}
	}
	if name == "" || strings.EqualFold(name, report.NoModel) {
		return ModelChoice{Info: pipeline.ModelInfo{Name: report.NoModel}}, nil
	}

	choice := describe(name, c)
	choice.Info.Effort = effort
	if dry {
		return choice, nil
	}
	if key == "" && address == "" {
		return choice, fmt.Errorf("the model %s needs a key: set %s, or OPENAI_BASE_URL for a server without one; --model none runs the built-in rules alone", name, c.KeyEnv)
	}
	client, err := model.New(model.Options{BaseURL: address, Key: key, Name: name, Effort: effort, Silence: c.Silence})
	choice.Client = client
	return choice, err
}

// describe lays config's figures over the table's.
func describe(name string, c config.Model) ModelChoice {
	info, known := model.Lookup(name)
	choice := ModelChoice{Info: info, Known: known}
	hasFigures := c.Window > 0 || c.InputPrice != nil || c.OutputPrice != nil
	if known && hasFigures && c.Name != "" && c.Name != name {
		// A cheap model's price must not be used to cap an expensive one.
		choice.Warnings = []string{fmt.Sprintf("the window and prices in config are for %s, so the built-in ones are used for %s", c.Name, name)}
		return choice
	}
	m := &choice.Info
	m.Window, m.TokenMargin, choice.Known = cmp.Or(c.Window, m.Window), *cmp.Or(c.TokenMargin, &m.TokenMargin), known || c.Window > 0
	m.AnswerTokens = cmp.Or(c.AnswerTokens, min(m.AnswerTokens, m.Window/4))
	if m.Price == nil && (c.InputPrice == nil || c.OutputPrice == nil) {
		return choice
	}
	price := *cmp.Or(m.Price, &batching.Price{})
	if c.InputPrice != nil {
		price.Input, price.CachedInput = *c.InputPrice, *c.InputPrice
	}
	price.CachedInput = min(*cmp.Or(c.CachedInputPrice, &price.CachedInput), price.Input)
	price.Output = *cmp.Or(c.OutputPrice, &price.Output)
	m.Price = &price
	return choice
}

// Mode returns the mode in force: the change's own, the project's, or the door's.
func (e *Engine) Mode(state *journal.State) gate.Mode {
	return cmp.Or(state.Mode, e.Config.Review.Mode, e.DefaultMode)
}

func (e *Engine) policy(state *journal.State) gate.Policy {
	p := gate.Policy{Mode: e.Mode(state), Never: e.Config.Review.Gate == "never", Known: e.Config.LensIDs(), Ways: e.Ways}
	if !strings.EqualFold(e.Config.Model.Name, report.NoModel) {
		required, _, _ := e.Config.Choose(nil, "") // Load has checked config's own names
		for _, lens := range required {
			p.Lenses = append(p.Lenses, lens.ID)
		}
	}
	return p
}

// saidSoFar is what the next review should know of what people and the fixer said.
func saidSoFar(state *journal.State) []string {
	var notes []string
	for _, a := range state.Answers {
		notes = append(notes, fmt.Sprintf("An earlier review asked: %s\nA person decided: %s", a.Question, a.Text))
	}
	if state.Direction != "" {
		notes = append(notes, "A person gave this direction for the work: "+state.Direction)
	}
	for _, id := range slices.Sorted(maps.Keys(state.Disputes)) {
		if f, ok := Find(Findings(state), id); ok {
			notes = append(notes, fmt.Sprintf("The author disputes the earlier finding %q in %s, saying: %s", f.Title, f.File, state.Disputes[id]))
		}
	}
	return notes
}
