package answers

import (
	"context"
	"slices"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/remind"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Part is a file as a lens sees it, or a piece of one that was split.
type Part struct {
	File string
	// Key identifies everything that an answer about the part depends on, except the lens.
	Key      string
	Excerpts []evidence.Excerpt
}

// A Reading is the outcome of one lens on some parts. Its Lookups are all that were run for it.
type Reading struct {
	lenses.Reply
	calls.Totals
	Lens  string
	Parts []*Part
	// Asked has the ids of the open findings that the lens was shown.
	Asked []string
	// Denied says why lookups were not allowed, if they were not.
	Denied  []string
	Reused  bool // from an earlier review
	Current bool // it is reused, and was given on exactly the present content
	Err     error
}

// PerFile keeps lenses' readings in a cache, file by file.
type PerFile struct {
	Cache     *Cache
	Code      *evidence.Code
	Models    calls.Models
	Reminders *remind.Reminders
	// Guidance and HouseRules are a part of what a lens is told, and so of every key.
	Guidance   []string
	HouseRules []project.Rule

	prompts map[string][]prompt // by lens
	content string
	// unchanged says, for each record that has been asked for, whether its lookups still show the same.
	unchanged map[*record]bool
}

// A CallKind describes one kind of call: Lens gives its prompt, Members are the ids of the lenses
// that share it, and Files are the files that it reads. If Files is nil, it reads every file.
type CallKind struct {
	Lens    lenses.Lens
	Members []string
	Files   map[string]bool
}

// A prompt identifies what a lens is told when it reads any of some files.
type prompt struct {
	digest string
	files  map[string]bool
}

// Prepare must be called first, with callers for every lens that will be asked about.
func (r *PerFile) Prepare(callers []CallKind) {
	r.content = digest.Long(r.Code.Change.Content(), r.Code.Change.State)
	r.prompts, r.unchanged = map[string][]prompt{}, map[*record]bool{}
	for _, caller := range callers {
		text := caller.Lens.Prompt(lenses.Material{Earlier: "\n", Partial: true})
		p := prompt{digest.Long(lenses.Instructions(), lenses.ReplySchema(), text), caller.Files}
		for _, id := range caller.Members {
			r.prompts[id] = append(r.prompts[id], p)
		}
	}
}

// promptFor returns the digest of the prompt with which a lens reads a file, or "" if it does not read it.
func (r *PerFile) promptFor(lens, file string) string {
	for _, p := range r.prompts[lens] {
		if p.files == nil || p.files[file] {
			return p.digest
		}
	}
	return ""
}

// readerDigest identifies a lens, a model and what they were told about a file.
func (r *PerFile) readerDigest(lens string, model calls.Model, file string) string {
	parts := append([]string{lens, r.promptFor(lens, file), model.Identity(), model.Effort}, r.Guidance...)
	for _, rule := range r.HouseRules {
		if file == "" || rule.Covers(file) {
			parts = append(parts, rule.Text)
		}
	}
	return digest.Long(parts...)
}

// readerOf returns the digest of the lens, model and prompt that gave a reading of a file.
func (r *PerFile) readerOf(reading *Reading, file string) string {
	if reading.Fallback != "" {
		return r.readerDigest(reading.Lens, *r.Models.Fallback, file)
	}
	return r.readerDigest(reading.Lens, r.Models.For(reading.Lens), file)
}

// find returns a lens's answer for a key, and the fallback model if that gave it.
func (r *PerFile) find(lens, file, key string) (a *answer, fallback string) {
	a = r.Cache.get(digest.Long(r.readerDigest(lens, r.Models.For(lens), file), key))
	if m := r.Models.Fallback; a == nil && m != nil {
		a = r.Cache.get(digest.Long(r.readerDigest(lens, *m, file), key))
		fallback = m.Name
	}
	if a == nil || !containsAll(a.Heard, r.Reminders.Disputes(lens, file)) || !r.lookupsUnchanged(a.record) {
		return nil, ""
	}
	return a, fallback
}

func (r *PerFile) lookupsUnchanged(kept *record) bool {
	if _, known := r.unchanged[kept]; !known {
		r.unchanged[kept] = len(kept.Lookups) == 0 || r.Code.LookupDigest(kept.Lookups) == kept.Seen
	}
	return r.unchanged[kept]
}

func containsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(item string) bool { return !slices.Contains(list, item) })
}

func (r *PerFile) toReading(a *answer, lens, fallback string) Reading {
	reading := Reading{Lens: lens, Reused: !r.Cache.isOwn(a.record)}
	reading.Findings, reading.Question, reading.Fallback = slices.Clone(a.Findings), a.Question, fallback
	reading.Lookups, reading.Denied = a.record.Lookups, a.record.Denied
	if a.NeedsWork {
		reading.Verdict = report.NeedsWork
	}
	if a.Content == r.content {
		reading.Current, reading.Asked, reading.Resolved = true, a.Asked, a.Resolved
	}
	return reading
}

// RecallSynthesis returns an earlier synthesis of the same list of findings, or nil. That list says
// little about the code, so a synthesis that found anything is reused only if the parts are the same too.
func (r *PerFile) RecallSynthesis(digestKey, partsKey string) *Reading {
	a, fallback := r.find(report.SynthesisLens, "", digestKey)
	if a == nil || a.Group != "" && a.Group != partsKey {
		return nil
	}
	reading := r.toReading(a, report.SynthesisLens, fallback)
	for _, m := range r.Reminders.Due(report.SynthesisLens) {
		if !slices.Contains(reading.Asked, m.Finding.ID) {
			return nil
		}
	}
	return &reading
}

// KeepSynthesis stores a synthesis.
func (r *PerFile) KeepSynthesis(ctx context.Context, reading *Reading, digestKey, partsKey string) {
	a := &answer{
		Findings: reading.Findings, Question: reading.Question, NeedsWork: reading.Verdict == report.NeedsWork,
		Asked: reading.Asked, Resolved: reading.Resolved, Content: r.content,
	}
	if len(a.Findings) > 0 || a.Question != "" {
		a.Group = partsKey
	}
	kept := r.newRecord(reading)
	kept.Answers[digest.Long(r.readerOf(reading, ""), digestKey)] = a
	r.Cache.keep(ctx, &reading.Totals, kept)
}
