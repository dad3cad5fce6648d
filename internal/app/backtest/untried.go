package backtest

import (
	"reflect"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
)

// untriedSettings names the settings that a proposal changes and a replay ignores.
// Without this list, "no difference" would be mistaken for a result.
func untriedSettings(present, proposed *config.Config, flags app.Choices) (list []string) {
	const asIfGated = "a backtest gates one review of each change, with no person to decide"
	const lensFlag = "--lens or --profile holds for both sides"
	lensesChosen := len(flags.Lenses) > 0 || flags.Profile != ""
	settings := []struct {
		key     string
		was, is any
		ignored bool
		why     string
	}{
		{"lenses", present.Lenses, proposed.Lenses, lensesChosen, lensFlag},
		{"profile", present.Profile, proposed.Profile, lensesChosen, lensFlag},
		{"model.name", present.Model.Name, proposed.Model.Name, flags.Model != "", "--model holds for both sides"},
		{"model.effort", present.Model.Effort, proposed.Model.Effort, flags.Effort != "", "--effort holds for both sides"},
		{"execution", present.Execution, proposed.Execution, flags.Execution != "", "--execution holds for both sides"},
		{"review.gate", present.Review.Gate, proposed.Review.Gate, true, asIfGated},
		{"review.mode", present.Review.Mode, proposed.Review.Mode, true, asIfGated},
		{"review.sign_off", present.Review.SignOff, proposed.Review.SignOff, true, asIfGated},
		{"review.overrides", present.Review.Overrides, proposed.Review.Overrides, true, asIfGated},
		{"review.auto_fix", present.Review.AutoFix, proposed.Review.AutoFix, true, asIfGated},
		{"skip", present.Skip, proposed.Skip, true, "a commit does not say whether it was a draft, a bot's or labelled"},
	}
	for _, s := range settings {
		if s.ignored && !reflect.DeepEqual(s.was, s.is) {
			list = append(list, s.key+", since "+s.why)
		}
	}
	return list
}
