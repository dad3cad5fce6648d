package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// digestOf returns what synthesis is given, and the key of that.
func (p *Plan) digestOf(readings []reading) (m lenses.Material, content string, warnings []string) {
	given, _ := p.given(readings)
	findings, _ := report.Merge(given, "")
	var digest, links, keyed strings.Builder
	left := p.digest
	// Links have up to half, since no batch could have seen what they show.
	all := p.allowed(p.known.Links())
	for i, e := range all {
		tokens := p.count(e.Text)
		if left-tokens < p.digest/2 {
			warnings = append(warnings, fmt.Sprintf("synthesis saw %d of %d changed signatures and uses, those that the change left alone first", i, len(all)))
			break
		}
		links.WriteString(e.Text)
		left -= tokens
	}
	m = p.shared
	m.Related = p.scanAndMask(links.String())
	left = p.digest - p.count(m.Related)
	for i, f := range findings {
		line := lenses.DigestLine(f)
		if left -= p.count(line); left < 0 {
			warnings = append(warnings, fmt.Sprintf("synthesis saw the %d most severe of %d findings; the rest did not fit its digest", i, len(findings)))
			break
		}
		digest.WriteString(line)
		f.LineStart, f.LineEnd = 0, 0
		keyed.WriteString(lenses.DigestLine(f))
	}
	m.Digest = cmp.Or(digest.String(), "no findings\n")
	return m, key(keyed.String(), unnumbered(m.Related)), warnings
}

// synthesisKnown reports whether a review that reuses everything can reuse synthesis too.
func (p *Plan) synthesisKnown() bool {
	_, content, _ := p.digestOf(p.reused)
	return p.rememberedSynthesis(content) != nil
}

func (p *Plan) rememberedSynthesis(content string) *reading {
	a, fallback := p.remembered(lenses.Synthesis(), "", content)
	// Its digest says little about the code, so what it held for counts only for the code that it was about.
	if a == nil || a.Group != "" && a.Group != p.partsKey() {
		return nil
	}
	result := a.reading(report.SynthesisLens, fallback)
	return &result
}

func (p *Plan) partsKey() string {
	var keys []string
	for _, part := range p.parts {
		keys = append(keys, part.key)
	}
	return key(keys...)
}

func (r *run) synthesise(ctx context.Context) reading {
	lens := lenses.Synthesis()
	m, content, warnings := r.digestOf(r.readings)
	if known := r.rememberedSynthesis(content); known != nil {
		known.warnings = warnings
		return *known
	}
	if err := context.Cause(ctx); err != nil {
		return reading{lens: lens.ID, err: err}
	}
	call := r.call(lens, m)
	result := r.caller.ask(ctx, call, r.countCall(call), false)
	result.Findings, result.Question = r.tidy(result.Findings, lens.ID), r.mask.Replace(result.Question)
	for i, f := range result.Findings {
		if strings.Contains(f.Evidence, " | "+f.File+":") { // a line of the digest, which is in no file
			result.Findings[i].Evidence = ""
		}
	}
	if result.warnings = append(result.warnings, warnings...); result.err == nil {
		a := &answer{Findings: result.Findings, Question: result.Question, NeedsWork: result.Verdict == report.NeedsWork}
		if len(a.Findings) > 0 || a.Question != "" {
			a.Group = r.partsKey()
		}
		r.keep(ctx, &result, map[string]*answer{key(r.reader(lens, r.answering(result), ""), content): a})
	}
	r.announce(lens.ID, result)
	return result
}
