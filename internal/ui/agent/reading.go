package agent

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/internal/ui/console"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/report"
)

const defaultLimit = 50

type regionsInput struct {
	Change
	Region     string `json:"region,omitempty" jsonschema:"one region, unit or area, in full"`
	Provenance bool   `json:"provenance,omitempty"`
	Depth      int    `json:"depth,omitempty" jsonschema:"levels of provenance: 1 merged branches, 2 review rounds, 3 commits"`
	Offset     uint   `json:"offset,omitempty"`
	Limit      uint   `json:"limit,omitempty" jsonschema:"50 if not given"`
}

func (s *server) regions(c call, in regionsInput) (any, error) {
	const largest = 1 << 30 // which fits an int on any machine
	page := app.Page{
		Region: in.Region,
		Depth:  in.Depth,
		Offset: int(min(in.Offset, largest)),
		Limit:  int(min(cmp.Or(in.Limit, defaultLimit), largest)),
	}
	return c.ListRegions(c, c.Engine(), c.target, in.Provenance, page)
}

type scopeInput struct {
	Change
	Region string   `json:"region,omitempty"`
	Paths  []string `json:"paths,omitempty"`
}

func (c call) scoped(in scopeInput) (*desk.Snapshot, error) {
	paths, err := c.Paths(in.Paths)
	if err != nil {
		return nil, err
	}
	return c.Scoped(c, c.target, in.Region, paths)
}

func (s *server) order(c call, in scopeInput) (any, error) {
	snapshot, err := c.scoped(in)
	if err != nil {
		return nil, err
	}
	if snapshot.Listing.Order != nil {
		maskSignatures(snapshot.Listing.Order)
	}
	return snapshot.Listing, nil
}

func maskSignatures(o *report.Order) {
	for _, g := range o.Groups {
		for _, step := range g.Steps {
			for i, signature := range step.Signatures {
				step.Signatures[i].Now = app.MaskText(signature.Now)
				step.Signatures[i].Was = app.MaskText(signature.Was)
			}
		}
	}
}

type diffInput struct {
	scopeInput
	Generated bool `json:"generated,omitempty" jsonschema:"include generated files"`
	Offset    uint `json:"offset,omitempty"`
	Limit     uint `json:"limit,omitempty" jsonschema:"hunks; 50 if not given"`
}

type shownHunk struct {
	report.Placement
	Step int    `json:"step"`
	Text string `json:"text"`
}

func (s *server) diff(c call, in diffInput) (any, error) {
	snapshot, err := c.scoped(in.scopeInput)
	if err != nil {
		return nil, err
	}
	var all []shownHunk
	hiddenGenerated := 0
	noHunk := map[string]string{} // what was done to a file, where no hunk shows it
	for _, step := range snapshot.Steps {
		for _, p := range step.Passages {
			switch {
			case p.Bare:
				noHunk[p.File] = p.Reason
			case step.Kind == report.Generated && !in.Generated:
				hiddenGenerated++
			default:
				all = append(all, shownHunk{Placement: p.Placement, Step: step.Number})
			}
		}
	}
	start := min(in.Offset, uint(len(all)))
	count := min(cmp.Or(in.Limit, defaultLimit), uint(len(all))-start)
	page := append([]shownHunk{}, all[start:start+count]...)
	err = c.addMaskedText(page, snapshot)
	return map[string]any{
		"hunks": page, "total": len(all), "truncated": int(start)+len(page) < len(all), "folded": hiddenGenerated,
		"no_hunk": noHunk, "region": snapshot.Listing.Region, "notes": snapshot.Listing.Notes,
	}, err
}

// addMaskedText gives hunks their text, with any secret masked. A file that config excludes stays without text.
func (c call) addMaskedText(hunks []shownHunk, snapshot *desk.Snapshot) error {
	var files []*diff.File
	for _, f := range snapshot.Change.Files {
		if !slices.ContainsFunc(hunks, func(h shownHunk) bool { return h.File == f.Path }) {
			continue
		}
		file := *f // a copy, since the snapshot must not change
		if !skip.MatchAny(c.Config.Exclude, f.Path) {
			file.Hunks = snapshot.Hunks[f.Path]
		}
		files = append(files, &file)
	}
	masked, err := app.Masked(c, files)
	for i, h := range hunks {
		if h.Index < len(masked[h.File]) {
			hunks[i].Text = masked[h.File][h.Index].Body
		}
	}
	return err
}

type threadsInput struct {
	Change
	ID int64 `json:"id,omitempty" jsonschema:"the id of any comment of a thread"`
}

func (s *server) threads(c call, in threadsInput) (any, error) {
	snapshot, err := c.scoped(scopeInput{})
	if err != nil {
		return nil, err
	}
	if in.ID == 0 {
		conversation := c.Conversation(c)
		return map[string]any{"threads": c.PlaceThreads(c, conversation, snapshot.Steps), "note": conversation.Absent}, nil
	}
	detail, err := c.Detail(c, snapshot, in.ID)
	if err == nil {
		detail.Text = app.MaskText(detail.Text)
	}
	return detail, err
}

type declareInput struct {
	Change
	Groups []struct {
		Title    string   `json:"title"`
		Tier     string   `json:"tier,omitempty" jsonschema:"core, tests, docs, generated or other"`
		Files    []string `json:"files,omitempty" jsonschema:"paths, folders or globs"`
		Summary  string   `json:"summary,omitempty"`
		Snippets []string `json:"snippets,omitempty" jsonschema:"each as in a.go:10-20"`
	} `json:"groups"`
}

func (s *server) declare(c call, in declareInput) (any, error) {
	data, _ := json.MarshalIndent(in.Groups, "", " ")
	notes, err := c.Engine().FileWalkthrough(c, c.target, config.File{Name: "groups", Data: data}, "an agent")
	if err != nil {
		return nil, err
	}
	listing, err := c.ListRegions(c, c.Engine(), c.target, false, app.Page{})
	if err == nil {
		listing.Notes = append(listing.Notes, notes...)
	}
	return listing, err
}

type draftInput struct {
	Change
	Body string `json:"body" jsonschema:"Markdown"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty" jsonschema:"a line of the new file, in a hunk; leave it out rather than guess"`
}

func (s *server) draft(c call, in draftInput) (any, error) {
	snapshot, err := c.scoped(scopeInput{})
	if err != nil {
		return nil, err
	}
	return c.AddDraft(c, snapshot, desk.Agent, desk.Draft{Body: in.Body, File: in.File, Line: in.Line})
}

type outlineInput struct {
	Change
	Thread int64    `json:"thread"`
	Topics []string `json:"topics"`
}

func (s *server) outline(c call, in outlineInput) (any, error) {
	if err := c.SetOutline(c, in.Thread, in.Topics); err != nil {
		return nil, err
	}
	return map[string]bool{"shown_in_console": console.PassOutline(c.Desk, in.Thread, in.Topics)}, nil
}
