package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// examineModels makes one tiny call to each model that a review may use.
func examineModels(ctx context.Context, u *checkup, e *app.Engine) {
	main, err := e.ChooseModel(app.Choices{}, false)
	if err != nil {
		u.add("key", "", err)
		return
	}
	if main.Info.Name == report.NoModel {
		keyName := cmp.Or(e.Config.Model.KeyEnv, "OPENAI_API_KEY or ANTHROPIC_API_KEY")
		if e.CanCallModel(true) {
			u.add("key", "a key is set", nil)
		} else {
			u.warn("key", keyName+" is not set")
		}
		u.warn("model", "none, so only the built-in rules run; set "+keyName+", or OPENAI_BASE_URL and LENSGATE_MODEL")
		return
	}

	others, err := e.OtherModels(main)
	seen := map[string]bool{"": true}
	for _, choice := range append([]app.ModelChoice{main}, others...) {
		switch {
		case seen[choice.KeyEnv]:
		case e.Env.Get(choice.KeyEnv) == "":
			u.warn("key", choice.KeyEnv+" is not set")
		default:
			u.add("key", choice.KeyEnv+" is set", nil)
		}
		seen[choice.KeyEnv] = true
		examineModel(ctx, u, choice, e.Config.Budget.MaxSpend != nil)
	}
	if err != nil {
		u.add("key", "", err)
	}
}

func examineModel(ctx context.Context, u *checkup, choice app.ModelChoice, capped bool) {
	m := choice.Info
	response, err := choice.Client.Complete(ctx, pipeline.Call{
		Lens: report.CheckLens, Model: m.Name, AnswerTokens: 16,
		Messages: []pipeline.Message{{Role: "user", Content: "Reply with the word ok."}},
	})
	// So small a limit cuts off any model that reasons, which has still answered.
	if err == nil && response.Problem != "" && !response.CutOff {
		err = errors.New(response.Problem)
	}
	const answers = "%s answers; window %d, answer %d tokens; model.api is %s"
	u.add("model", fmt.Sprintf(answers, m.Name, m.Window, m.AnswerTokens, choice.API), err)
	if !choice.Known {
		const assumed = "that of %s is not known, so %d is assumed; set %s.context_window"
		u.warn("window", fmt.Sprintf(assumed, m.Name, m.Window, choice.Section))
	}
	if m.Price != nil {
		return
	}
	noPrice := fmt.Sprintf("not known; set %s.input_price and %[1]s.output_price", choice.Section)
	if capped {
		u.add("price", "", errors.New(noPrice+", which budget.max_spend needs"))
	} else {
		u.warn("price", noPrice)
	}
}
