package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/ui/render"
)

func (c *cli) usageCommand() *cobra.Command {
	var month string
	cmd := c.command(&cobra.Command{
		Use: "usage", Short: "Show the store's spend by day, repository and model", Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { c.place.Loose = true },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if _, err := time.Parse("2006-01", month); err != nil {
			return fmt.Errorf("--month %q: write it as 2026-12", month)
		}
		rows, err := (&spend.Ledger{Store: w.Store}).Usage(ctx, month)
		if err != nil {
			return err
		}
		var text strings.Builder
		table, total := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), spend.Row{Day: month}
		line := func(r spend.Row) {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%d\t$%.4f\t$%.4f\n", render.Inert(r.Day), render.Inert(r.Repository), render.Inert(r.Model), r.Reviews, r.CostUSD, r.ReservedUSD)
		}
		_, _ = fmt.Fprintln(table, "Day (UTC)\tRepository\tModel\tReviews\tCost\tReserved")
		for _, r := range rows {
			line(r)
			total.Reviews, total.CostUSD, total.ReservedUSD = total.Reviews+r.Reviews, total.CostUSD+r.CostUSD, total.ReservedUSD+r.ReservedUSD
		}
		line(total)
		_ = table.Flush() // into memory
		return c.result(map[string]any{"month": month, "rows": rows, "cost_usd": total.CostUSD, "reserved_usd": total.ReservedUSD}, text.String())
	})
	cmd.Flags().StringVar(&month, "month", time.Now().UTC().Format("2006-01"), "the `MONTH` to show")
	return cmd
}

func (c *cli) pruneCommand() *cobra.Command {
	var age string
	var dryRun bool
	cmd := c.command(&cobra.Command{
		Use: "prune", Short: "Remove old answers, and old reports on which no decision rests", Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { c.place.Loose = true },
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
		return c.result(map[string]any{"dry_run": dryRun, "answers": answers, "reports": reports}, sentence("%s %d answer(s) and %d report(s).", verb, answers, len(reports)))
	})
	cmd.Flags().StringVar(&age, "older-than", "90d", "remove only what is more than `DAYS` old")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "count, and remove nothing")
	return cmd
}
