package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

const longestAnchor = 60 // lines

// identify gives each finding an id that lasts as long as the code that it is
// about: an earlier finding on the same lines, in like words, passes its id on.
// Waivers go by id, so this is what makes one outlive a push and lapse on an edit.
func (p *Plan) identify(findings []report.Finding) {
	var earlier []report.Finding
	for _, w := range p.req.History.Waivers { // the review that one was given on may be lost
		earlier = append(earlier, report.Finding{ID: w.Finding, File: w.File, Title: w.Title, Anchor: w.Anchor})
	}
	for _, r := range slices.Backward(p.req.History.Reviews) {
		earlier = append(earlier, r.Findings...)
	}
	sources, taken := map[string]*source{}, map[string]bool{}
	for i := range findings {
		f := &findings[i]
		if sources[f.File] == nil {
			sources[f.File] = p.newSource(f.File)
		}
		src := sources[f.File]
		for _, e := range earlier {
			// A file that has left the change may be this one under its old name.
			if !taken[e.ID] && (e.File == f.File || p.change.byPath[e.File] == nil) && src.holds(e.Anchor, *f) && report.SameDefect(e, *f) {
				f.ID, f.Anchor, taken[e.ID] = e.ID, e.Anchor, true
				break
			}
		}
	}
	for i := range findings {
		f := &findings[i]
		for n := 0; f.ID == ""; n++ {
			f.Anchor = sources[f.File].anchor(f.LineStart, max(f.LineEnd-f.LineStart, 0)+1)
			if id := hash(f.File, f.Anchor.Digest, strings.ToLower(f.Title), strconv.Itoa(n))[:8]; !taken[id] {
				f.ID, taken[id] = id, true
			}
		}
	}
}

// since compares a report with the last one that was of this change's own work.
func (p *Plan) since(now *report.Report) *report.Since {
	var before *report.Report
	for _, r := range p.req.History.Reviews {
		if !r.Change.Aside && len(r.Files) > 0 {
			before = r
		}
	}
	if before == nil || now.Change.Aside {
		return nil
	}
	has := func(r *report.Report, id string) bool {
		return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.ID == id })
	}
	since := &report.Since{Review: before.ID}
	for _, f := range now.Findings {
		if !has(before, f.ID) {
			since.New = append(since.New, f.ID)
		}
	}
	for _, f := range before.Findings {
		if !has(now, f.ID) && p.readAgain(now, before, f) {
			since.Fixed = append(since.Fixed, report.Fixed{ID: f.ID, File: f.File, Title: f.Title})
		}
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
		return ranAgain && len(now.Scope.LeftOut) == 0 && now.Change.Head != ""
	}
	return ranAgain && slices.ContainsFunc(now.Files, func(row report.File) bool { return row.Path == f.File && row.Status != report.FileSkipped })
}

// source is the text of one file, unmasked: another secret is other code.
type source struct {
	lines map[int]string
	whole string // stands in where the lines are unknown
}

func (p *Plan) newSource(file string) *source {
	src := &source{lines: map[int]string{}, whole: p.change.subject.Content}
	if f := p.change.byPath[file]; f != nil {
		src.whole = f.Digest
		for _, h := range f.Hunks {
			for line := range h.Lines() {
				if f.Kind == diff.Deleted {
					src.lines[line.Old] = line.Text
				} else if line.Op != '-' {
					src.lines[line.New] = line.Text
				}
			}
		}
	}
	return src
}

func (s *source) anchor(start, length int) report.Anchor {
	var code []string
	for n := start; n < start+min(length, longestAnchor); n++ {
		if text, ok := s.lines[n]; ok {
			code = append(code, strings.TrimSpace(text))
		}
	}
	// A blank line or a lone brace would outlive any edit to the code around it.
	if len(code) < length || len(strings.Trim(strings.Join(code, ""), "{}()[];,")) == 0 {
		return report.Anchor{Digest: s.whole}
	}
	return report.Anchor{Digest: hash(code...), Lines: length}
}

// holds reports whether the anchored code is still there, overlapping f's lines.
func (s *source) holds(a report.Anchor, f report.Finding) bool {
	if a.Lines == 0 {
		return a.Digest == s.whole
	}
	last := min(max(f.LineEnd, f.LineStart), f.LineStart+longestAnchor)
	for start := f.LineStart - min(a.Lines, longestAnchor) + 1; start <= last; start++ {
		if s.anchor(start, a.Lines) == a {
			return true
		}
	}
	return false
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(sum[:8])
}
