// Package desk is one reader's view of a change: its steps, what they have read, the
// pull request's threads, and their drafts. The console, the viewer and the MCP
// server are thin layers over it.
package desk

import (
	"context"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Desk is safe for concurrent use.
type Desk struct {
	*app.Workspace
	Branch string
	// Resolve returns the change as it is now.
	Resolve func(context.Context) (app.Target, error)
	// Pull is the pull request's number, or 0 to look for the branch's.
	Pull int
	// AskEvery is how long an answer from the forge is taken to be current.
	AskEvery time.Duration

	prefix     string // of this reader's keys in the store
	forge      forgeCache
	background background

	mu       sync.Mutex
	outlines map[int64][]string // an agent's topics for a reply, by thread
}

// Open returns the desk of whoever is at the terminal.
func Open(ctx context.Context, w *app.Workspace, branch string) *Desk {
	return &Desk{
		Workspace: w, Branch: branch, AskEvery: 30 * time.Second,
		prefix: w.Engine(branch).Journal.DeskPrefix(w.User(ctx)), outlines: map[int64][]string{},
	}
}

// Engine returns the change's engine.
func (d *Desk) Engine() *app.Engine { return d.Workspace.Engine(d.Branch) }

// A Snapshot is the change at one moment. It does not change afterwards.
type Snapshot struct {
	*app.Reading
	Target  app.Target
	Version string
	Steps   []order.Step
	Listing *render.Listing
}

// Snapshot reads the whole change as it is now.
func (d *Desk) Snapshot(ctx context.Context) (*Snapshot, error) {
	target, err := d.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	return d.Scoped(ctx, target, "", nil)
}

// Scoped reads a target's files within a region or some paths, or else all of them.
func (d *Desk) Scoped(ctx context.Context, target app.Target, region string, paths []string) (*Snapshot, error) {
	job := app.Job{Target: target, Paths: paths}
	if region != "" {
		if err := d.Divide(ctx, d.Engine(), &job, region); err != nil {
			return nil, err
		}
	}
	reading, err := d.Engine().Read(ctx, target, job.Paths)
	if err != nil {
		return nil, err
	}
	o := reading.Outline
	steps := order.WithBareSteps(order.Steps(o.Order, o.Files, reading.Hunks), o.Files, reading.Change.Files)
	s := &Snapshot{Reading: reading, Target: target, Steps: steps, Listing: d.List(ctx, d.Branch, reading)}
	s.Listing.Region = job.Region
	s.Listing.Notes = append(append([]string{}, job.Warnings...), s.Listing.Notes...) // Never nil, so that JSON has a list.
	s.Version = commitVersion(target)
	if s.Version == "" {
		s.Version = o.Change.Content
	}
	return s, nil
}

// commitVersion names a target by its base and head. It is "" for one that is not a range of commits.
func commitVersion(t app.Target) string {
	if source, ok := t.Source.(*git.Source); ok && source.Head != "" {
		return source.Base + "-" + source.Head
	}
	return ""
}

// Version returns what a snapshot's version would be now.
func (d *Desk) Version(ctx context.Context) (string, error) {
	target, err := d.Resolve(ctx)
	version := commitVersion(target)
	if err != nil || version != "" {
		return version, err
	}
	subject, err := d.Engine().Subject(ctx, target)
	return subject.Content, err
}

// Latest returns the change's last review with its waivers up to date, or nil.
func Latest(state *journal.State) *report.Report {
	r := state.Latest()
	if r != nil {
		r.ApplyWaivers(state.Waivers, time.Now())
	}
	return r
}

// Findings returns a review's findings. Those in a file that has changed since have
// no line, which might now be another.
func (s *Snapshot) Findings(r *report.Report) (findings []report.Finding) {
	if r == nil {
		return nil
	}
	then, now := map[string]string{}, map[string]string{}
	for _, f := range r.Files {
		then[f.Path] = f.Digest
	}
	for _, f := range s.Change.Files {
		now[f.Path] = f.Digest
	}
	for _, f := range r.Findings {
		if then[f.File] != now[f.File] {
			f.LineStart, f.LineEnd = 0, 0
		}
		findings = append(findings, f)
	}
	return findings
}
