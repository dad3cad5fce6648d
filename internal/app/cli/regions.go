package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/review/provenance"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/journal"
)

type regionsFlags struct {
	changeFlags
	app.Page
	declare, name, owner                 string
	provenance, suggest, signOff, unsign bool
	set                                  *pflag.FlagSet
}

func (c *cli) regionsCommand() *cobra.Command {
	f := regionsFlags{changeFlags: changeFlags{reread: true}}
	cmd := c.command(&cobra.Command{
		Use: "regions", Short: "List, declare and sign off the regions of a change", Args: cobra.NoArgs,
		Long: "List, declare and sign off the regions of a change: by default what is unstaged or, if nothing is, the branch.",
		Example: `  lensgate regions --suggest > walkthrough.yml
  lensgate regions --declare walkthrough.yml
  lensgate regions --region the-retry-path --sign-off`,
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error { return c.regions(ctx, w, f) })
	c.addChangeFlags(cmd, &f.changeFlags)
	f.set = cmd.Flags()
	f.set.StringVar(&f.Region, "region", "", "show, or mark, only the region `ID`")
	f.set.StringVar(&f.declare, "declare", "", "file the walkthrough in `FILE`, or - for standard input")
	f.set.BoolVar(&f.suggest, "suggest", false, "print a draft walkthrough, from the reading order")
	f.set.BoolVar(&f.provenance, "provenance", false, "list the units of history that made the change")
	f.set.StringVar(&f.name, "name", "", "call the region `TEXT`")
	f.set.StringVar(&f.owner, "owner", "", "say whose the region is to review: any `TEXT`, or none")
	f.set.BoolVar(&f.signOff, "sign-off", false, "approve the region's present content")
	f.set.BoolVar(&f.unsign, "unsign", false, "withdraw the region's sign-off")
	number := func(into *int) func(string) error {
		return func(s string) (err error) {
			if s == "all" && into == &f.Depth {
				s = strconv.Itoa(provenance.Levels)
			}
			*into, err = strconv.Atoi(s)
			if err != nil || *into < 0 {
				return errors.New("want a whole number")
			}
			return nil
		}
	}
	f.set.Func("depth", "list `N` levels of provenance: 1 merged branches, 2 rounds, 3 or all commits", number(&f.Depth))
	f.set.Func("offset", "skip the first `N` rows", number(&f.Offset))
	f.set.Func("limit", "list at most `N` rows", number(&f.Limit))
	cmd.MarkFlagsMutuallyExclusive("sign-off", "unsign")
	cmd.MarkFlagsMutuallyExclusive("declare", "suggest")
	return cmd
}

func (c *cli) regions(ctx context.Context, w *app.Workspace, f regionsFlags) error {
	if f.declare == "-" && f.patch == "-" {
		return errors.New("standard input can hold the patch or the walkthrough, not both")
	}
	target, err := c.targetOrBranch(ctx, w, f.changeFlags)
	if err != nil {
		return err
	}
	e := c.engine(ctx, w)
	if f.suggest {
		return c.suggest(ctx, e, target)
	}
	var notes []string
	if f.declare != "" {
		file, err := c.readNamedFile(w, f.declare)
		if err == nil {
			notes, err = e.FileWalkthrough(ctx, target, file, "")
		}
		if err != nil {
			return err
		}
	}
	if err := c.mark(ctx, w, e, target, f); err != nil {
		return err
	}

	listing, err := w.ListRegions(ctx, e, target, f.provenance, f.Page)
	if err != nil {
		return err
	}
	listing.Notes = append(listing.Notes, notes...)
	return c.result(listing, listing.Text(f.Region != "", c.colour()))
}

// readNamedFile reads a file that the user named, or standard input for "-".
func (c *cli) readNamedFile(w *app.Workspace, name string) (file config.File, err error) {
	in := c.stdin
	file.Name = name
	if name == "-" {
		file.Name = "standard input"
	} else {
		opened, err := os.Open(w.Path(name))
		if err != nil {
			return file, err
		}
		in = opened
		c.opened = append(c.opened, opened)
	}
	file.Data, err = io.ReadAll(io.LimitReader(in, config.MaxSize+1))
	return file, err
}

// mark names, assigns, signs off or unsigns a region, as the flags ask. It records no
// person's name, because nobody is signed in at a terminal.
func (c *cli) mark(ctx context.Context, w *app.Workspace, e *app.Engine, target app.Target, f regionsFlags) error {
	var m *app.RegionMap
	var events []journal.Event
	marks := []struct {
		verb   app.MarkVerb
		wanted bool
		text   string
	}{
		{app.MarkName, f.set.Changed("name"), f.name},
		{app.MarkOwner, f.set.Changed("owner"), f.owner},
		{app.MarkSignOff, f.signOff, ""},
		{app.MarkUnsign, f.unsign, ""},
	}
	for _, mark := range marks {
		if !mark.wanted {
			continue
		}
		var err error
		switch {
		case f.Region == "":
			return errors.New("say which region is meant, with --region ID")
		case f.provenance && mark.verb == app.MarkSignOff:
			return errors.New("a unit of history is derived, and cannot be signed off; file a walkthrough with --declare")
		case m == nil && f.provenance:
			m, err = w.UnitMap(ctx, e, target, f.Region)
		case m == nil:
			m, err = w.Regions(ctx, e, target)
		}
		if err != nil {
			return err
		}
		event, err := m.Mark(mark.verb, f.Region, mark.text, journal.Stamp{})
		if err != nil {
			return err
		}
		events = append(events, event)
	}
	for _, event := range events {
		if err := e.Journal.Append(ctx, event); err != nil {
			return err
		}
	}
	return nil
}

func (c *cli) suggest(ctx context.Context, e *app.Engine, target app.Target) error {
	reading, err := e.Read(ctx, target, nil)
	if err != nil {
		return err
	}
	if len(reading.Outline.Files) == 0 {
		return errors.New("the change has no file, so there is nothing to group; name it with --staged or --range")
	}
	type group struct {
		Title string   `json:"title"`
		Tier  string   `json:"tier"`
		Files []string `json:"files"`
	}
	draft := map[string][]group{}
	for _, g := range regions.Suggest(reading.Outline.Files, reading.Outline.Order, symbols.IsTest) {
		draft["groups"] = append(draft["groups"], group{g.Title, g.Tier, g.Files})
	}
	var text strings.Builder
	text.WriteString("# A draft. Edit it, give each group a summary, and file it with: lensgate regions --declare FILE\n")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(draft); err != nil {
		return fmt.Errorf("write the draft: %w", err)
	}
	return c.result(draft, text.String())
}
