package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/internal/ui/viewer"
	"github.com/lensgate/lensgate/report"
)

type diffFlags struct {
	changeFlags
	region                            string
	thread                            int64
	generated, noTUI, unread, threads bool
}

func (c *cli) diffCommand() *cobra.Command {
	var f diffFlags
	cmd := c.command(&cobra.Command{
		Use:     "diff [PATH...]",
		Short:   "Read a change in its reading order: in a viewer at a terminal, and otherwise as a list",
		Example: "  lensgate diff --range main...HEAD --unread",
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, paths []string) error { return c.diff(ctx, w, f, paths) })
	c.addChangeFlags(cmd, &f.changeFlags)
	flags := cmd.Flags()
	flags.StringVar(&f.region, "region", "", "show only the region `ID`")
	flags.BoolVar(&f.generated, "generated", false, "open the generated files, which are otherwise folded")
	flags.BoolVar(&f.noTUI, "no-tui", false, "print, even at a terminal")
	flags.BoolVar(&f.unread, "unread", false, "keep only the hunks that you have not marked as read")
	flags.BoolVar(&f.threads, "threads", false, "list the pull request's threads too, as the viewer does")
	flags.Int64Var(&f.thread, "thread", 0, "show the thread `ID`, its hunk, and what the change there reaches")
	c.addPullFlag(cmd)
	return cmd
}

func (c *cli) diff(ctx context.Context, w *app.Workspace, f diffFlags, typed []string) error {
	paths, err := w.Paths(typed)
	if err != nil {
		return err
	}
	f.reread = f.region != ""
	resolve := c.target
	if f.thread != 0 {
		resolve = c.targetOrBranch
	}
	target, err := resolve(ctx, w, f.changeFlags)
	if err != nil {
		return err
	}
	d := c.desk(ctx, w)
	s, err := d.Scoped(ctx, target, f.region, paths)
	if err != nil {
		return err
	}
	if len(s.Change.Files) == 0 && !f.given() {
		s.Listing.Notes = append(s.Listing.Notes,
			"nothing is unstaged; name a change with --work, --staged or --range BASE...HEAD")
	}
	if f.unread {
		var unknown error
		s, unknown = d.Unread(ctx, s)
		if unknown != nil {
			c.tell("the read state is unknown, so no hunk is called unread: %v", unknown)
		}
	}
	var detail *desk.Detail
	if f.thread != 0 {
		detail, err = d.Detail(ctx, s, f.thread)
		if err != nil {
			return err
		}
		f.thread = detail.Thread.ID
	}

	isInteractive := isTerminal(c.stdin) && isTerminal(c.stdout) && c.env.Get("TERM") != "dumb"
	switch {
	case isInteractive && !f.noTUI && c.format == "text" && len(s.Steps) > 0:
		return c.view(ctx, d, s, f)
	case detail != nil:
		return c.result(detail, detail.String())
	case !f.threads:
		return c.result(s.Listing, s.Listing.Text(f.generated, c.colour()))
	}
	host := d.Conversation(ctx)
	threads, text := d.PlaceThreads(ctx, host, s.Steps), ""
	for _, t := range threads {
		text += t.Heading() + "\n"
	}
	s.Listing.Notes = append(s.Listing.Notes, hostNotes(ctx, d, host)...)
	return c.result(struct {
		*render.Listing
		Threads []desk.Thread `json:"threads"`
	}{s.Listing, threads}, text+s.Listing.Text(f.generated, c.colour()))
}

func hostNotes(ctx context.Context, d *desk.Desk, host desk.Conversation) []string {
	return slices.DeleteFunc(append(d.Notices(ctx, host), host.Absent), func(note string) bool { return note == "" })
}

func (c *cli) view(ctx context.Context, d *desk.Desk, s *desk.Snapshot, f diffFlags) error {
	o := viewer.Options{Steps: s.Steps, Notes: s.Listing.Notes, Facts: map[string]string{}, Thread: f.thread, Colour: c.colour()}
	if !f.generated {
		o.Steps = slices.DeleteFunc(slices.Clone(s.Steps), func(step order.Step) bool { return step.Kind == report.Generated })
	}
	if n := len(s.Steps) - len(o.Steps); n > 0 {
		o.Notes = append(o.Notes, render.Plural(n, "generated file")+" folded; --generated opens them")
	}
	for _, file := range s.Listing.Files {
		o.Facts[file.Path] = file.Facts()
	}
	if state, err := d.Engine().Journal.Load(ctx); err == nil {
		o.Findings = s.Findings(desk.Latest(state))
	} else {
		o.Notes = append(o.Notes, "findings are not shown: "+err.Error())
	}
	host := d.Conversation(ctx)
	o.Threads = d.PlaceThreads(ctx, host, o.Steps)
	if !strings.HasPrefix(host.Absent, "no forge") {
		o.Notes = append(o.Notes, hostNotes(ctx, d, host)...)
	}
	return viewer.Run(ctx, d, o, c.stdin, c.stdout)
}
