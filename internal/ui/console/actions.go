package console

import (
	"errors"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

func (c *Console) doRefresh(request) (reply, error) { return reply{}, c.refresh() }

func (c *Console) review(r request) (reply, error) {
	target, err := c.desk.Resolve(c.life)
	if err != nil {
		return reply{}, err
	}
	select {
	case err = <-c.desk.Review(c.life, app.Job{Target: target, Choices: app.Choices{Fresh: r.FormValue("fresh") != ""}}, r.FormValue("confirmed") != ""):
	case <-time.After(time.Second / 5): // its first stages are worth watching too
	}
	if errors.Is(err, desk.ErrCostly) {
		err = nil
	}
	return reply{}, err
}

func (c *Console) stop(r request) (reply, error) {
	_, err := c.desk.Engine().Stop(r.Context(), c.desk.User(r.Context()))
	return reply{}, err
}

func (c *Console) fix(request) (reply, error) { return reply{}, c.desk.Fix(c.life) }

// test takes the name of a target, and never a command.
func (c *Console) test(r request) (reply, error) {
	return reply{}, c.desk.Test(c.life, r.FormValue("name"))
}

func (c *Console) waive(r request) (reply, error) {
	reason := strings.TrimSpace(r.FormValue("reason"))
	if reason == "" {
		return reply{}, errors.New("a waiver needs a reason")
	}
	_, err := c.desk.Engine().Waive(r.Context(), r.FormValue("finding"), c.desk.User(r.Context()), reason, time.Time{})
	return reply{template: "waived"}, err
}

func (c *Console) reading(r request) (reply, error) {
	return reply{}, c.desk.SetReading(r.Context(), r.FormValue("on") != "")
}
