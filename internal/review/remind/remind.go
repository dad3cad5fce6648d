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
	line    string
	code    string // for a call that does not read its file
	dispute string
}

func (e *entry) isOpenBlocker() bool { return e.Stance == track.Open && e.Blocker }

// New words a briefing for some lenses. disputes has the author's objections, by id.
// What is about a file outside the review's paths is left out.
func New(briefing track.Briefing, ids []string, disputes map[string]string, code *evidence.Code, sizer calls.Sizer) *Reminders {
	r := &Reminders{
		byFile: map[lensFile][]*entry{}, blockers: map[string][]*entry{},
		byID: map[string]map[string]*entry{}, joined: map[string]int{}, sizer: sizer,
	}
	leftOut := map[string]bool{}
	for _, file := range code.Change.LeftOut {
		leftOut[file] = true
	}
	for _, lens := range ids {
		r.byID[lens] = map[string]*entry{}
		for _, m := range briefing.Reminders[lens] {
			unreachable := !slices.ContainsFunc(m.Files, func(file string) bool { return !leftOut[file] && !code.Excluded(file) })
			if unreachable || lens == report.SynthesisLens && len(leftOut) > 0 {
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
		slices.SortStableFunc(r.blockers[lens], func(a, b *entry) int { return rank(a) - rank(b) })
	}
	return r
}

func rank(e *entry) int {
	if e.Due {
		return 0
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
	mostOthers := 6 * max(r.joined[lens], 1) // for one file, besides open blockers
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
	if lens == report.SynthesisLens { // it reads no code of its own
		r.eachBlocker(lens, shown, show)
	}
	for _, file := range files {
		others := 0
		for _, e := range r.byFile[lensFile{lens, file}] {
			if !e.isOpenBlocker() {
				others++
			}
			tooMany := others > mostOthers && !e.isOpenBlocker() || lens == report.SynthesisLens && e.Fixable
			if !shown[e] && !tooMany {
				show(e, "")
			}
		}
	}
	if lens != report.SynthesisLens {
		r.eachBlocker(lens, shown, show)
	}
	return Block{text.String(), asked}
}

// eachBlocker shows the blockers that are not yet shown, with their code, as far as there is room.
func (r *Reminders) eachBlocker(lens string, shown map[*entry]bool, show func(e *entry, code string)) {
	room := r.mostElsewhere()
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

// mostElsewhere bounds what a call spends on blockers in files that it does not read.
func (r *Reminders) mostElsewhere() int { return r.sizer.Budget() / 6 }

// TokensFor is the room to keep for what any of some lenses is shown about one file.
func (r *Reminders) TokensFor(ids []string, file string) (most int) {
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
		most = max(most, min(tokens, r.mostElsewhere()))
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
