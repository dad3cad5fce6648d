package track

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// This file reads findings that have no history: those of the first release, and those
// that were recovered without one.

// isFirstFormat reports whether an anchor is the first release's. Without lines, such an
// anchor has the digest of a file's diff, or else the change's Content.
func isFirstFormat(a report.Anchor) bool { return a.Scope == "" }

func (t *tracker) firstFormatPresence(s *sighting) presence {
	sameFileDiff := s.File != "" && s.Anchor.Digest == t.changed[s.File].Digest
	if s.Anchor.Digest == t.Content || sameFileDiff {
		return intact
	}
	return gone
}

// initialHistory makes one sighting of a finding as it was last listed.
func (t *tracker) initialHistory(tracked report.TrackedFinding) history {
	f := tracked.Finding
	s := &sighting{File: f.File, Line: f.LineStart, Anchor: f.Anchor}
	i := slices.IndexFunc(t.Reviews, func(r *report.Report) bool { return r.ID == tracked.Review })
	if i >= 0 {
		then := t.Reviews[i]
		s.Seen = []contentID{newContentID(then.Change.Content, then.Change.State)}
		for _, row := range then.Files {
			if row.Path == f.File && row.OldPath != "" {
				s.FormerNames = []string{row.OldPath}
			}
		}
	}
	if f.Anchor.Scope == wholeCall { // Which files the call read was stored only in the history.
		s.File = ""
		s.Anchor = report.Anchor{Digest: t.Content}
	}
	for _, o := range originsOf(f) {
		c := &claim{Origin: o}
		if tracked.Status != report.StatusOpen {
			c.Cleared = &clearance{}
		}
		if c.Cleared == nil || t.blocks(s.File, o.Severity) {
			s.Claims = append(s.Claims, c)
		}
	}
	h := history{Sightings: []*sighting{s}}
	if f.Refuted() {
		h.Check = &storedCheck{Check: *f.Check}
	}
	return h
}

// originsOf takes each lens of a finding with no origins to have reported it as it stands.
// That may overrate a rule's severity, but the rules are run again and correct it.
func originsOf(f report.Finding) []report.Origin {
	origins := slices.Clone(f.Origins)
	if len(origins) > 0 {
		return origins
	}
	for _, name := range f.Lenses {
		kind := report.FromLens
		switch name {
		case report.RulesLens:
			kind = report.FromRule
		case report.SynthesisLens:
			kind = report.FromSynthesis
		}
		origins = append(origins, report.Origin{Kind: kind, Name: name, Severity: f.Severity})
	}
	return origins
}

// upgrade gives the present format's anchors to the sightings from [tracker.initialHistory] whose code is intact.
func (t *tracker) upgrade(r *record) {
	hadNoHistory := r.Version == 0
	for i, s := range r.Sightings {
		if hadNoHistory && s.presence != gone && r.Status != report.StatusOpen {
			t.keepCleared(s)
		}
		if s.presence != intact || !isFirstFormat(s.Anchor) {
			continue
		}
		f := report.Finding{File: s.File}
		if s.Anchor.Lines > 0 {
			f.LineStart, f.LineEnd = s.Line, s.Line+s.Anchor.Lines-1
		}
		now := t.newSighting(f, nil)
		now.Line = s.Line
		now.FormerNames = s.FormerNames
		now.Seen = s.Seen
		now.Claims = s.Claims
		r.Sightings[i] = now
	}
	// What a check read is not known, so its refutation counts on the same content only.
	if hadNoHistory && r.Check != nil && slices.ContainsFunc(r.Sightings[0].Seen, t.sameContent) {
		r.Check.Digest = t.Code.CheckDigest(t.locatedFinding(r), r.Check.Check, nil)
	}
}

// keepCleared keeps closed what was closed with its lines still there. What cleared it is not known.
func (t *tracker) keepCleared(s *sighting) {
	remains := t.presentAnchor(s)
	for _, c := range s.Claims {
		if s.presence == intact {
			c.Cleared = &clearance{Fix: &fix{}}
		} else {
			c.Cleared = &clearance{Remains: &remains}
		}
	}
}
