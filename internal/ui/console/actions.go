package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// refresh only reports whether the change can still be read. Every request has read it again already.
func (c *Console) refresh(r request) (reply, error) { return reply{}, r.outdated }

// show switches what all the tabs show.
func (c *Console) show(r request) (reply, error) {
	return reply{}, c.desk.Choose(r.Context(), r.FormValue("choice"))
}

func (c *Console) review(r request) (reply, error) {
	if c.desk.ConfigChanged() {
		return reply{}, errConfigChanged
	}
	target, err := c.desk.Resolve(c.lifetime)
	if err != nil {
		return reply{}, err
	}
	job := app.Job{Target: target, Choices: app.Choices{Fresh: r.FormValue("fresh") != ""}}
	// A person agreed to the price of one content, and is asked again about another.
	asked := c.desk.Run()
	moved := errors.Is(asked.Err, desk.ErrCostly) && asked.Content != r.Outline.Change.Content
	select {
	case err = <-c.desk.Review(c.lifetime, job, r.FormValue("confirmed") != "" && !moved):
	case <-time.After(time.Second / 5): // The page does not wait for a long plan, but shows its stages.
	}
	if !errors.Is(err, journal.ErrBusy) {
		return reply{}, nil // The run shows any other error, and it is to be shown once.
	}
	return reply{}, err
}

func (c *Console) stop(r request) (reply, error) {
	_, err := c.desk.Engine().Stop(r.Context(), c.desk.User(r.Context()))
	return reply{}, err
}

func (c *Console) fix(request) (reply, error) {
	if c.desk.ConfigChanged() {
		return reply{}, errConfigChanged
	}
	return reply{}, c.desk.Fix(c.lifetime)
}

// test takes the name of a target, and never a command.
func (c *Console) test(r request) (reply, error) {
	return reply{}, c.desk.Test(c.lifetime, r.FormValue("name"))
}

func (c *Console) waive(r request) (reply, error) {
	reason := strings.TrimSpace(r.FormValue("reason"))
	if reason == "" {
		return reply{}, errors.New("a waiver needs a reason")
	}
	_, err := c.desk.Engine().Waive(r.Context(), r.FormValue("finding"), c.desk.User(r.Context()), reason, time.Time{})
	return reply{template: "waived"}, err
}

func (c *Console) apply(r request) (reply, error) {
	edit, err := c.desk.Apply(r.Context(), r.FormValue("finding"))
	message := fmt.Sprintf("Edited %s at line %d. Nothing was staged. The finding stays open until a review reads the new code.",
		edit.File, edit.Line)
	return reply{data: render.Inert(message)}, err
}

// answerQuestion takes the question's text, so that one that was asked since is not answered unseen.
func (c *Console) answerQuestion(r request) (reply, error) {
	text := strings.TrimSpace(r.FormValue("answer"))
	if text == "" {
		return reply{}, errors.New("write the answer first")
	}
	ctx, e := r.Context(), c.desk.Engine()
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return reply{}, err
	}
	for _, question := range state.OpenQuestions() {
		// A form may change the line breaks of a field.
		if slices.Equal(strings.Fields(question), strings.Fields(r.FormValue("question"))) {
			answer := journal.Answered{Stamp: journal.Stamp{By: c.desk.User(ctx)}, Question: question, Text: text}
			return reply{}, e.Journal.Append(ctx, answer)
		}
	}
	return reply{}, errors.New("this question is no longer open")
}

func (c *Console) reading(r request) (reply, error) {
	return reply{}, c.desk.SetReading(r.Context(), r.FormValue("on") != "")
}
