package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

type checkup struct {
	Checks []check `json:"checks"`
}

type check struct {
	Name   string `json:"name"`
	Status string `json:"status"` // ok, warning or failed
	Detail string `json:"detail"`
}

// add records detail, or the error if there is one.
func (u *checkup) add(name, detail string, err error) {
	if err != nil {
		u.Checks = append(u.Checks, check{name, "failed", err.Error()})
	} else {
		u.Checks = append(u.Checks, check{name, "ok", detail})
	}
}

func (u *checkup) warn(name, detail string) {
	u.Checks = append(u.Checks, check{name, "warning", detail})
}

func (c *cli) doctorCommand() *cobra.Command {
	return c.plainCommand(&cobra.Command{
		Use: "doctor", Short: "Check git, config, the store, the key and the model (with one tiny call)", Args: cobra.NoArgs,
	}, textOrJSON, func(ctx context.Context, _ []string) error {
		var u checkup
		c.examine(ctx, &u)
		text := ""
		for _, result := range u.Checks {
			text += sentence("%-7s  %-6s  %s", result.Status, result.Name, result.Detail)
			if result.Status == "failed" {
				c.exit = app.ExitRefused
			}
		}
		return c.result(u, text)
	})
}

func (c *cli) examine(ctx context.Context, u *checkup) {
	repo, err := git.Open(ctx, c.place.Dir, c.env)
	if err != nil {
		u.add("git", "", err)
		if !errors.Is(err, git.ErrNoRepository) {
			return
		}
	} else {
		u.add("git", "repository at "+cmp.Or(repo.Root, repo.CommonDir), nil)
		repo.Close()
	}

	c.place.Loose = true
	w, err := app.Open(ctx, c.place, c.env)
	if err != nil {
		u.add("config", "", fmt.Errorf("%w (the other checks need it)", err))
		return
	}
	defer w.Close()
	u.add("config", cmp.Or(strings.Join(w.Sources, ", then "), "no file, so the defaults; lensgate init writes one"), nil)
	examineStore(ctx, u, w)
	examineModel(ctx, u, c.engine(ctx, w))
}

func examineModel(ctx context.Context, u *checkup, e *app.Engine) {
	choice, err := e.ChooseModel(app.Choices{}, false)
	m, keyName := choice.Info, e.Config.Model.KeyEnv
	switch {
	case err != nil:
		u.add("key", "", err)
		return
	case e.Env.Get(keyName) == "":
		u.warn("key", keyName+" is not set")
	default:
		u.add("key", keyName+" is set", nil)
	}
	if m.Name == report.NoModel {
		u.warn("model", "none, so only the built-in rules run; set "+keyName+", or OPENAI_BASE_URL and LENSGATE_MODEL")
		return
	}

	_, err = choice.Client.Complete(ctx, pipeline.Call{Lens: "check", AnswerTokens: 16, Messages: []pipeline.Message{{Role: "user", Content: "Reply with the word ok."}}})
	u.add("model", fmt.Sprintf("%s answers; window %d, answer %d tokens", m.Name, m.Window, m.AnswerTokens), err)
	if !choice.Known {
		u.warn("window", fmt.Sprintf("that of %s is not known, so %d is assumed; set model.context_window", m.Name, m.Window))
	}
	const noPrice = "not known; set model.input_price and model.output_price"
	if m.Price == nil && e.Config.Budget.MaxSpend != nil {
		u.add("price", "", errors.New(noPrice+", which budget.max_spend needs"))
	} else if m.Price == nil {
		u.warn("price", noPrice)
	}
}
