package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/provenance"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// FileWalkthrough records a walkthrough of the target, and returns remarks on it. If
// it is refused, the one before it stands. by is "" where nobody is signed in.
func (e *Engine) FileWalkthrough(ctx context.Context, t Target, file config.File, by string) (notes []string, err error) {
	typed, err := config.Walkthrough(file)
	if err != nil {
		return nil, err
	}
	subject, err := e.Subject(ctx, t)
	if err != nil {
		return nil, err
	}
	if len(subject.Files) == 0 {
		return nil, errors.New("the change has no file, so there is nothing to group; name it with --staged or --range")
	}
	var paths []string
	for _, f := range subject.Files {
		paths = append(paths, f.Path)
	}
	event := journal.Declared{Stamp: journal.Stamp{By: by}, Source: SourceOf(file)}
	event.Groups, notes, err = regions.Resolve(typed, paths)
	var tooLarge *regions.CapError
	if errors.As(err, &tooLarge) {
		refused := journal.Oversized{Stamp: event.Stamp, Source: event.Source, Refusal: err.Error()}
		storeErr := e.Journal.Append(ctx, refused)
		return nil, errors.Join(fmt.Errorf("%w; one folder or glob can stand for many files", err), storeErr)
	} else if err != nil {
		return nil, err
	}
	return notes, e.Journal.Append(ctx, event)
}

// SourceOf identifies a walkthrough's text, wherever in a description it stands.
func SourceOf(file config.File) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(strings.Fields(string(file.Data)), " "))))
}

// A RegionMap is a change's regions.
type RegionMap struct {
	// Source is "walkthrough", "description" for the unfiled one of a pull request, "merges" for
	// regions derived from merged children, or "none".
	Source    string
	Regions   []report.Region
	Files     []report.File
	Notes     []string
	book      regions.Book
	subject   gate.Subject
	breakdown *provenance.Breakdown // with its lines attributed, if that was needed
}

// sourceMerges is the source of regions that nobody declared.
const sourceMerges = "merges"

// Regions returns the target's regions: its walkthrough's, or else its merged children.
func (w *Workspace) Regions(ctx context.Context, e *Engine, t Target) (*RegionMap, error) {
	m, err := e.Regions(ctx, t)
	if err != nil || m.Regions != nil {
		return m, err
	}
	var groups []regions.Group
	breakdown, err := w.units(ctx, e, w.committedPart(ctx, t))
	if err != nil && !errors.Is(err, errNoCommits) {
		return nil, err
	}
	if err == nil {
		groups, err = mergedBranchGroups(ctx, breakdown)
		if err != nil {
			return nil, err
		}
		m.Notes = append(m.Notes, w.noteOpenBranches(ctx, breakdown)...)
		if groups != nil {
			m.breakdown = breakdown
		}
	}
	if groups == nil {
		m.Notes = append(m.Notes, "no walkthrough is filed, so there are no regions; "+
			"lensgate regions --suggest drafts one, and --declare FILE files it")
		return m, nil
	}
	m.Source, m.Regions = sourceMerges, partitionUnsigned(m.book, groups, m.Files)
	m.Notes = append(m.Notes, "no walkthrough is filed, so the regions are the branches merged into this one; "+
		"they can be named and owned, but not signed off")
	return m, nil
}

// Regions returns those of the target's walkthrough.
func (e *Engine) Regions(ctx context.Context, t Target) (*RegionMap, error) {
	subject, state, err := e.subjectAndState(ctx, t)
	if err != nil {
		return nil, err
	}
	m := &RegionMap{
		Source: "none", Regions: subject.Regions, Files: subject.Files, Notes: []string{},
		book: state.Regions, subject: subject,
	}
	if m.Regions != nil {
		m.Source = "walkthrough"
	}
	if refusal := m.book.Refusal; refusal != "" && m.Regions != nil {
		m.Notes = append(m.Notes, "a later walkthrough was refused, so this one stands: "+refusal)
	} else if refusal != "" {
		m.Notes = append(m.Notes, "a walkthrough was refused: "+refusal)
	}
	for _, r := range m.Regions {
		if r.SignOff != nil && r.SignOff.Stale {
			m.Notes = append(m.Notes, fmt.Sprintf("the sign-off of %s is stale: its files have changed since", r.ID))
		}
	}
	return m, nil
}

// partitionUnsigned partitions by groups that nobody declared, and so nobody can have signed off.
func partitionUnsigned(book regions.Book, groups []regions.Group, files []report.File) []report.Region {
	book.Groups = groups
	all := book.Partition(files)
	for i := range all {
		all[i].SignOff = nil
	}
	return all
}

var errNoCommits = errors.New("provenance comes from commits, and this change has none; name them with --range BASE...HEAD")

func (w *Workspace) units(ctx context.Context, e *Engine, t Target) (*provenance.Breakdown, error) {
	source, ok := t.Source.(*git.Source)
	if !ok || source.Head == "" {
		return nil, errNoCommits
	}
	branch := e.Change.Branch
	if t.Aside {
		branch = ""
	}
	return provenance.Units(ctx, w.Repo, source.Base, source.Head, branch, cmp.Or(w.Config.Review.Base, w.Repo.Trunk(ctx)))
}

// mergedBranchGroups returns a group for each branch that was merged in and still has lines, or nil if there is none.
func mergedBranchGroups(ctx context.Context, breakdown *provenance.Breakdown) (groups []regions.Group, err error) {
	attributed := false
	for _, u := range breakdown.Units {
		if u.Merged() && !attributed {
			if err := breakdown.Attribute(ctx); err != nil {
				return nil, err
			}
			attributed = true
		}
		if u.Merged() && !u.Superseded() {
			groups = append(groups, regions.Group{ID: u.ID, Title: u.Title, Tier: "other", Files: u.Files})
		}
	}
	return groups, nil
}

// noteOpenBranches names the branches that were cut from this one, and are neither merged nor closed.
func (w *Workspace) noteOpenBranches(ctx context.Context, breakdown *provenance.Breakdown) []string {
	const most = 20
	var open []string
	for _, branch := range breakdown.Open {
		if state, err := w.Engine(branch).Journal.Load(ctx); err != nil || !state.Closed {
			open = append(open, branch)
		}
	}
	if len(open) == 0 {
		return nil
	}
	listed := strings.Join(open[:min(len(open), most)], ", ")
	return []string{fmt.Sprintf("%d branch(es) cut from this one are still open: %s", len(open), listed)}
}

// A MarkVerb is something that a person can do to a region, by the name of its command.
type MarkVerb string

// The verbs.
const (
	MarkName    MarkVerb = "name"
	MarkOwner   MarkVerb = "owner"
	MarkSignOff MarkVerb = "sign-off"
	MarkUnsign  MarkVerb = "unsign"
)

// Mark returns the event that names a region, sets its owner, signs it off or unsigns it.
func (m *RegionMap) Mark(verb MarkVerb, id, text string, stamp journal.Stamp) (journal.RegionEvent, error) {
	r, err := regions.Find(m.Regions, id)
	if err != nil {
		return nil, err
	}
	mark := journal.Mark{Stamp: stamp, Region: r.ID, Text: strings.TrimSpace(text)}
	switch {
	case verb == MarkName:
		return journal.Named{Mark: mark}, nil
	case verb == MarkOwner:
		return journal.Owned{Mark: mark}, nil
	case verb == MarkUnsign:
		return journal.Unsigned{Mark: mark}, nil
	case m.Source == sourceMerges:
		return nil, fmt.Errorf("%s is derived from history, and cannot be signed off; "+
			"sign off on its own change, or file a walkthrough with --declare", r.ID)
	}
	return journal.SignedOff{Mark: mark, Hash: r.Hash}, nil
}

// Divide has a job go region by region. Given an id, it narrows the job to that region, with a
// warning that says how to review the whole change.
func (w *Workspace) Divide(ctx context.Context, e *Engine, job *Job, id string) (err error) {
	if id != "" && len(job.Paths) > 0 {
		return errors.New("give a region or paths, not both")
	}
	job.Map, err = w.Regions(ctx, e, job.Target)
	if err != nil {
		return err
	}
	if id == "" {
		if job.Map.Regions == nil {
			job.Warnings = append(job.Warnings, "no walkthrough is filed, so the change is read as one, and not by region")
		}
		return nil
	}
	r, err := regions.Find(job.Map.Regions, id)
	if err == nil && len(r.Files) == 0 {
		err = fmt.Errorf("the region %s has no file of its own in this change; lensgate regions lists the others", r.ID)
	}
	job.Region, job.Paths = r.ID, r.Files
	const scoped = "scoped to the region %s: %d of %d changed files; leave out --region for the whole change"
	job.Warnings = append(job.Warnings, fmt.Sprintf(scoped, r.ID, len(r.Files), len(job.Map.Files)))
	return err
}
