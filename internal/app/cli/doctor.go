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

	c.place.AllowNoRepository = true
	w, err := app.Open(ctx, c.place, c.env)
	if err != nil {
		u.add("config", "", fmt.Errorf("%w (the other checks need it)", err))
		return
	}
	defer w.Close()
	u.add("config", cmp.Or(strings.Join(w.Sources, ", then "), "no file, so the defaults; lensgate init writes one"), nil)
	examineStrayConfigs(ctx, u, w)
	examineCodeOwners(ctx, u, w)
	examinePolicies(u, w)
	examineStore(ctx, u, w)
	examineModels(ctx, u, c.engine(ctx, w))
}
