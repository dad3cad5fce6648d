package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/stats"
	"github.com/lensgate/lensgate/internal/state/journal"
)

// inventoryFlags choose what stats and learn read of the store.
type inventoryFlags struct {
	repository string
	since      time.Time
	fresh      bool
}

func (f *inventoryFlags) add(flags *pflag.FlagSet, usualRepository string) {
	flags.StringVar(&f.repository, "repository", "", "only the changes of the repository `NAME` (default: "+usualRepository+")")
	flags.BoolVar(&f.fresh, "fresh", false, "read every record again, and not the stored summary")
	flags.Func("since", "only from `WHEN` on: 2026-03-01, 2026-03 or 90d", func(text string) (err error) {
		f.since, err = parseSince(text, time.Now())
		return err
	})
}

func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.DateOnly, "2006-01"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	number, inDays := strings.CutSuffix(text, "d")
	days, err := strconv.ParseUint(number, 10, 16)
	if !inDays || err != nil {
		return time.Time{}, errors.New("write a date, a month or a number of days, as in 2026-03-01, 2026-03 or 90d")
	}
	return now.UTC().AddDate(0, 0, -int(days)).Truncate(24 * time.Hour), nil
}

func (c *cli) inventory(ctx context.Context, w *app.Workspace, f inventoryFlags) (*journal.Inventory, error) {
	inventory, err := w.Inventory(ctx, f.fresh)
	if err != nil {
		return nil, err
	}
	if len(inventory.Changes) == 0 {
		c.tell("There is no change in %s; --store names another store, such as the one that CI writes to.", w.Store.Locate(""))
	}
	if f.repository == "" {
		return inventory, nil
	}
	others := keepChanges(inventory, func(s *journal.ChangeHistory) bool { return strings.EqualFold(s.Repository, f.repository) })
	if len(inventory.Changes) == 0 && len(others) > 0 {
		return nil, fmt.Errorf("--repository: the store has no change of %q; it has %s", f.repository, strings.Join(others, ", "))
	}
	return inventory, nil
}

// keepChanges drops the other changes from an inventory, and names their repositories.
func keepChanges(inventory *journal.Inventory, keep func(*journal.ChangeHistory) bool) []string {
	others := map[string]bool{}
	inventory.Changes = slices.DeleteFunc(inventory.Changes, func(s *journal.ChangeHistory) bool {
		if !keep(s) && s.Repository != "" {
			others[s.Repository] = true
		}
		return !keep(s)
	})
	return slices.Sorted(maps.Keys(others))
}

func (c *cli) statsCommand() *cobra.Command {
	var f inventoryFlags
	var depth int
	var output string
	cmd := c.command(&cobra.Command{
		Use: "stats", Short: "Show what became of the findings, what that cost, and how long changes were held",
		Args:    cobra.NoArgs,
		Example: "  lensgate stats --since 90d\n  lensgate stats --html stats.html",
		PreRun:  func(*cobra.Command, []string) { c.place.AllowNoRepository = true },
	}, []string{"text", "json", "html"}, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if depth < 1 {
			return errors.New("--depth: want 1 or more")
		}
		inventory, err := c.inventory(ctx, w, f)
		if err != nil {
			return err
		}
		result := stats.Count(inventory, stats.Options{Since: f.since, Depth: depth})
		if output != "" {
			if err := writePage(w.Path(output), result); err != nil {
				return fmt.Errorf("--html: %w", err)
			}
			c.tell("The page with plots is %s", w.Path(output))
		}
		if c.format == "html" {
			return result.WritePage(c.stdout, time.Now())
		}
		return c.result(result, result.String())
	})
	f.add(cmd.Flags(), "all in the store")
	cmd.Flags().IntVar(&depth, "depth", 1, "name a folder by the first `N` parts of its path")
	cmd.Flags().StringVar(&output, "html", "", "also write the page with plots to `FILE`")
	return cmd
}

func writePage(name string, result *stats.Result) error {
	var page bytes.Buffer
	if err := result.WritePage(&page, time.Now()); err != nil {
		return err
	}
	return os.WriteFile(name, page.Bytes(), 0o666)
}
