package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/model"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A ModelChoice is a model that a review will use.
type ModelChoice struct {
	Info     pipeline.ModelInfo // named [report.NoModel] if there is none
	Known    bool               // its window comes from the catalogue or from config
	Client   pipeline.Model     // nil in a dry run
	Warnings []string

	API string
	// KeyEnv is the variable that holds its key, or "" if it needs none.
	KeyEnv string
	// Section is where config states its figures: "model", or "models." and its name.
	Section string
	local   bool
}

// chosenModels sends each call to the model that it names.
type chosenModels map[string]ModelChoice

func (all chosenModels) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	return all[call.Model].Client.Complete(ctx, call)
}

func (all chosenModels) anyLocal() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(all)), func(m ModelChoice) bool { return m.local })
}

// ChooseModel applies the flag, the environment, config and the default, in that
// order. A dry run needs no key, and plans for the default if none is named.
func (e *Engine) ChooseModel(choices Choices, dry bool) (ModelChoice, error) {
	if e.OwnModel != nil {
		return *e.OwnModel, nil
	}
	effort, err := e.effort(choices)
	if err != nil {
		return ModelChoice{}, err
	}
	routes, err := e.router()
	if err != nil {
		return ModelChoice{}, err
	}
	usual := cmp.Or(e.Env.Get("LENSGATE_MODEL"), e.Config.Model.Name, routes.defaultName(dry))
	name := cmp.Or(choices.Model, usual)
	if name == "" && routes.main.API == model.Bedrock {
		return ModelChoice{}, errors.New("model.api is bedrock, which has no default model; " +
			"set model.name or LENSGATE_MODEL to the id of a model or an inference profile")
	}
	if name == "" || strings.EqualFold(name, report.NoModel) {
		return ModelChoice{Info: pipeline.ModelInfo{Name: report.NoModel}}, nil
	}
	isMain := name == usual || !slices.Contains(e.otherNames(), name)
	return e.choose(routes.route(name), e.describe(name, effort, routes, isMain), dry)
}

func (e *Engine) effort(choices Choices) (string, error) {
	effort := cmp.Or(choices.Effort, e.Config.Model.Effort)
	if effort == "" {
		return "", nil
	}
	effort, err := config.OneOf("effort", effort, config.Efforts)
	if err != nil {
		return "", fmt.Errorf("--effort: %w", err)
	}
	return effort, nil
}

// otherNames lists the models that config gives to single lenses, and the fallback.
func (e *Engine) otherNames() []string {
	names := slices.Collect(maps.Values(e.Config.Model.PerLens))
	if fallback := e.Config.Model.Fallback; fallback != "" {
		names = append(names, fallback)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// OtherModels returns the models that config names besides the main one.
func (e *Engine) OtherModels(main ModelChoice) ([]ModelChoice, error) {
	var others []ModelChoice
	for _, name := range e.otherNames() {
		if name == main.Info.Name {
			continue
		}
		other, err := e.chooseOther(name, main.Info.Effort, false)
		if err != nil {
			return nil, err
		}
		others = append(others, other)
	}
	return others, nil
}

func (e *Engine) chooseOther(name, effort string, dry bool) (ModelChoice, error) {
	routes, err := e.router()
	if err != nil {
		return ModelChoice{}, err
	}
	choice, err := e.choose(routes.route(name), e.describe(name, effort, routes, false), dry)
	choice.Section = "models." + name
	return choice, err
}

// addOtherModels adds the models of single lenses, which --model overrides, and the fallback.
func (e *Engine) addOtherModels(req *pipeline.Request, main ModelChoice, choices Choices, dry bool) (chosenModels, error) {
	all := chosenModels{main.Info.Name: main}
	add := func(name string) (pipeline.ModelInfo, error) {
		if choice, ok := all[name]; ok {
			return choice.Info, nil
		}
		choice, err := e.chooseOther(name, main.Info.Effort, dry)
		all[name] = choice
		req.Warnings = append(req.Warnings, choice.Warnings...)
		if err == nil && choice.Info.Price == nil && req.Budget.MaxSpend != nil {
			err = fmt.Errorf("a spend cap is set, but the price of %s is not known; set %[2]s.input_price and "+
				"%[2]s.output_price (0 for a free model)", name, choice.Section)
		}
		return choice.Info, err
	}

	c := e.Config.Model
	req.LensModels = map[string]pipeline.ModelInfo{}
	for _, id := range slices.Sorted(maps.Keys(c.PerLens)) {
		if choices.Model != "" || !mayRun(id, req) {
			continue
		}
		info, err := add(c.PerLens[id])
		if err != nil {
			return all, err
		}
		req.LensModels[id] = info
	}
	if c.Fallback == "" {
		return all, nil
	}
	fallback, err := add(c.Fallback)
	req.Fallback = &fallback
	return all, err
}

// mayRun keeps a review from asking for the key of a lens that it leaves out.
func mayRun(id string, req *pipeline.Request) bool {
	chosen := slices.ContainsFunc(req.Lenses, func(lens lenses.Lens) bool { return lens.ID == id })
	return chosen || id == report.SynthesisLens || (id == report.CheckLens && req.SecondCheck)
}

// CanCallModel reports whether there is a key for some model or, unless needKey is
// set, any other way to reach one. A setting that is wrong counts, so that a review says so.
func (e *Engine) CanCallModel(needKey bool) bool {
	routes, err := e.router()
	if err != nil {
		return true
	}
	return slices.ContainsFunc(routes.candidates(), func(r route) bool {
		return r.key != "" || (!needKey && r.reachable())
	})
}
