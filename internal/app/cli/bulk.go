package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/report"
)

// usualTotal caps a command that makes many reviews, where a price is known and no cap is given.
const usualTotal = 10.0

func addBulkFlags(flags *pflag.FlagSet, choices *app.Choices) {
	flags.StringVar(&choices.Model, "model", "", "use the model `NAME`; none runs only the built-in rules")
	flags.StringVar(&choices.Effort, "effort", "", "reasoning effort `LEVEL`")
	addLensFlags(flags, choices)
	flags.Func("max-spend", fmt.Sprintf("spend at most `USD` in all (default %.0f)", usualTotal), func(s string) (err error) {
		choices.MaxSpend, err = config.Dollars(s)
		return err
	})
}

// totalCap returns the cap for all of a command's reviews, or nil if none can apply.
func (c *cli) totalCap(w *app.Workspace, choices app.Choices) (*float64, error) {
	e := w.Engine("-")
	main, err := e.ChooseModel(choices, true)
	if err != nil {
		return nil, err
	}
	if main.Info.Name == report.NoModel {
		return choices.MaxSpend, nil
	}
	for _, model := range unpricedModels(e, main, choices) {
		if choices.MaxSpend != nil {
			return nil, fmt.Errorf("a spend cap is set, but the price of %s is not known; "+
				"set %[2]s.input_price and %[2]s.output_price (0 for a free model)", model.Info.Name, model.Section)
		}
		c.tell("warning: the price of %s is not known, so no spend cap applies to it", model.Info.Name)
	}
	if choices.MaxSpend != nil || main.Info.Price == nil {
		return choices.MaxSpend, nil
	}
	total := usualTotal
	c.tell("This spends at most $%.2f in all; --max-spend sets another cap.", total)
	return &total, nil
}

// unpricedModels returns the models that a review may call and that have no known price.
func unpricedModels(e *app.Engine, main app.ModelChoice, choices app.Choices) []app.ModelChoice {
	others, _ := e.OtherModels(main) // the first review reports the error, before any call
	if choices.Model != "" {
		// The flag overrides the models of single lenses.
		others = slices.DeleteFunc(others, func(m app.ModelChoice) bool { return m.Info.Name != e.Config.Model.Fallback })
	}
	return slices.DeleteFunc(append(others, main), func(m app.ModelChoice) bool { return m.Info.Price != nil })
}
