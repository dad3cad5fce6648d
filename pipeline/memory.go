package pipeline

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A record is what one call gave, divided by the parts that it was about. One that
// cannot be read is forgotten, which costs only a call.
type record struct {
	Version int                `json:"version"`
	Job     string             `json:"job,omitempty"`
	Usage   report.Usage       `json:"usage"`
	Answers map[string]*answer `json:"answers"`
}

const recordVersion = 1

// An answer is one lens's result for one part.
type answer struct {
	Findings  []report.Finding `json:"findings,omitempty"`
	NeedsWork bool             `json:"needs_work,omitempty"`
	Question  string           `json:"question,omitempty"`
	Resolved  []string         `json:"resolved,omitempty"`
	Heard     []string         `json:"heard,omitempty"` // the disputes that the lens was shown

	// A question, or a blocker that belongs to no one part, ties a batch's answers
	// together: they count only while all Size of the Group do.
	Group string `json:"group,omitempty"`
	Size  int    `json:"size,omitempty"`

	// Starts has the first line of each hunk, to move the findings by.
	Starts []int `json:"starts,omitempty"`
	// Lines has a checksum of each line that Reader was shown of File.
	Reader string `json:"reader,omitempty"`
	File   string `json:"file,omitempty"`
	Lines  []byte `json:"lines,omitempty"`

	Check   *report.Check   `json:"check,omitempty"`
	Lookups []lenses.Lookup `json:"lookups,omitempty"`
	Seen    string          `json:"seen,omitempty"` // the key of what the lookups gave

	own bool // given earlier in this same job
}

type recollection struct {
	answers map[string]*answer
	passed  map[[2]string][]byte // the latest Lines, by reader and file
	prompts map[string]string    // the key of what each lens is told, whatever it reads
	paid    report.Usage
}

// reader identifies a lens, a model and what they were told about a file.
func (p *Plan) reader(lens lenses.Lens, model ModelInfo, file string) string {
	parts := append([]string{lens.ID, p.memory.prompts[lens.ID], model.Name, model.Effort}, p.req.Guidance...)
	for _, rule := range p.houseRules {
		if file == "" || rule.Covers(file) {
			parts = append(parts, rule.Text)
		}
	}
	return key(parts...)
}

// recall takes up the earlier answers that still apply, and returns each lens's unread parts.
func (p *Plan) recall(ctx context.Context) (unread [][]*part) {
	m := &p.memory
	m.answers, m.passed, m.prompts = map[string]*answer{}, map[[2]string][]byte{}, map[string]string{}
	for _, lens := range append(slices.Clone(p.req.Lenses), lenses.Synthesis()) {
		m.prompts[lens.ID] = key(lenses.Instructions(), lenses.ReplySchema(), lens.Prompt(lenses.Material{Earlier: "\n", Partial: true}))
	}
	var records [][]byte
	if p.req.Memory != nil {
		var err error
		if records, err = p.req.Memory.Recall(ctx); err != nil {
			p.warn("not all earlier answers could be read, so some files may be read again: %v", err)
		}
	}
	for _, data := range records {
		var r record
		if json.Unmarshal(data, &r) != nil || r.Version != recordVersion {
			continue
		}
		own := r.Job != "" && r.Job == p.req.Job
		if own {
			addUsage(&m.paid, r.Usage)
		}
		for name, a := range r.Answers {
			if a != nil {
				a.own, m.answers[name], m.passed[[2]string{a.Reader, a.File}] = own, a, a.Lines
			}
		}
	}
	for _, lens := range p.req.Lenses {
		unread = append(unread, p.reuse(lens))
	}
	return unread
}

// remembered returns a lens's answer about some content, and the fallback model if it gave it.
func (p *Plan) remembered(lens lenses.Lens, file, content string) (a *answer, fallback string) {
	a = p.memory.answers[key(p.reader(lens, p.model(lens.ID), file), content)]
	if spare := p.req.Fallback; a == nil && spare != nil {
		a, fallback = p.memory.answers[key(p.reader(lens, *spare, file), content)], spare.Name
	}
	if a == nil || p.req.Fresh && !a.own {
		return nil, ""
	}
	for _, dispute := range p.disputes(lens.ID, file) {
		if !slices.Contains(a.Heard, dispute) {
			return nil, ""
		}
	}
	return a, fallback
}

func (p *Plan) reuse(lens lenses.Lens) (unread []*part) {
	answers, fallbacks, present := make([]*answer, len(p.parts)), make([]string, len(p.parts)), map[string]int{}
	for i, part := range p.parts {
		if answers[i], fallbacks[i] = p.remembered(lens, part.file, part.key); answers[i] != nil {
			present[answers[i].Group]++
		}
	}
	for i, a := range answers {
		if a == nil || a.Group != "" && present[a.Group] != a.Size {
			unread = append(unread, p.parts[i])
			continue
		}
		result := a.reading(lens.ID, fallbacks[i])
		result.parts = p.parts[i : i+1]
		now := hunkStarts(p.change.byPath[p.parts[i].file])
		for j := range result.Findings {
			if f := &result.Findings[j]; f.File == p.parts[i].file && f.LineStart > 0 && len(now) == len(a.Starts) && len(now) > 0 {
				h, exact := slices.BinarySearch(a.Starts, f.LineStart)
				if !exact {
					h = max(h-1, 0)
				}
				f.LineStart, f.LineEnd = max(f.LineStart+now[h]-a.Starts[h], 1), max(f.LineEnd+now[h]-a.Starts[h], 1)
			}
		}
		p.reused = append(p.reused, result)
	}
	return unread
}

func (a *answer) reading(lens, fallback string) reading {
	result := reading{lens: lens, reused: !a.own, fallback: fallback}
	result.Reply = lenses.Reply{Findings: slices.Clone(a.Findings), Question: a.Question, Resolved: a.Resolved}
	if a.NeedsWork {
		result.Verdict = report.NeedsWork
	}
	return result
}

func hunkStarts(f *diff.File) (starts []int) {
	for _, h := range f.Hunks {
		if f.Kind == diff.Deleted {
			h.NewStart = h.OldStart
		}
		starts = append(starts, h.NewStart)
	}
	return starts
}

// answering returns the model that gave a reading.
func (p *Plan) answering(result reading) ModelInfo {
	if result.fallback != "" {
		return *p.req.Fallback
	}
	return p.model(result.lens)
}

// divide shares a reading out between its parts.
func (p *Plan) divide(lens lenses.Lens, result reading) map[string]*answer {
	byKey, answers := map[string]*answer{}, make([]*answer, len(result.parts))
	for i, part := range result.parts {
		f := p.change.byPath[part.file]
		answers[i] = &answer{Reader: p.reader(lens, p.answering(result), part.file), File: part.file, Lines: lineSums(f), Heard: p.disputes(lens.ID, part.file)}
		for _, e := range p.earlier[part.file] {
			if slices.Contains(result.Resolved, e.ID) {
				answers[i].Resolved = append(answers[i].Resolved, e.ID)
			}
		}
		byKey[key(answers[i].Reader, part.key)] = answers[i]
	}
	tied := result.Question != ""
	answers[0].Question = result.Question
	for _, f := range result.Findings {
		i := slices.IndexFunc(result.parts, func(part *part) bool { return part.file == f.File })
		if i < 0 {
			tied = tied || f.Severity.Blocks()
			i = max(slices.IndexFunc(result.parts, func(part *part) bool {
				return slices.ContainsFunc(part.excerpts, func(e Excerpt) bool { return e.File == f.File })
			}), 0)
		}
		a := answers[i]
		a.Findings, a.NeedsWork, a.Starts = append(a.Findings, f), result.Verdict == report.NeedsWork, hunkStarts(p.change.byPath[a.File])
	}
	if tied {
		group := key(p.req.ID, lens.ID, result.parts[0].key)
		for _, a := range answers {
			a.Group, a.Size = group, len(answers)
		}
	}
	return byKey
}

// keep stores answers at once, so that a run which is killed has lost only the calls under way.
func (p *Plan) keep(ctx context.Context, result *reading, answers map[string]*answer) {
	if p.req.Memory == nil {
		return
	}
	data, err := json.Marshal(record{Version: recordVersion, Job: p.req.Job, Usage: result.usage, Answers: answers})
	if err == nil {
		err = p.req.Memory.Keep(context.WithoutCancel(ctx), data)
	}
	if err != nil {
		result.warnings = append(result.warnings, "an answer could not be stored, so the next review will pay for it again")
	}
}

// lineSums has four bytes for each line that a file's diff shows of its new side.
func lineSums(f *diff.File) (sums []byte) {
	for _, h := range f.Hunks {
		for line := range h.Lines() {
			if line.Op != '-' {
				sums = binary.BigEndian.AppendUint32(sums, lineSum(line.Text))
			}
		}
	}
	return sums
}

func lineSum(text string) uint32 { return crc32.ChecksumIEEE([]byte(strings.TrimSpace(text))) }
