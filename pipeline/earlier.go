package pipeline

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// This file is what earlier reviews mean for this one.

// ownReviews lists those of this change's own work, or of this very content, newest first.
func (p *Plan) ownReviews() (reviews []*report.Report) {
	for _, r := range slices.Backward(p.req.History.Reviews) {
		if !r.Change.Aside && !p.req.Change.Aside || r.Change.Content == p.change.subject.Content {
			reviews = append(reviews, r)
		}
	}
	return reviews
}

// nameNow follows a file of an earlier review through a rename.
func (p *Plan) nameNow(then *report.Report, f report.Finding) string {
	if !p.gone(f.File) {
		return f.File
	}
	origin := f.File
	if i := slices.IndexFunc(then.Files, func(row report.File) bool { return row.Path == f.File }); i >= 0 {
		origin = cmp.Or(then.Files[i].OldPath, origin)
	}
	for _, now := range p.change.read {
		if now.OldPath == origin {
			return now.Path
		}
	}
	// A file that the change adds has no old name to go by.
	for _, now := range p.change.read {
		if now.Kind == diff.Added && f.Anchor.Lines > 0 && !slices.ContainsFunc(then.Files, func(row report.File) bool { return row.Path == now.Path }) {
			if _, same := p.source(now.Path).untouched(f); same {
				return now.Path
			}
		}
	}
	return f.File
}

// earlierFindings returns what the lenses have said of each file, newest first. A
// finding is open unless a later review has had one of its lenses read the file.
func (p *Plan) earlierFindings() map[string][]earlier {
	const mostReviews = 20
	byFile, seen, read := map[string][]earlier{}, map[string]bool{}, map[[2]string]bool{}
	reviews := p.ownReviews()
	for i, r := range reviews[:min(len(reviews), mostReviews)] {
		for _, f := range r.Findings {
			if seen[f.ID] || slices.Contains(f.Lenses, report.RulesLens) {
				continue
			}
			e := earlier{Finding: f, sameContent: r.Change.Content == p.change.subject.Content}
			seen[f.ID], e.File = true, p.nameNow(r, f)
			e.open = !slices.ContainsFunc(f.Lenses, func(lens string) bool {
				return read[[2]string{f.File, lens}] || read[[2]string{e.File, lens}] || i > 0 && (f.OutsideDiff || lens == report.SynthesisLens)
			})
			byFile[e.File] = append(byFile[e.File], e)
		}
		for _, row := range r.Files {
			for _, lens := range row.ReadBy {
				read[[2]string{row.Path, lens}] = true
			}
		}
	}
	return byFile
}

type earlier struct {
	report.Finding
	open        bool
	sameContent bool // the change is as it was when this was last reported
}

// reminder shows a lens what it said about some files before.
func (p *Plan) reminder(lens string, files []string) string {
	const mostOthers = 6 // for one file, besides open blockers
	var b strings.Builder
	for _, file := range files {
		others := 0
		for _, e := range p.earlier[file] {
			status := "open"
			waiver := slices.IndexFunc(p.req.History.Waivers, func(w report.Waiver) bool { return w.Finding == e.ID && w.InForce(time.Now()) })
			switch {
			case !slices.Contains(e.Lenses, lens):
				continue
			case waiver >= 0:
				status = "waived by a person: " + p.req.History.Waivers[waiver].Reason
			case e.Refuted():
				status = "refuted: " + e.Check.Reason
			case !e.open:
				status = "fixed since"
			case p.req.Disputes[e.ID] != "":
				status = "open; the author disputes it, saying: " + p.req.Disputes[e.ID]
			}
			if !e.open || !e.Severity.Blocks() {
				if others++; others > mostOthers {
					continue
				}
			}
			b.WriteString(lenses.EarlierLine(e.Finding, p.scanAndMask(status)))
		}
	}
	return b.String()
}

// disputes identifies the objections to a lens's findings in a file.
func (p *Plan) disputes(lens, file string) (keys []string) {
	for _, e := range p.earlier[file] {
		if why := p.req.Disputes[e.ID]; why != "" && slices.Contains(e.Lenses, lens) {
			keys = append(keys, key(e.ID, why))
		}
	}
	return keys
}

func (r *run) resolved(id string) bool {
	return slices.ContainsFunc(r.readings, func(result reading) bool { return slices.Contains(result.Resolved, id) })
}

// carry keeps each open blocker that a lens, reading again, neither reported nor
// had grounds to let go: a model's silence fixes nothing.
func (r *run) carry(rep *report.Report) {
	readNow := func(e earlier) bool {
		return slices.ContainsFunc(r.readings, func(result reading) bool {
			return result.err == nil && slices.Contains(e.Lenses, result.lens) &&
				(r.change.byPath[e.File] == nil || result.lens == report.SynthesisLens || slices.ContainsFunc(result.parts, func(p *part) bool { return p.file == e.File }))
		})
	}
	before := len(rep.Findings)
	for _, all := range r.earlier {
		for _, e := range all {
			again := slices.IndexFunc(rep.Findings, func(f report.Finding) bool { return f.ID == e.ID })
			line, untouched := r.source(e.File).untouched(e.Finding)
			// What is not pinned to code of the diff can be fixed anywhere.
			pinned := !e.OutsideDiff && !e.Unverified && !slices.Contains(e.Lenses, report.SynthesisLens)
			switch {
			case !e.open || !e.Severity.Blocks() || e.Refuted() || r.req.Disputes[e.ID] != "" || !readNow(e):
			case !e.sameContent && (!untouched || !pinned || r.resolved(e.ID)):
			case again >= 0 && !rep.Findings[again].Severity.Blocks(): // nor does a milder word
				rep.Findings[again].Severity, rep.Findings[again].Carried = e.Severity, true
				before = -1
			case again < 0:
				f := e.Finding
				if f.Carried, f.Check = true, nil; line > 0 {
					f.LineStart, f.LineEnd = line, line+max(f.LineEnd-f.LineStart, 0)
				}
				rep.Findings = append(rep.Findings, f)
				rep.Tally.Given, rep.Tally.Kept = rep.Tally.Given+1, rep.Tally.Kept+1
			}
		}
	}
	if len(rep.Findings) != before {
		slices.SortStableFunc(rep.Findings, func(a, b report.Finding) int {
			return cmp.Or(slices.Index(report.Severities(), a.Severity)-slices.Index(report.Severities(), b.Severity),
				cmp.Compare(a.File, b.File), a.LineStart-b.LineStart, cmp.Compare(a.ID, b.ID))
		})
	}
}

// markLate marks the minor findings on lines that the same lens, with the same
// brief, model and rules, was shown before.
func (p *Plan) markLate(lens lenses.Lens, result *reading) {
	for i := range result.Findings {
		f := result.Findings[i]
		changed := p.change.byPath[f.File]
		if changed == nil || f.Severity.Blocks() || f.LineStart == 0 {
			continue
		}
		before := p.memory.passed[[2]string{p.reader(lens, p.answering(*result), f.File), f.File}]
		p.verify(&f)
		late, now := before != nil, lineSums(changed)
		for n := f.LineStart; late && n <= min(max(f.LineEnd, f.LineStart), f.LineStart+longestAnchor); n++ {
			sum := binary.BigEndian.AppendUint32(nil, lineSum(p.source(f.File).line(n)))
			// One more copy of a line is new code, whichever copy this is.
			late = copies(before, sum) >= max(copies(now, sum), 1)
		}
		result.Findings[i].Late = late
	}
}

func copies(sums, sum []byte) (n int) {
	for have := range slices.Chunk(sums, len(sum)) {
		if bytes.Equal(have, sum) {
			n++
		}
	}
	return n
}

// fold sets aside the late findings that no review has shown yet.
func (r *run) fold(rep *report.Report) {
	shown := map[string]bool{}
	for _, then := range r.req.History.Reviews {
		for _, f := range then.Findings {
			shown[f.ID] = true
		}
	}
	kept := rep.Findings[:0]
	for _, f := range rep.Findings {
		if f.Late = f.Late && !shown[f.ID] && !f.Severity.Blocks(); f.Late {
			rep.Folded = append(rep.Folded, f)
		} else {
			kept = append(kept, f)
		}
	}
	rep.Findings, rep.Tally.Kept, rep.Tally.Folded = kept, len(kept), len(rep.Folded)
}
