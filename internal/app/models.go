package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/model"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// clients sends each call to the model that it names.
type clients map[string]pipeline.Model

func (c clients) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	return c[call.Model].Complete(ctx, call)
}

// otherModels adds the models of single lenses, which --model overrides, and the fallback.
func (e *Engine) otherModels(req *pipeline.Request, choices Choices, dry bool) (clients, error) {
	all := clients{}
	add := func(name string) (pipeline.ModelInfo, error) {
		choice, err := e.ChooseModel(Choices{Model: name, Effort: choices.Effort}, dry)
		all[name] = choice.Client
		return choice.Info, err
	}
	req.LensModels = map[string]pipeline.ModelInfo{}
	for lens, name := range e.Config.Model.PerLens {
		if choices.Model == "" {
			var err error
			if req.LensModels[lens], err = add(name); err != nil {
				return all, err
			}
		}
	}
	if name := e.Config.Model.Fallback; name != "" {
		spare, err := add(name)
		req.Fallback = &spare
		return all, err
	}
	return all, nil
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

	if c.Name == "" && choices.Model != "" && (name == c.Fallback || slices.Contains(slices.Collect(maps.Values(c.PerLens)), name)) {
		c.Name = cmp.Or(e.Env.Get("LENSGATE_MODEL"), model.Default) // the figures in config are the main model's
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
