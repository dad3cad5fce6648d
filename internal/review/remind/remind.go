// Package remind shows a lens what it said about a change before, and what has become of that.
package remind

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// Reminders are the earlier findings of one review's lenses. They may be used concurrently.
type Reminders struct {
	byFile   map[lensFile][]*entry
	blockers map[string][]*entry          // by lens: the open ones that this content may have fixed
	byID     map[string]map[string]*entry // by lens, and then by the id of the finding
	// joined counts the lenses that a name from [Reminders.Join] stands for.
	joined map[string]int
	sizer  calls.Sizer
}

type lensFile struct{ lens, file string }

// An entry is a reminder in the words that a lens is shown.
type entry struct {
	track.Reminder
	line    string // the finding and its status
	code    string // the code around it, for a call that does not read its file
	dispute string // a digest of the author's objection, if there is one
}

func (e *entry) isOpenBlocker() bool { return e.Stance == track.Open && e.Blocker }

// New turns a briefing into text for the lenses with some ids. disputes has the author's objections,
// by the finding's id. Findings in files outside the review's paths are left out.
func New(
	briefing track.Briefing, ids []string, disputes map[string]string, code *evidence.Code, sizer calls.Sizer,
) *Reminders {
	r := &Reminders{
		byFile: map[lensFile][]*entry{}, blockers: map[string][]*entry{},
		byID: map[string]map[string]*entry{}, joined: map[string]int{}, sizer: sizer,
	}
	leftOut := map[string]bool{}
	for _, file := range code.Change.LeftOut {
		leftOut[file] = true
	}
	isReviewed := func(file string) bool { return !leftOut[file] && !code.Excluded(file) }
	for _, lens := range ids {
		r.byID[lens] = map[string]*entry{}
		for _, m := range briefing.Reminders[lens] {
			needsWholeChange := lens == report.SynthesisLens
			if !slices.ContainsFunc(m.Files, isReviewed) || needsWholeChange && len(leftOut) > 0 {
				continue
			}
			e := newEntry(m, disputes[m.Finding.ID], code)
			r.byID[lens][m.Finding.ID] = e
			if e.isOpenBlocker() && m.Fixable {
				e.code = code.Around(m.Finding)
				r.blockers[lens] = append(r.blockers[lens], e)
			}
			if lens == report.SynthesisLens {
				m.Files = []string{""}
			}
			for _, file := range m.Files {
				r.byFile[lensFile{lens, file}] = append(r.byFile[lensFile{lens, file}], e)
			}
		}
		// If not all fit a call, those that have not been asked about go first.
		slices.SortStableFunc(r.blockers[lens], dueFirst)
	}
	return r
}

func dueFirst(a, b *entry) int {
	switch {
	case a.Due == b.Due:
		return 0
	case a.Due:
		return -1
	}
	return 1
}

func newEntry(m track.Reminder, dispute string, code *evidence.Code) *entry {
	e := &entry{Reminder: m}
	status := "open"
	switch {
	case m.Stance == track.Waived:
		status = "waived by a person: " + code.Mask.Any(m.Reason)
	case m.Stance == track.Refuted:
		status = "refuted: " + code.Mask.Any(m.Reason)
	case m.Stance == track.Fixed:
		status = "fixed since"
	case dispute != "":
		status = "open; the author disputes it, saying: " + code.Mask.Any(dispute)
		e.dispute = digest.Long(m.Finding.ID, dispute)
	}
	e.line = lenses.EarlierLine(m.Finding, status)
	return e
}

// Any reports whether any lens has a finding to be shown.
func (r *Reminders) Any() bool { return len(r.byFile) > 0 }

// A Block is what one call is shown.
type Block struct {
	Text  string
	Asked []string // the ids of the open findings in it
}

// For returns what a lens is shown as it reads some files: what it said about those, and
// its blockers elsewhere, since a fix may lie in another file. Synthesis reads the file "".
func (r *Reminders) For(lens string, files []string) Block {
	maxOthers := 6 * max(r.joined[lens], 1) // for one file, besides open blockers
	var text strings.Builder
	var asked []string
	shown := map[*entry]bool{}
	show := func(e *entry, code string) {
		shown[e] = true
		text.WriteString(e.line + code)
		if e.Stance == track.Open {
			asked = append(asked, e.Finding.ID)
		}
	}
	if lens == report.SynthesisLens { // Synthesis reads no code, so all its blockers come with theirs.
		r.showBlockersWithCode(lens, shown, show)
	}
	for _, file := range files {
		others := 0
		for _, e := range r.byFile[lensFile{lens, file}] {
			if !e.isOpenBlocker() {
				others++
			}
			tooMany := others > maxOthers && !e.isOpenBlocker()
			needsItsCode := lens == report.SynthesisLens && e.Fixable
			if !shown[e] && !tooMany && !needsItsCode {
				show(e, "")
			}
		}
	}
	if lens != report.SynthesisLens {
		r.showBlockersWithCode(lens, shown, show)
	}
	return Block{text.String(), asked}
}

// showBlockersWithCode shows the blockers that are not yet shown, with their code, as far as there is room.
func (r *Reminders) showBlockersWithCode(lens string, shown map[*entry]bool, show func(e *entry, code string)) {
	room := r.maxTokensElsewhere()
	for _, e := range r.blockers[lens] {
		if shown[e] {
			continue
		}
		room -= r.sizer.Count(e.line + e.code)
		if room < 0 {
			return
		}
		show(e, e.code)
	}
}

// maxTokensElsewhere bounds what a call spends on blockers in files that it does not read.
func (r *Reminders) maxTokensElsewhere() int { return r.sizer.Budget() / 6 }

// TokensFor is the room to keep for what any of some lenses is shown about one file.
func (r *Reminders) TokensFor(ids []string, file string) (most int) {
	// The blockers in other files are left out here, because TokensElsewhere counts them.
	own := &Reminders{byFile: r.byFile, joined: r.joined, sizer: r.sizer}
	for _, lens := range ids {
		most = max(most, r.sizer.Count(own.For(lens, []string{file}).Text))
	}
	return most
}

// TokensElsewhere is the room to keep in every call for blockers in other files.
func (r *Reminders) TokensElsewhere(ids []string) (most int) {
	for _, lens := range ids {
		tokens := 0
		for _, e := range r.blockers[lens] {
			tokens += r.sizer.Count(e.line + e.code)
		}
		most = max(most, min(tokens, r.maxTokensElsewhere()))
	}
	return most
}

// Due returns the blockers that a lens has yet to be shown on this content.
func (r *Reminders) Due(lens string) (due []track.Reminder) {
	for _, e := range r.blockers[lens] {
		if e.Due {
			due = append(due, e.Reminder)
		}
	}
	return due
}

// MustReread returns the ids of the blockers whose code in a file has changed since a lens
// last judged it. No answer from before will do for that file.
func (r *Reminders) MustReread(lens, file string) (ids []string) {
	for _, e := range r.byFile[lensFile{lens, file}] {
		if e.Edited {
			ids = append(ids, e.Finding.ID)
		}
	}
	return ids
}

// Disputes identifies the objections to a lens's findings in a file.
func (r *Reminders) Disputes(lens, file string) (keys []string) {
	for _, e := range r.byFile[lensFile{lens, file}] {
		if e.dispute != "" && lens != report.SynthesisLens {
			keys = append(keys, e.dispute)
		}
	}
	return keys
}
