package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/ui/render"
)

func (c *cli) usageCommand() *cobra.Command {
	var month, unknownCost string
	var repair bool
	cmd := c.command(&cobra.Command{
		Use: "usage", Short: "Show the store's spend by day, repository and model", Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { c.place.AllowNoRepository = true },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if _, err := time.Parse("2006-01", month); err != nil {
			return fmt.Errorf("--month %q: write it as 2026-12", month)
		}
		if unknownCost != "" && !repair {
			return errors.New("--unknown-cost is for a repair; add --repair")
		}
		var text strings.Builder
		result := map[string]any{"month": month}
		if repair {
			done, err := repairAccounts(ctx, w, month, unknownCost)
			if err != nil {
				return err
			}
			result["repair"] = done
			text.WriteString(repairText(done))
		}
		rows, err := (&spend.Accounts{Store: w.Store}).Usage(ctx, month)
		if err != nil {
			return err
		}
		total := writeUsageTable(&text, month, rows)
		result["rows"] = rows
		result["cost_usd"] = total.CostUSD
		result["cost_unknown"] = total.CostUnknown
		result["reserved_usd"] = total.ReservedUSD
		return c.result(result, text.String())
	})
	cmd.Flags().StringVar(&month, "month", time.Now().UTC().Format("2006-01"), "the `MONTH` to show")
	cmd.Flags().BoolVar(&repair, "repair", false, "rebuild damaged or missing spend records from the reports; no total falls")
	cmd.Flags().StringVar(&unknownCost, "unknown-cost", "", "in a repair, charge `USD` for each review that has no report")
	return cmd
}

// writeUsageTable writes the rows with their total, and returns that.
func writeUsageTable(text *strings.Builder, month string, rows []spend.Row) spend.Row {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	line := func(r spend.Row) {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t$%.4f\n", render.Inert(r.Day), render.Inert(r.Repository),
			render.Inert(r.Model), r.Reviews, render.ExactlySpent(r.CostUSD, r.CostUnknown), r.ReservedUSD)
	}
	_, _ = fmt.Fprintln(table, "Day (UTC)\tRepository\tModel\tReviews\tCost\tReserved")
	total := spend.Row{Day: month}
	for _, r := range rows {
		line(r)
		total.CostUnknown = total.CostUnknown || r.CostUnknown
		total.Reviews += r.Reviews
		total.CostUSD += r.CostUSD
		total.ReservedUSD += r.ReservedUSD
	}
	line(total)
	_ = table.Flush() // Writing to memory cannot fail.
	return total
}

func repairAccounts(ctx context.Context, w *app.Workspace, month, unknownCost string) (spend.Repair, error) {
	if unknownCost == "" {
		return w.RepairAccounts(ctx, month, nil)
	}
	usd, err := config.Dollars(unknownCost)
	if err != nil {
		return spend.Repair{}, fmt.Errorf("--unknown-cost: %w", err)
	}
	return w.RepairAccounts(ctx, month, usd)
}

func repairText(done spend.Repair) string {
	if len(done.Damaged) == 0 && done.AddedUSD == 0 {
		return sentence("The accounts are sound, and need no repair.") + "\n"
	}
	text := ""
	for _, where := range done.Damaged {
		text += sentence("The accounts now do without %s.", where)
	}
	return text + sentence("Added $%.4f. Every reservation stands, so the totals may be too high.", done.AddedUSD) + "\n"
}

func (c *cli) pruneCommand() *cobra.Command {
	var age string
	var dryRun bool
	cmd := c.command(&cobra.Command{
		Use: "prune", Short: "Remove old answers, and old reports on which no decision rests", Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { c.place.AllowNoRepository = true },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		days, err := strconv.ParseUint(strings.TrimSuffix(age, "d"), 10, 16)
		if err != nil {
			return fmt.Errorf("--older-than %q: write a number of days, as in 90d", age)
		}
		before := time.Now().AddDate(0, 0, -int(days))
		answers, err := journal.PruneAnswers(ctx, w.Store, before, dryRun)
		if err != nil {
			return err
		}
		journals, err := w.StoreJournals(ctx)
		if err != nil {
			return err
		}
		reports, err := journal.Prune(ctx, journals, before, dryRun)
		if err != nil {
			return err
		}
		verb := "Removed"
		if dryRun {
			verb = "Would remove"
		}
		text := sentence("%s %d answer(s) and %d report(s).", verb, answers, len(reports))
		return c.result(map[string]any{"dry_run": dryRun, "answers": answers, "reports": reports}, text)
	})
	cmd.Flags().StringVar(&age, "older-than", "90d", "remove only what is more than `DAYS` old")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "count, and remove nothing")
	return cmd
}
