package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/state/journal"
)

func (c *cli) waiveCommand() *cobra.Command {
	var reason, until string
	cmd := c.changeCommand(&cobra.Command{
		Use: "waive FINDING --reason TEXT", Short: "Release one finding, for as long as its code is unchanged",
		Args: cobra.ExactArgs(1),
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, args []string) error {
		reason = strings.TrimSpace(reason)
		if reason == "" {
			return errors.New("a waiver needs a reason: add --reason TEXT")
		}
		end, err := parseUntil(until, time.Now())
		if err != nil {
			return err
		}
		waiver, err := c.engine(ctx, w).Waive(ctx, args[0], w.User(ctx), reason, end)
		if err != nil {
			return err
		}
		const reach = "It covers that code as it was last reviewed, and lapses if the code changes.\n"
		return c.result(journal.Encode(waiver), sentence("Recorded the %s", waiver.Describe())+reach)
	})
	cmd.Flags().StringVar(&reason, "reason", "", "the `TEXT` that says why")
	cmd.Flags().StringVar(&until, "until", "",
		"let it lapse after `WHEN`: a date (2027-01-31), an RFC 3339 time, or a span (30d, 12h)")
	return cmd
}

// parseUntil takes a date to include the whole of that day, in local time.
func parseUntil(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	end, ok := parseEnd(text, now)
	if !ok {
		return end, fmt.Errorf("--until %q: write a date as 2027-01-31, a time as 2027-01-31T17:00:00Z, "+
			"or a span as 30d or 12h", text)
	}
	if !end.After(now) {
		return end, fmt.Errorf("--until %s is in the past, so the waiver would release nothing", text)
	}
	return end.UTC(), nil
}

// parseEnd reads a date, a span or a time.
func parseEnd(text string, now time.Time) (end time.Time, ok bool) {
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return day.AddDate(0, 0, 1), true
	}
	if span, err := time.ParseDuration(text); err == nil {
		return now.Add(span), true
	}
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); err == nil && inDays {
		return now.AddDate(0, 0, int(days)), true
	}
	end, err := time.Parse(time.RFC3339, text)
	return end, err == nil
}

// joinArgs joins arguments into the text that a person meant.
func joinArgs(args []string, what string) (string, error) {
	text := strings.TrimSpace(strings.Join(args, " "))
	if text == "" {
		return "", fmt.Errorf("give the %s as an argument", what)
	}
	return text, nil
}

func (c *cli) answerCommand() *cobra.Command {
	return c.changeCommand(&cobra.Command{
		Use: "answer TEXT", Short: "Answer the question of a needs_human review",
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, args []string) error {
		answer, err := joinArgs(args, "answer")
		if err != nil {
			return err
		}
		questions, err := c.engine(ctx, w).Answer(ctx, w.User(ctx), answer)
		if err != nil {
			return err
		}
		text := ""
		for _, question := range questions {
			text += sentence("Recorded your answer to: %s", question)
		}
		return c.result(map[string]any{"questions": questions, "answer": answer}, text)
	})
}

func (c *cli) modeCommand() *cobra.Command {
	const inherit = "default"
	return c.changeCommand(&cobra.Command{
		Use: "mode [on_request|required|default]", Short: "Print or set the review mode of this change alone",
		Args: cobra.MaximumNArgs(1),
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, args []string) error {
		e := c.engine(ctx, w)
		if len(args) > 0 {
			mode, err := config.ParseMode(args[0], inherit)
			if mode == inherit {
				mode = ""
			}
			if err == nil {
				err = e.Journal.Append(ctx, journal.ModeSet{Stamp: journal.Stamp{By: w.User(ctx)}, Mode: mode})
			}
			if err != nil {
				return err
			}
		}
		state, err := e.Journal.Load(ctx)
		if err != nil {
			return err
		}
		mode := e.Mode(state)
		text := sentence("%s is in mode %s (also called %s).", c.branch, config.ModeName(mode), mode)
		return c.result(map[string]any{"branch": c.branch, "mode": mode}, text)
	})
}

func (c *cli) closeCommand() *cobra.Command {
	var reopen bool
	cmd := c.changeCommand(&cobra.Command{
		Use: "close", Short: "Give a change up, so that it is neither reviewed nor accepted", Args: cobra.NoArgs,
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		stamp := journal.Stamp{By: w.User(ctx)}
		var event journal.Event = journal.Closed{Stamp: stamp}
		if reopen {
			event = journal.Reopened{Stamp: stamp}
		}
		if err := c.engine(ctx, w).Journal.Append(ctx, event); err != nil {
			return err
		}
		return c.result(map[string]any{"branch": c.branch, "closed": !reopen}, sentence("%s is %s.", c.branch, event.Kind()))
	})
	cmd.Flags().BoolVar(&reopen, "reopen", false, "open it again")
	return cmd
}
