package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// identify gives each finding an id that lasts as long as the code that it is
// about: an earlier finding on the same lines, in like words, passes its id on.
// Waivers go by id, so this is what makes one outlive a push and lapse on an edit.
func (p *Plan) identify(findings []report.Finding) {
	var earlier []report.Finding
	for _, w := range p.req.History.Waivers { // the review that one was given on may be lost
		earlier = append(earlier, report.Finding{ID: w.Finding, File: w.File, Title: w.Title, Anchor: w.Anchor})
	}
	for _, r := range slices.Backward(p.req.History.Reviews) {
		earlier = append(append(earlier, r.Findings...), r.Folded...)
	}
	taken := map[string]bool{}
	for i := range findings {
		f := &findings[i]
		src := p.source(f.File)
		for _, e := range earlier {
			// A file that has left the change may be this one under its old name.
			if taken[e.ID] || e.File != f.File && !p.gone(e.File) {
				continue
			}
			if anchor, holds := src.holds(e.Anchor, *f); holds && report.SameDefect(e, *f) {
				f.ID, f.Anchor, taken[e.ID] = e.ID, anchor, true
				break
			}
		}
	}
	for i := range findings {
		f := &findings[i]
		for n := 0; f.ID == ""; n++ {
			f.Anchor = p.source(f.File).anchor(f.LineStart, max(f.LineEnd-f.LineStart, 0)+1)
			if id := hash(f.File, f.Anchor.Digest, strings.ToLower(f.Title), strconv.Itoa(n))[:8]; !taken[id] {
				f.ID, taken[id] = id, true
			}
		}
	}
}

// gone reports whether a file is neither in the change nor in its head.
func (p *Plan) gone(file string) bool {
	f := p.change.byPath[file]
	return f == nil && !p.source(file).exists || f != nil && f.Kind == diff.Deleted
}

// previous returns the last review that was of this change's own work, or nil.
func (p *Plan) previous() *report.Report {
	for _, r := range slices.Backward(p.req.History.Reviews) {
		if !r.Change.Aside && len(r.Files) > 0 {
			return r
		}
	}
	return nil
}

// since compares a report with the previous one.
func (r *run) since(now *report.Report) *report.Since {
	before := r.previous()
	if before == nil || now.Change.Aside {
		return nil
	}
	has := func(r *report.Report, id string) bool {
		return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.ID == id })
	}
	since := &report.Since{Review: before.ID}
	for _, f := range now.Findings {
		if has(before, f.ID) {
			since.Open = append(since.Open, f.ID)
		} else {
			since.New = append(since.New, f.ID)
		}
	}
	for _, f := range before.Findings {
		if has(now, f.ID) || !r.readAgain(now, before, f) {
			continue
		}
		list := &since.Fixed
		if _, same := r.source(f.File).untouched(f); same && !r.resolved(f.ID) && r.change.byPath[f.File] != nil && !slices.Contains(f.Lenses, report.RulesLens) {
			list = &since.Withdrawn
		}
		*list = append(*list, report.Fixed{ID: f.ID, File: f.File, Title: f.Title})
	}
	return since
}

// readAgain reports whether a review would have seen f, had it still been there.
func (p *Plan) readAgain(now, before *report.Report, f report.Finding) bool {
	if now.Change.Source != before.Change.Source || now.Verdict == report.Failed {
		return false
	}
	ranAgain := !slices.ContainsFunc(f.Lenses, func(id string) bool {
		return id != report.RulesLens && !slices.ContainsFunc(now.Lenses, func(l report.Lens) bool { return l.ID == id })
	})
	if p.change.byPath[f.File] == nil {
		return ranAgain && len(now.Scope.LeftOut) == 0 && (now.Change.Head != "" || f.OutsideDiff)
	}
	return ranAgain && slices.ContainsFunc(now.Files, func(row report.File) bool { return row.Path == f.File && row.Status != report.FileSkipped })
}

func hash(parts ...string) string {
	return key(parts...)[:16]
}

// key is long enough that no author can find two texts with one.
func key(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
