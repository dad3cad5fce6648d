package lensgate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

func isAmount(dollars float64) bool { return dollars >= 0 && !math.IsInf(dollars, 0) }

func addLenses(engine *app.Engine, own []lenses.Lens) error {
	if len(own) == 0 {
		return nil
	}
	model, err := engine.ChooseModel(app.Choices{}, false)
	if err != nil {
		return err
	}
	if model.Info.Name == report.NoModel {
		return errors.New("lensgate: Options.Lenses need a model, and there is none; set Options.Model, or a model and its key")
	}
	seen := map[string]bool{}
	for _, lens := range own {
		id := strings.ReplaceAll(strings.ToLower(lens.ID), "_", "-") // as config compares ids
		if seen[id] {
			return fmt.Errorf("lensgate: Options.Lenses has two lenses with the id %q; give each its own", lens.ID)
		}
		seen[id] = true
		if err := engine.Config.RequireLens(lens); err != nil {
			return fmt.Errorf("lensgate: Options.Lenses: %w", err)
		}
	}
	return nil
}

func useModel(engine *app.Engine, m *Model) error {
	switch {
	case m == nil:
		return nil
	case m.Client == nil || m.Name == "" || strings.EqualFold(m.Name, report.NoModel):
		return errors.New(`lensgate: Options.Model needs a Client, and a Name other than "none"`)
	case m.Window < 0 || !isAmount(m.InputPrice) || !isAmount(m.OutputPrice):
		return errors.New("lensgate: the window and the prices of Options.Model must be zero or more")
	}
	info, _ := catalogue.Lookup("", "") // the figures of an unknown model
	info.Name, info.Variant = m.Name, "a caller's own"
	info.Window = cmp.Or(m.Window, info.Window)
	info.AnswerTokens = min(info.AnswerTokens, info.Window/4)
	info.LeastAnswerTokens = min(info.LeastAnswerTokens, info.AnswerTokens)
	info.Price = &batching.Price{Input: m.InputPrice, CachedInput: m.InputPrice, Output: m.OutputPrice}
	engine.OwnModel = &app.ModelChoice{Info: info, Known: true, Client: m.Client}
	// The code goes to no other model than the caller's.
	engine.Config.Model.PerLens, engine.Config.Model.Fallback = nil, ""
	return nil
}
