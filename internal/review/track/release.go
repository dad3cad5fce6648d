package track

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// This file works out whether a waiver or a refutation still releases a finding.

// latestWaiver returns the waiver that names a record, whether or not it still holds, or nil.
func (t *tracker) latestWaiver(r *record) *report.Waiver {
	for i, w := range slices.Backward(t.Waivers) {
		if w.Finding == r.Finding.ID {
			return &t.Waivers[i]
		}
	}
	return nil
}

// waiverFits reports whether a sighting is still what a waiver was given for, at a severity.
func (t *tracker) waiverFits(r *record, w report.Waiver, s *sighting, severity report.Severity) bool {
	if r.hasPinned(w) {
		w.File = r.Pinned.File
		w.Anchor = r.Pinned.Anchor
		w.Severity = r.Pinned.Severity
	}
	a := w.Anchor
	switch {
	case w.Severity != "" && isWorse(severity, w.Severity):
		return false
	case a.Scope == wholeCall:
		return s.presence == intact && s.Anchor == a
	case isFirstFormat(a):
		return a.Lines == 0 && a.Digest == t.Content
	case !s.hasHadName(w.File) && !t.isInterimName(r, w.File):
		return false
	case a.Scope == wholeFile:
		return t.Code.Digest(s.File) == a.Digest
	}
	x := t.text(s.File)
	starts := x.inScope(a, x.findIntact(a))
	// With one more copy of the code, it is not known which was waived.
	if len(starts) > a.Copies {
		return false
	}
	return slices.ContainsFunc(starts, func(start int) bool {
		return s.presence != gone && start < s.Line+max(s.Anchor.Lines, 1) && s.Line < start+a.Lines
	})
}

func (r *record) hasPinned(w report.Waiver) bool {
	return r.Pinned != nil && r.Pinned.Place == w.Place()
}

func (s *sighting) hasHadName(file string) bool {
	return file == s.File || slices.Contains(s.FormerNames, file)
}

// isInterimName reports whether a name may be one that a record's file had only between two reviews:
// no file has it now, no sighting knows it, and all the sightings are in one file.
func (t *tracker) isInterimName(r *record, file string) bool {
	return t.text(file) == nil && !slices.ContainsFunc(r.Sightings, func(s *sighting) bool {
		return s.hasHadName(file) || s.File != r.Sightings[0].File
	})
}

// waiverInForce returns the waiver that releases a record now, or nil.
func (t *tracker) waiverInForce(r *record) *report.Waiver {
	w := t.latestWaiver(r)
	s, severity := t.primarySighting(r)
	if w == nil || !w.InForce(t.Now) || !t.waiverFits(r, *w, s, severity) {
		return nil
	}
	return w
}

// validCheck returns a record's second check if all that it read is unchanged, or nil. What a
// rule or a linter finds is not a model's to overrule.
func (t *tracker) validCheck(r *record) *report.Check {
	c := r.Check
	if c == nil || c.Digest == "" {
		return nil
	}
	f := t.locatedFinding(r)
	f.Origins = t.liveOrigins(r)
	if blocksWithoutModel(f) || t.Code.CheckDigest(f, c.Check, c.Lookups) != c.Digest {
		return nil
	}
	check := c.Check
	return &check
}

// blocksBy reports whether a finding would block on the word of one kind of reviewer alone.
func blocksBy(f report.Finding, kind report.OriginKind) bool {
	return slices.ContainsFunc(f.Origins, func(o report.Origin) bool {
		return o.Kind == kind && o.Severity.Reaches(f.BlockAt)
	})
}

func blocksWithoutModel(f report.Finding) bool {
	return blocksBy(f, report.FromRule) || blocksBy(f, report.FromLinter)
}

// NeedsCheck reports whether a finding is one that a second check may refute.
func NeedsCheck(f report.Finding) bool {
	return f.Blocks() && !f.Waived && !blocksWithoutModel(f)
}

// WithCheck returns a tracked finding with the result of a second check. One that failed is
// shown but not kept, so that the next review tries again.
func WithCheck(
	tracked report.TrackedFinding, code Code, check report.Check, lookups []lenses.Lookup,
) report.TrackedFinding {
	var h history
	if err := json.Unmarshal(tracked.History, &h); err != nil {
		return tracked
	}
	h.Check = nil
	tracked.Finding.Check = nil
	if check.Result != report.CheckFailed {
		h.Check = &storedCheck{Check: check, Lookups: lookups, Digest: code.CheckDigest(tracked.Finding, check, lookups)}
		tracked.Finding.Check = &check
	}
	tracked.Awaiting = slices.DeleteFunc(slices.Clone(tracked.Awaiting), func(name string) bool {
		return name == report.CheckLens
	})
	tracked.History = h.encode()
	return tracked
}

// pinWaiver records the place of a waiver that has only the first release's anchor, or none.
// That is the place of its finding when this release first sees the two together.
func (t *tracker) pinWaiver(r *record, wasAnchored report.Anchor) {
	w := t.latestWaiver(r)
	if w == nil || !isFirstFormat(w.Anchor) {
		return
	}
	s, severity := t.primarySighting(r)
	if r.hasPinned(*w) {
		r.Pinned.Severity = cmp.Or(r.Pinned.Severity, severity)
		return
	}
	if s.presence == intact && (w.Anchor.Digest == "" || w.Anchor.Digest == wasAnchored.Digest) {
		r.Pinned = &pinnedWaiver{
			Place:    w.Place(),
			File:     s.File,
			Anchor:   t.presentAnchor(s),
			Severity: cmp.Or(w.Severity, severity),
		}
	}
}
