package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/ci"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

type ciFlags struct {
	runFlags
	comments, describe, approve bool
	gate, overrides, name       string
	sarif                       []string
}

// forgeFlags mean nothing without a forge.
var forgeFlags = []string{"comments", "describe", "approve", "overrides", "check-name"}

func (c *cli) ciCommand() *cobra.Command {
	var f ciFlags
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Review and gate the pull request that a CI job is for",
		Long: `In GitLab CI, and in Gitea, Forgejo or GitHub Actions, this reviews the job's change by the
config of its base, carries out /lensgate commands, and sets the status lensgate/gate.
In any other CI system, name the change with --range; the exit code is then the gate.`,
		Example: `  lensgate ci --comments
  lensgate ci --range origin/main...HEAD`,
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return refuseEmpty(cmd.Flags()) },
	}
	c.plainCommand(cmd, reportFormats, func(ctx context.Context, _ []string) error {
		if f.rangeSpec == "" && cmd.Flags().Changed("change") {
			return errors.New("--change needs --range; without that, the change is the job's pull request")
		}
		if f.rangeSpec == "" {
			return c.ciJob(ctx, f)
		}
		if i := slices.IndexFunc(forgeFlags, cmd.Flags().Changed); i >= 0 {
			return fmt.Errorf("--%s needs a pull request, and --range speaks to no forge; leave one of them out", forgeFlags[i])
		}
		return c.ciRange(ctx, f)
	})
	flags := cmd.Flags()
	f.add(flags)
	_ = flags.MarkHidden("yes") // a job is never asked
	addLensFlags(flags, &f.Choices)
	addSARIFFlag(flags, &f.sarif)
	flags.BoolVar(&f.comments, "comments", false, "post findings as threads, under one summary")
	flags.BoolVar(&f.describe, "describe", false, "keep a section of the description current")
	flags.BoolVar(&f.approve, "approve", false, "approve a pass that nobody had to help")
	flags.StringVar(&f.gate, "gate", "auto", "`WHEN` to hold: auto, or never to report only")
	flags.StringVar(&f.overrides, "overrides", "", "limit who may waive or override, by `RULES`: not_author, code_owners")
	flags.StringVar(&f.name, "check-name", "lensgate", "call the status `NAME`/gate")
	flags.StringVar(&c.branch, "change", "",
		"with --range, the `NAME` that findings and waivers are kept under (default: the branch)")
	return cmd
}

func (f ciFlags) never() (bool, error) {
	word, err := config.OneOf("gate", f.gate, []string{"auto", "never"})
	if err != nil {
		return false, fmt.Errorf("--gate: %w", err)
	}
	return word == "never", nil
}

var errNoCI = errors.New(`this is not a job of GitLab CI, or of Gitea, Forgejo or GitHub Actions
In any other CI system, name the change: lensgate ci --range origin/main...HEAD
On your own machine, run: lensgate review`)

func (c *cli) findJob(ctx context.Context) (*ci.Job, error) {
	for _, system := range ci.Systems {
		if job, err := system(ctx, c.env); job != nil || err != nil {
			return job, err
		}
	}
	return nil, errNoCI
}

// ciJob serves the event of the CI system that it runs in.
func (c *cli) ciJob(ctx context.Context, f ciFlags) error {
	job, err := c.findJob(ctx)
	if err != nil {
		return err
	}
	c.tell("%s: %s", job.Name, job.Event.Repository)
	host, bucket, fault := c.ciHost(f)
	importErr := host.ImportSARIF(job.Event, cmp.Or(job.Checkout, c.place.Dir), f.sarif)
	result := job.Serve(ctx, host, bucket, errors.Join(fault, importErr))
	c.exit = ci.ExitCode(&result)
	if job.Finish != nil {
		if err := job.Finish(&result, c.stderr); err != nil {
			c.tell("warning: not all of the result was written: %v", err)
		}
	}
	return c.printResult(&result)
}

// ciHost returns a host even with an error, so that the forge can be told of it.
func (c *cli) ciHost(f ciFlags) (host *hosted.Host, bucket string, err error) {
	host = &hosted.Host{
		Env: c.env, Log: func(e pipeline.Event) { c.tell("%s", app.ProgressLine(e)) }, Choices: f.Choices,
		CheckName: cmp.Or(strings.TrimSpace(f.name), "lensgate"), Comments: f.comments, Describe: f.describe, Approve: f.approve,
	}
	var gateErr, overridesErr, ownErr error
	host.GateOff, gateErr = f.never()
	if f.overrides != "" {
		host.Overrides, overridesErr = config.OverrideRules(f.overrides)
		if overridesErr != nil {
			overridesErr = fmt.Errorf("--overrides: %w", overridesErr)
		}
	}
	host.Own, bucket, ownErr = app.OwnSettings(c.place, c.env)
	return host, bucket, errors.Join(gateErr, overridesErr, ownErr)
}

// printResult prints the report, or else what happened in its place.
func (c *cli) printResult(result *hosted.Result) error {
	switch {
	case c.format == "markdown":
		const longest = 1 << 20
		_, err := io.WriteString(c.stdout, result.Markdown(longest))
		return err
	case result.Report != nil && c.format == "html":
		_, err := c.stdout.Write(result.Page)
		return err
	case result.Report != nil:
		shown := *result.Report
		if c.format != "text" { // In a text, the log has shown them already.
			shown.Warnings = slices.Concat(result.Warnings, shown.Warnings)
		}
		return render.Report(c.stdout, &shown, c.format, c.colour())
	case c.format == "json":
		warnings := append([]string{}, result.Warnings...)
		return render.JSON(c.stdout, unreviewed{result.Title, result.Gate, []report.Finding{}, warnings})
	}
	out := c.stdout
	if c.format != "text" { // an empty file of that format would read as a clean review
		out = c.stderr
	}
	text := sentence("lensgate: %s", result.Title)
	if result.Gate.Decision != "" {
		text += render.Gate(result.Gate, false)
	}
	_, err := io.WriteString(out, text)
	return err
}

// unreviewed is the JSON of a job that has no report.
type unreviewed struct {
	Title    string           `json:"title"`
	Gate     report.Gate      `json:"gate,omitzero"`
	Findings []report.Finding `json:"findings"`
	Warnings []string         `json:"warnings"`
}

// ciRange is a review whose author is not trusted: all that steers it comes from the base.
func (c *cli) ciRange(ctx context.Context, f ciFlags) error {
	never, err := f.never()
	if err != nil {
		return err
	}
	w, target, branch, err := ci.OpenRange(ctx, c.place, c.env, f.rangeSpec)
	if err != nil {
		return err
	}
	defer w.Close()
	if never {
		w.Config.Review.Gate = "never"
	}
	if c.branch == "" && w.Repo.Branch(ctx) == "" && branch == w.Branch(ctx) {
		c.tell("warning: the head is detached, so all such changes in this store share their findings and waivers; " +
			"name this one with --change NAME")
	}
	c.reviewed, c.branch = target, cmp.Or(c.branch, branch)
	job := app.Job{Target: target, Choices: f.Choices}
	job.SARIF, err = w.ReadSARIF(f.sarif)
	if err != nil {
		return err
	}
	e := c.engine(ctx, w)
	e.GateStrictly(target)
	r, err := e.Review(ctx, job)
	return c.conclude(ctx, w, r, err)
}
