package track

import (
	"encoding/json"
	"slices"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/report"
)

// load reads the records, and locates them in the present code.
func load(tracked []report.TrackedFinding, change Change) *tracker {
	t := &tracker{
		Change: change, byID: map[string]*record{}, changed: map[string]report.File{},
		texts: map[string]*text{}, bases: map[string]*text{},
	}
	for _, row := range change.Files {
		t.changed[row.Path] = row
	}
	for _, stored := range tracked {
		r := &record{TrackedFinding: stored}
		if !r.decode() {
			r.history = t.initialHistory(stored)
		}
		t.add(r)
	}
	t.shareVersions()
	// A waiver may have no record: its review may be lost, or the gate alone may have found the defect.
	for _, w := range change.Waivers {
		if t.byID[w.Finding] == nil {
			t.add(waivedRecord(w))
		}
	}
	for _, r := range t.records {
		for _, s := range r.Sightings {
			t.locate(s)
			t.applyThreshold(s)
			s.lightlyEdited = s.blocks() && t.isLightlyEdited(r, s)
		}
		s, _ := t.primarySighting(r)
		wasAnchored := s.Anchor
		t.upgrade(r)
		t.pinWaiver(r, wasAnchored)
		t.carryOver(r)
	}
	for _, r := range t.records {
		t.followMoves(r)
	}
	return t
}

// applyThreshold says which of a sighting's claims block by the present policy. One that has
// come to block is treated from now on as if it always had.
func (t *tracker) applyThreshold(s *sighting) {
	for _, c := range s.Claims {
		c.blocks = t.blocks(s.File, c.Severity)
		if c.blocks && c.Made != (contentID{}) {
			s.Seen = append(s.Seen, c.Made)
			c.Made = contentID{}
		}
	}
}

func (t *tracker) add(r *record) {
	t.records = append(t.records, r)
	t.byID[r.Finding.ID] = r
}

// decode reads a record's stored history. It reports false if that is missing or damaged.
func (r *record) decode() bool {
	err := json.Unmarshal(r.History, &r.history)
	if err != nil || r.Version != historyVersion || len(r.Sightings) == 0 {
		return false
	}
	return !slices.ContainsFunc(r.Sightings, func(s *sighting) bool { return s == nil || slices.Contains(s.Claims, nil) })
}

func (h history) encode() json.RawMessage {
	h.Version = historyVersion
	data, _ := json.Marshal(h) // plain values cannot fail
	return data
}

// shareVersions gives each sighting the versions that another one stored for it.
func (t *tracker) shareVersions() {
	stored := map[string]versions{}
	var all []*sighting
	for _, r := range t.records {
		all = append(all, r.Sightings...)
	}
	for _, s := range all {
		if s.Versions != nil && s.VersionsID != "" {
			stored[s.VersionsID] = s.versions
		}
	}
	for _, s := range all {
		if s.Versions == nil {
			s.versions = stored[s.VersionsID]
		}
	}
}

// encodeSharing is like encode, but leaves out the versions that an earlier call has stored.
// [tracker.shareVersions] puts them back.
func (h history) encodeSharing(stored map[string]bool) json.RawMessage {
	h.Sightings = slices.Clone(h.Sightings)
	for i, s := range h.Sightings {
		short := *s
		short.VersionsID = ""
		if s.Versions != nil {
			short.VersionsID = digest.Short(string(s.Names), string(s.Versions))
		}
		if stored[short.VersionsID] {
			short.versions = versions{}
		}
		stored[short.VersionsID] = true
		h.Sightings[i] = &short
	}
	return h.encode()
}

// waivedRecord returns a record with no claims, at the place of a waiver.
func waivedRecord(w report.Waiver) *record {
	r := &record{}
	r.Finding = report.Finding{ID: w.Finding, File: w.File, Title: w.Title}
	s := &sighting{File: w.File, Anchor: w.Anchor}
	if isFirstFormat(w.Anchor) {
		s.Anchor.Around = "" // that release kept a waiver whatever became of the lines around it
	}
	r.Sightings = []*sighting{s}
	return r
}

// carryOver adds the present content's id wherever a record has an earlier id for the same files.
// A commit or a rebase changes one half of the id, and the next may change the other half.
func (t *tracker) carryOver(r *record) {
	for _, s := range r.Sightings {
		if slices.ContainsFunc(s.Seen, t.sameTree) {
			t.markSeen(s)
		}
		for _, c := range s.Claims {
			if t.sameTree(c.Asked) {
				c.Asked = t.contentID()
			}
		}
		// A sighting of the first release has had no snapshot yet.
		if s.Versions == nil && s.presence == intact && slices.ContainsFunc(s.Seen, t.sameTree) {
			t.snapshot(s)
		}
	}
}
