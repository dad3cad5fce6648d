package read

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/plan"
	"github.com/lensgate/lensgate/internal/review/remind"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Synthesis is the call that looks across batches.
type Synthesis struct {
	plan     *plan.Plan
	reminder remind.Block
	frame    int // the tokens of its prompt, apart from the list of findings (the digest) and the links
	room     int // the tokens that are left for those two
}

// PlanSynthesis returns nil for a review that needs none. A change that has shrunk to one
// batch still does if synthesis must be asked about one of its own blockers.
func PlanSynthesis(p *plan.Plan) *Synthesis {
	const longestDigest = 4096
	if !p.Batched && len(p.Reminders.Due(report.SynthesisLens)) == 0 {
		return nil
	}
	s := &Synthesis{plan: p, reminder: p.Reminders.For(report.SynthesisLens, []string{""})}
	s.frame = p.Prompts.Frame(lenses.Synthesis(), lenses.Material{Digest: "\n", Related: "\n"}) +
		p.Prompts.BlockTokens(s.reminder.Text)
	// If the usual size of a call leaves too little room, a short digest may go past it, up to the ceiling.
	usualRoom := min(longestDigest, p.Sizer.CallTokens-s.frame)
	leastRoom := min(longestDigest/8, p.Sizer.Ceiling()-s.frame)
	s.room = max(usualRoom, leastRoom, 0)
	return s
}

// Tokens is the most that its prompt can take.
func (s *Synthesis) Tokens() int { return s.frame + s.room }

// Known reports whether there is an earlier synthesis of these findings.
func (s *Synthesis) Known(given []report.Finding) bool {
	_, key, _ := s.material(given)
	return s.plan.Answers.RecallSynthesis(key, s.partsKey()) != nil
}

// material returns what synthesis is given, and the key of that.
func (s *Synthesis) material(given []report.Finding) (m lenses.Material, key string, warnings []string) {
	count := s.plan.Sizer.Count
	links, warnings := s.links()
	findings, _ := report.Merge(given, "")
	var lines, keyed strings.Builder
	left := s.room - count(links)
	for i, f := range findings {
		line := lenses.DigestLine(f)
		left -= count(line)
		if left < 0 {
			warnings = append(warnings, fmt.Sprintf(
				"synthesis saw the %d most severe of %d findings; the rest did not fit its digest", i, len(findings)))
			break
		}
		lines.WriteString(line)
		f.LineStart, f.LineEnd = 0, 0
		keyed.WriteString(lenses.DigestLine(f))
	}
	m = lenses.Material{Digest: cmp.Or(lines.String(), "no findings\n"), Related: links, Earlier: s.reminder.Text}
	return m, digest.Long(keyed.String(), digest.Unnumbered(links)), warnings
}

// links returns the changed signatures with their uses. They may take half the room,
// since no single batch could have seen what they show.
func (s *Synthesis) links() (text string, warnings []string) {
	var b strings.Builder
	all, left := s.plan.Code.Links(), s.room-s.room/2
	for i, e := range all {
		left -= s.plan.Sizer.Count(e.Text)
		if left < 0 {
			warnings = append(warnings, fmt.Sprintf(
				"synthesis saw %d of %d changed signatures and uses, those that the change left alone first", i, len(all)))
			break
		}
		b.WriteString(e.Text)
	}
	return s.plan.Code.Mask.Any(b.String()), warnings
}

func (s *Synthesis) partsKey() string {
	var keys []string
	for _, part := range s.plan.Parts {
		keys = append(keys, part.Key)
	}
	return digest.Long(keys...)
}

// Synthesise looks across the findings that the lenses and the rules have given.
func (r *Reader) Synthesise(ctx context.Context, s *Synthesis, given []report.Finding) answers.Reading {
	m, key, warnings := s.material(given)
	if known := r.plan.Answers.RecallSynthesis(key, s.partsKey()); known != nil {
		known.Warnings = warnings
		return *known
	}
	if err := context.Cause(ctx); err != nil {
		return answers.Reading{Lens: report.SynthesisLens, Err: err}
	}
	tokens := r.plan.Sizer.CountCall(r.plan.Prompts.Call(lenses.Synthesis(), m))
	lookups := r.newLookupSession(report.SynthesisLens, tokens, s.Tokens())
	m.NoLookups = !lookups.offer()
	reading, _ := r.ask(ctx, r.plan.Prompts.Call(lenses.Synthesis(), m), lookups, false)
	r.setOrigins(&reading, report.FromSynthesis, digest.Long(r.run, report.SynthesisLens))
	for i, f := range reading.Findings {
		if strings.Contains(f.Evidence, " | "+f.File+":") { // a line of the digest, which is in no file
			reading.Findings[i].Evidence = ""
		}
	}
	reading.Asked = s.reminder.Asked
	reading.Warnings = append(reading.Warnings, warnings...)
	if reading.Err == nil {
		r.plan.Answers.KeepSynthesis(ctx, &reading, key, s.partsKey())
	}
	r.announce(report.SynthesisLens, reading)
	return reading
}
