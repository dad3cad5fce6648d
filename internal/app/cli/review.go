package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// runFlags are the flags of every command that can start a review.
type runFlags struct {
	app.Choices
	changeFlags
	yes bool
}

func (f *runFlags) add(flags *pflag.FlagSet) {
	if flags.Lookup("range") == nil {
		flags.StringVar(&f.rangeSpec, "range", "", "review what HEAD did since it left BASE: `BASE...HEAD`")
	}
	flags.BoolVar(&f.Fresh, "fresh", false, "read every file again, whatever has been read before")
	flags.Func("concurrency", "have up to `N` calls under way at once", func(s string) (err error) {
		f.Concurrency, err = strconv.Atoi(s)
		if err != nil || f.Concurrency < 1 || f.Concurrency > config.MostConcurrency {
			return fmt.Errorf("want a number from 1 to %d", config.MostConcurrency)
		}
		return nil
	})
	flags.StringVar(&f.Model, "model", "", "use the model `NAME` this once; none runs only the built-in rules")
	flags.StringVar(&f.Effort, "effort", "", "reasoning effort `LEVEL` for this review, such as low or high")
	flags.StringVar(&f.Execution, "execution", "", "run the lenses in `WAY`: sequential, parallel, or together in one call")
	flags.Func("max-spend", "refuse a review that could cost more than `USD`", func(s string) (err error) {
		f.MaxSpend, err = config.Dollars(s)
		return err
	})
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before a costly review")
}

func addLensFlags(flags *pflag.FlagSet, f *app.Choices) {
	flags.StringSliceVar(&f.Lenses, "lens", nil, "run only the lenses `A,B`")
	flags.StringVar(&f.Profile, "profile", "", "run the lenses of profile `NAME`: quick, strict, perf, security, or your own")
}

func addSARIFFlag(flags *pflag.FlagSet, files *[]string) {
	flags.StringArrayVar(files, "import-sarif", nil,
		"take in a linter's results on changed lines, from the SARIF `FILE`; may be repeated")
}

type reviewFlags struct {
	runFlags
	region                   string
	byRegion                 bool
	prompts                  string
	sarif                    []string
	dryRun, noWait, detached bool
}

func (c *cli) reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := c.command(&cobra.Command{
		Use:   "review [PATH...]",
		Short: "Review a change: with --work all of the branch's, and by default what is unstaged",
		Example: `  lensgate review --work
  lensgate review --staged
  lensgate review --range main...HEAD --dry-run
  git diff main | lensgate review --patch - --lens security`,
	}, reportFormats, func(ctx context.Context, w *app.Workspace, paths []string) error { return c.review(ctx, w, f, paths) })
	flags := cmd.Flags()
	c.addChangeFlags(cmd, &f.changeFlags)
	f.add(flags)
	addLensFlags(flags, &f.Choices)
	flags.StringVar(&f.region, "region", "", "review only the region `ID`")
	flags.BoolVar(&f.byRegion, "by-region", false, "read each region apart, with its stated intent, and then look across them")
	addSARIFFlag(flags, &f.sarif)
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the plan; needs no key, and makes no call")
	flags.StringVar(&f.prompts, "prompts", "", "do a dry run, and write its exact prompts into `DIR`")
	flags.BoolVar(&f.noWait, "no-wait", false, "start the review and return; lensgate wait picks it up")
	flags.BoolVar(&f.detached, detachedFlag, false, "")
	_ = flags.MarkHidden(detachedFlag)
	return cmd
}

func (c *cli) review(ctx context.Context, w *app.Workspace, f reviewFlags, paths []string) error {
	dry := f.dryRun || f.prompts != ""
	if f.noWait && !f.detached && !dry {
		return c.detach(ctx, w, f, paths)
	}
	job, err := c.job(ctx, w, f, paths)
	if err != nil {
		return err
	}
	e := c.engine(ctx, w)
	if dry {
		return c.dryRun(ctx, w, e, job, f.prompts)
	}
	job.Admit = c.confirm(ctx, w, f.yes)
	if f.detached {
		job.Admit = c.releaseParent
	}
	r, err := e.Review(ctx, job)
	return c.conclude(ctx, w, r, err)
}

// job turns the flags into a job.
func (c *cli) job(ctx context.Context, w *app.Workspace, f reviewFlags, paths []string) (job app.Job, err error) {
	usesRegions := f.region != "" || f.byRegion
	f.reread = usesRegions || c.format == "html"
	job.Choices = f.Choices
	job.SARIF, err = w.ReadSARIF(f.sarif)
	if err != nil {
		return job, err
	}
	job.Paths, err = w.Paths(paths)
	if err != nil {
		return job, err
	}
	job.Target, err = c.target(ctx, w, f.changeFlags)
	c.reviewed = job.Target
	if err != nil || !usesRegions {
		return job, err
	}
	err = w.Divide(ctx, c.engine(ctx, w), &job, f.region)
	return job, err
}

func (c *cli) dryRun(ctx context.Context, w *app.Workspace, e *app.Engine, job app.Job, promptDir string) error {
	plan, err := e.Plan(ctx, job)
	if errors.Is(err, app.ErrNothing) {
		return c.printNothingToReview(ctx, w, plan.Report())
	}
	if err == nil && promptDir != "" {
		err = c.writePrompts(plan, w.Path(promptDir))
	}
	if err != nil {
		return err
	}
	return c.print(ctx, w, plan.Report())
}

func (c *cli) writePrompts(plan *pipeline.Plan, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("--prompts: %w", err)
	}
	hasCalls := false
	for batch, call := range plan.Calls() {
		hasCalls = true
		for _, m := range call.Messages {
			name := fmt.Sprintf("%03d-%s.%s.txt", batch+1, call.Lens, m.Role)
			if err := os.WriteFile(filepath.Join(dir, name), []byte(m.Content), 0o666); err != nil {
				return fmt.Errorf("--prompts: %w", err)
			}
		}
	}
	if !hasCalls {
		c.tell("--prompts: no prompt was written, since this review would call no lens. " +
			"If that is because its answers are stored, add --fresh.")
	}
	return nil
}

// conclude prints a review's report and takes its exit code.
func (c *cli) conclude(ctx context.Context, w *app.Workspace, r *report.Report, err error) error {
	if errors.Is(err, app.ErrNothing) {
		r.DryRun, r.Verdict, r.Gate.Decision = false, report.Clean, report.Pass
		return c.printNothingToReview(ctx, w, r)
	}
	if r == nil {
		return err
	}
	if err != nil {
		app.HoldUnstored(r, err)
	} else {
		c.tell("      stored at %s", w.Store.Locate(journal.ReportKey(r.ID)))
	}
	c.setExitCode(r.Gate)
	return cmp.Or(c.print(ctx, w, r), c.suggestReview(ctx, w, r), err)
}

// suggestReview ends a text that has blockers with the command that reads their fixes.
func (c *cli) suggestReview(ctx context.Context, w *app.Workspace, r *report.Report) error {
	blocked := slices.ContainsFunc(r.Gate.Causes, func(cause report.Cause) bool { return cause.Kind == report.CauseBlocker })
	if !blocked || c.format != "text" || r.Change.Aside || r.Change.Branch != w.Branch(ctx) {
		return nil
	}
	return c.addRemark("After a fix: lensgate review --work\n")
}

// printNothingToReview says that there is nothing to review, and where there is something.
func (c *cli) printNothingToReview(ctx context.Context, w *app.Workspace, r *report.Report) error {
	lines := append([]string{"Nothing to review: " + whyEmpty(r) + "."}, suggestOtherChanges(ctx, w, r)...)
	r.ID, r.Lenses = "", nil
	r.Warnings = append(r.Warnings, lines...)
	if !r.DryRun {
		r.Gate.Reasons = lines[:1]
	}
	if c.format != "text" {
		return c.print(ctx, w, r)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(sentence("%s", line))
	}
	_, err := io.WriteString(c.stdout, text.String())
	return err
}

func whyEmpty(r *report.Report) string {
	source, isNarrowed := r.Change.Source, len(r.Scope.LeftOut) > 0
	switch {
	case isNarrowed && source == git.KindWork:
		return "none of the branch's work is in the paths given"
	case isNarrowed:
		return "no " + source + " change is in the paths given"
	case source == git.KindRange:
		return "the range changes no file"
	case source == "patch":
		return "the patch is empty"
	case source == git.KindWork:
		return "this branch has no work of its own, committed or not"
	}
	return "there are no " + source + " changes"
}

// suggestOtherChanges returns a line for each other way to run a review that would find something to read.
func suggestOtherChanges(ctx context.Context, w *app.Workspace, r *report.Report) []string {
	var lines []string
	suggest := func(n int, flags string) {
		if n > 0 {
			lines = append(lines, fmt.Sprintf("%s would be read by: lensgate review %s", render.Plural(n, "changed file"), flags))
		}
	}
	suggest(len(r.Scope.LeftOut), "with no path")
	if w.Repo != nil && len(r.Scope.LeftOut) == 0 {
		if work, err := w.Work(ctx); err == nil {
			suggest(work.Source.(*git.Source).Changed(ctx), "--work")
		}
		suggest(w.Repo.Unstaged().Changed(ctx), "with no flag, which reads what is unstaged")
		suggest(w.Repo.Staged().Changed(ctx), "--staged")
		if head, err := w.Head(ctx, w.Branch(ctx)); err == nil && head.Head != "" && !head.Guessed {
			suggest(head.Changed(ctx), head.Flags)
		}
		if len(lines) == 0 && w.Repo.Commit(ctx, "HEAD~1") != "" {
			lines = append(lines, "The last commit would be read by: lensgate review --range HEAD~1...HEAD")
		}
	}
	return lines
}

// confirm returns the question that precedes a costly review, or nil if there is
// nobody to ask.
func (c *cli) confirm(ctx context.Context, w *app.Workspace, yes bool) func(*report.Report) error {
	if yes || !isTerminal(c.stdin) {
		return nil
	}
	return func(r *report.Report) error {
		question := app.ConfirmationText(r, w.Config)
		if question == "" {
			return nil
		}
		_, _ = fmt.Fprint(c.stderr, question, " Go on? [y/N] ")
		typed := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(c.stdin).ReadString('\n')
			typed <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case answer := <-typed:
			if answer == "y" || answer == "yes" {
				return nil
			}
		case <-ctx.Done():
		}
		return errors.New("not confirmed, so no call was made; --yes skips the question")
	}
}
